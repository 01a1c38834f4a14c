package store

import (
	"cmp"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/segmentio/encoding/json"
	"golang.org/x/sys/unix"

	"seance/internal/atomicfile"
	"seance/internal/proc"
)

// Origin is what verbs need to reach a session, beyond its row.
type Origin struct {
	Hermes     proc.ID `json:"hermes"`
	Supervisor proc.ID `json:"supervisor"`
	// Parent is our process above Hermes, which adopts its orphans. A reporter has none.
	Parent     proc.ID   `json:"parent"`
	Leftovers  []proc.ID `json:"leftovers,omitempty"`
	Tools      []proc.ID `json:"tools,omitempty"` // A shared daemon's children that work for this session.
	HermesHome string    `json:"hermes_home"`
	Folder     string    `json:"folder,omitempty"`   // Where it was started.
	Terminal   string    `json:"terminal,omitempty"` // The pseudo-terminal that Hermes is on.
	TmuxSocket string    `json:"tmux_socket,omitempty"`
	TmuxPane   string    `json:"tmux_pane,omitempty"`
	Args       []string  `json:"args,omitempty"`     // The launch's options that `resume` repeats.
	NoChat     bool      `json:"no_chat,omitempty"`  // It was a one-shot or a server, with no prompt to come back to.
	Reopened   string    `json:"reopened,omitempty"` // The session that has taken this ended one's place.
	Boot       string    `json:"boot,omitempty"`     // Filled in by SetOrigin.
}

// SetOrigin records the session's origin.
func (j *Journal) SetOrigin(origin Origin) error {
	origin.Boot = proc.Boot()
	return writeOrigin(j.Path(), origin)
}

// KeepOrigin replaces the origin of a session that has ended.
func (s Session) KeepOrigin(origin Origin) {
	if dir := s.place(); filepath.Base(filepath.Dir(dir)) == "ended" {
		_ = writeOrigin(dir, origin) // Without it, the origin stays as the session left it.
	}
}

func writeOrigin(dir string, origin Origin) error {
	content, err := json.Marshal(origin)
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, originFile), content, nil)
}

// Origin returns the session's origin, which is empty if it could not be recorded.
func (s Session) Origin() Origin {
	dir, err := openFolder(s.Dir)
	if err != nil {
		dir, err = openFolder(s.place())
	}
	if err != nil {
		return Origin{}
	}
	defer dir.close()
	return dir.origin()
}

func (f folder) origin() Origin {
	fd, err := unix.Openat(int(f), originFile, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return Origin{}
	}
	file := os.NewFile(uintptr(fd), originFile)
	defer file.Close()
	var origin Origin
	if content, err := io.ReadAll(file); err != nil || json.Unmarshal(content, &origin) != nil {
		return Origin{}
	}
	return origin
}

// LiveOrigins returns the origin of each live session, by its id. It reads no journal.
func (s Store) LiveOrigins() (map[string]Origin, error) {
	ids, err := names(s.live)
	found := make([]*Origin, len(ids))
	inParallel(len(ids), func(i int) {
		dir, err := openFolder(s.live + "/" + ids[i])
		if err != nil {
			return
		}
		defer dir.close()
		if !dir.unlocked() {
			found[i] = new(dir.origin())
		}
	})
	origins := make(map[string]Origin, len(ids))
	for i, origin := range found {
		if origin != nil {
			origins[ids[i]] = *origin
		}
	}
	return origins, err
}

// boot names the run of the machine that the session was in, or is "". The first release has it
// only in a Linux process's start.
func (o Origin) boot() string {
	prefix := o.Supervisor.Start[:max(0, strings.IndexByte(o.Supervisor.Start, ':'))]
	return cmp.Or(o.Boot, prefix)
}

func (o Origin) fromEarlierBoot() bool { return o.boot() != "" && o.boot() != proc.Boot() }

// stranded reports whether a suspended wrapper has lost its Hermes. Without a terminal, it has no
// monitor to wake it.
func (o Origin) stranded() bool {
	return o.Terminal == "" && o.Supervisor.Alive() && !o.Hermes.Alive()
}

func (o Origin) wakeIfStranded() {
	if o.stranded() {
		o.Supervisor.Signal(syscall.SIGCONT)
	}
}
