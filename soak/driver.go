package soak

import (
	"context"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"seance/internal/lab"
	"seance/internal/store"
	"seance/pty"
	"seance/status"
)

const sessionName = "soak"

// deed is one thing that the driver did.
type deed struct {
	move       string
	start, end time.Time
	keys       string     // Pressed in the terminal.
	verb       []string   // Or else the arguments of seance,
	result     lab.Result // and how that ended.
	tag        string     // Names the prompt that a verb sent, or the approval or question that it answered.
	text       string     // That prompt or answer.
}

// Driver works one Hermes.
type Driver struct {
	*lab.Session
	random *rand.Rand
	oracle *oracle
	move   string
	tags   int
	ctrlC  time.Time
	asked  []asked // Every approval and question that the row has shown.

	verbs sync.WaitGroup
	deeds []*deed
}

// asked is a prompt as the row gave it.
type asked struct {
	status.OpenPrompt
	tag string
}

func start(l *lab.Lab, ui string, random *rand.Rand) *Driver {
	d := &Driver{random: random, oracle: installOracle(l)}
	l.Configure("timeout: 600", "timeout: 8, destructive_slash_confirm: false")
	l.Configure("", "clarify: {timeout: 8}\nagent: {api_max_retries: 2}\n")
	l.Configure("", "compression: {protect_first_n: 0, protect_last_n: 1, target_ratio: 0.1}\n")
	l.Env["HERMES_TUI_NO_CONFIRM"] = "1"
	l.Script("bin/sudo", "exit 1") // Hermes asks for a password only where sudo would.
	l.Model.Ponder(time.Second)
	d.Session = l.Hermes(sessionName, ui)
	l.Until("the oracle", func() bool { return d.oracle.read().State != "" }, d.Text)
	return d
}

// play makes moves until the time is up or Hermes exits, as it does at a Ctrl-C that crossed with
// a turn's end, and at `/undo` with a draft after it.
func (d *Driver) play(ctx context.Context, until time.Time) {
	for time.Now().Before(until) && ctx.Err() == nil && !d.quitting() {
		d.noteAsked()
		next := d.choose(d.oracle.read())
		d.move = next.name
		next.make(d)
		// Mostly short, so that moves cross with what Hermes does, and at times long enough to show a miss.
		time.Sleep(time.Duration(1500*math.Pow(d.random.Float64(), 2)) * time.Millisecond)
	}
}

func (d *Driver) quitting() bool {
	d.oracle.read()
	return d.Ended() || d.oracle.leaving != ""
}

// finish gives what was begun last the time to go wrong.
func (d *Driver) finish() {
	d.verbs.Wait()
	time.Sleep(2 * Tolerance)
	d.Lab.Until("the work to end", func() bool { return d.oracle.read().State != status.Running || d.quitting() }, d.Text)
	if d.quitting() || d.Row().State == status.Exited {
		d.Wait() // That checks the row, and its folder moves as it ends.
	}
	if d.Ended() && d.oracle.read().End.time().Sub(d.ctrlC) > keyReach && d.oracle.leaving != "command" {
		d.Lab.T.Fatalf("Hermes exited, though no Ctrl-C was pressed:\n%s", d.Text())
	}
}

func (d *Driver) history() history {
	d.verbs.Wait()
	d.oracle.read() // Before the journal, which then covers all of its time.
	records, err := store.Session{Dir: d.Folder()}.Records(math.MaxInt)
	d.Lab.Check(err)
	return history{d.oracle.truth, records, d.deeds}
}

// Folder returns the session's folder in the store.
func (d *Driver) Folder() string {
	folders, _ := filepath.Glob(d.Lab.Path(".local/state/seance/*/*/*" + d.Row().ID))
	if len(folders) != 1 {
		d.Lab.T.Fatalf("the session has these folders: %q", folders)
	}
	return folders[0]
}

// LookOn returns once the oracle has seen this much more time.
func (d *Driver) LookOn(length time.Duration) {
	d.oracle.read()
	from := len(d.oracle.spans)
	d.Lab.Until("the oracle to look on", func() bool {
		for d.oracle.read(); from < len(d.oracle.spans); from++ {
			length -= d.oracle.spans[from].End.time().Sub(d.oracle.spans[from].Start.time())
		}
		return length <= 0 || d.quitting()
	})
}

func (d *Driver) noteAsked() {
	row := d.Row()
	open := row.Prompts
	if len(open) == 0 && row.Prompt != nil {
		open = []status.OpenPrompt{*row.Prompt}
		open[0].Detail = row.Detail
	}
	for _, prompt := range open {
		known := slices.ContainsFunc(d.asked, func(old asked) bool { return old.ID == prompt.ID })
		if tag := tagPattern.FindString(prompt.Detail); tag != "" && !known {
			d.asked = append(d.asked, asked{prompt, tag})
		}
	}
}

func (d *Driver) begin(done deed) *deed {
	done.move, done.start = d.move, time.Now()
	done.end = done.start
	d.deeds = append(d.deeds, &done)
	return &done
}

func (d *Driver) press(keys string) {
	if !d.Ended() {
		d.begin(deed{keys: keys})
		d.Press(keys)
	}
}

// enter types a line without looking at what Hermes makes of it.
func (d *Driver) enter(line string) {
	d.press(pty.Paste(line + " "))     // Without the space, Enter could take a completion.
	time.Sleep(150 * time.Millisecond) // An Enter that comes sooner is taken for part of the paste.
	d.press("\r")
}

// call starts a verb, and returns a channel that is closed at its end.
func (d *Driver) call(about deed, verb ...string) <-chan struct{} {
	about.verb = verb
	done, ended := d.begin(about), make(chan struct{})
	wait := d.Lab.Begin("", append([]string{"seance"}, verb...)...)
	d.verbs.Add(1)
	go func() {
		defer d.verbs.Done()
		defer close(ended)
		done.result = wait()
		done.end = time.Now()
	}()
	return ended
}

// Send sends a prompt. It returns once Hermes has it, so that keys do not mix with it, or the verb has ended.
func (d *Driver) Send(script string, flags ...string) {
	tag := d.tag()
	text := tag + " " + d.prose() + "\n" + strings.ReplaceAll(script, "TAG", tag)
	ended := d.call(deed{tag: tag, text: text}, append([]string{"send", "--timeout=15s", sessionName, text}, flags...)...)
	for before := len(d.oracle.prompts); !slices.ContainsFunc(d.oracle.prompts[before:], mentions(tag)); d.oracle.read() {
		select {
		case <-ended:
			return
		case <-time.After(20 * time.Millisecond):
		}
	}
}
