package session

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"seance/internal/hermes"
	"seance/internal/store"
)

// What a session tells Hermes and its plugin.
const (
	envPipe    = store.PipeVariable
	envSession = store.SessionVariable
	envSID     = "SEANCE_SID"    // The terminal session whose processes may use the pipe.
	envParent  = "SEANCE_PARENT" // Our process directly above Hermes.
	envHolder  = "SEANCE_HOLDER" // Set by the plugin, in the process that uses the pipe.
	envName    = "SEANCE_NAME"
	// ResumedVariable is set by `seance resume`, which knows that the conversation exists.
	ResumedVariable = "SEANCE_RESUMED"
	// envAppGuard makes the Séance app's own wrapper, should it follow us on PATH, pass through.
	envAppGuard = "SEANCE_HERMES_PID"
)

// sessionVariables belong to one session, and never pass to a Hermes that it starts.
var sessionVariables = []string{envPipe, envSession, envSID, envParent, envHolder, envName, ResumedVariable, envAppGuard}

// Environment returns ours, with the session's variables in place of any that it inherited.
func (s *Session) Environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(sessionVariables, name)
	})
	return append(env,
		envPipe+"="+filepath.Join(s.journal.Path(), store.PipeFile),
		envSession+"="+s.journal.ID,
		envAppGuard+"="+strconv.Itoa(os.Getpid()),
	)
}

// resumed returns the conversation that is sure to be opened, or "". What a user types after
// --resume may be a title or a mistake, so that waits for Hermes's word.
func resumed(command hermes.Command) string {
	if command.Resume == os.Getenv(ResumedVariable) {
		return command.Resume
	}
	return ""
}

// ParentVariables returns what the process directly above Hermes adds to its environment.
func ParentVariables() []string {
	sid, _ := unix.Getsid(0)
	return []string{envSID + "=" + strconv.Itoa(sid), envParent + "=" + strconv.Itoa(os.Getpid())}
}

// Leave takes the enclosing session out of this process's environment.
func Leave() {
	for _, name := range sessionVariables {
		_ = os.Unsetenv(name)
	}
}

// ReleasePipe lets the program that replaces this one use the session's pipe.
func ReleasePipe() { _ = os.Unsetenv(envHolder) }

// EnclosingFolder returns the folder of the session that this process runs in, or "".
func EnclosingFolder() string {
	if pipe := os.Getenv(envPipe); pipe != "" {
		return filepath.Dir(pipe)
	}
	return ""
}

// Relaunched reports whether this process is a tracked Hermes that has exec'd `hermes`.
func Relaunched() bool {
	if os.Getenv(envParent) != strconv.Itoa(os.Getppid()) {
		return false
	}
	// An orphan that our process adopted has the same parent, but is not the row's process.
	pid := store.Session{Dir: EnclosingFolder()}.Origin().Hermes.PID
	return pid == 0 || pid == os.Getpid()
}
