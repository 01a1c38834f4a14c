package pty

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	chunkSize = 32 << 10
	// drainLimit is far more than a pseudo-terminal holds; it stops a grandchild that never does.
	drainLimit = 256 << 10
)

// Relay carries bytes between the user's terminal and a new pseudo-terminal.
// Start, Pause, Drain, Finish, HangUp and Resize belong to one goroutine.
type Relay struct {
	Screen *Screen
	// OnKey learns of Enter and Ctrl-C before the program can. It must not block.
	OnKey func(Key)
	// OnPresence learns that the user has typed, or given the terminal the focus. It must not block.
	OnPresence func()
	// OnReport learns of each change of the program's most urgent record, in order. It may block.
	OnReport func(Report)

	outer    *Terminal
	leader   int
	follower *os.File // Held open, or the last output could be discarded.

	input, output pump
	lost          chan struct{}
	loseOnce      sync.Once
	reports       reportReader // Belongs to whoever passes output.
	changes       reportQueue
	support       support

	// typing admits one writer to the leader, and guards the scanner and closed.
	typing   chan struct{}
	keys     scanner
	closed   bool
	typedAt  atomic.Pointer[time.Time]
	focused  atomic.Bool
	printing sync.Mutex
	paused   bool // Guarded by printing.
}

// NewRelay opens a pseudo-terminal with the outer one's modes and size.
func NewRelay(outer *Terminal) (*Relay, error) {
	leader, follower, err := openPair(outer.cooked)
	if err != nil {
		return nil, err
	}
	r := &Relay{
		Screen: NewScreen(), OnKey: func(Key) {}, OnPresence: func() {}, OnReport: func(Report) {},
		outer: outer, leader: leader, follower: follower, lost: make(chan struct{}), typing: make(chan struct{}, 1),
	}
	r.reports = reportReader{changed: r.changes.add, asked: r.answerSupport}
	r.changes = reportQueue{deliver: func(report Report) { r.OnReport(report) }, patience: reportPatience}
	r.Resize()
	return r, nil
}

// Follower returns the end that the program gets.
func (r *Relay) Follower() *os.File { return r.follower }

// Lost is closed when the user's terminal is gone.
func (r *Relay) Lost() <-chan struct{} { return r.lost }

func (r *Relay) lose() { r.loseOnce.Do(func() { close(r.lost) }) }

// Resize copies the size, pixels included. If that is a change, the kernel tells the program.
func (r *Relay) Resize() (changed bool) {
	size, err := unix.IoctlGetWinsize(r.outer.fd, unix.TIOCGWINSZ)
	if err != nil || r.closed {
		return false
	}
	old, err := unix.IoctlGetWinsize(r.leader, unix.TIOCGWINSZ)
	r.Screen.Resize(int(size.Col), int(size.Row))
	_ = unix.IoctlSetWinsize(r.leader, unix.TIOCSWINSZ, size)
	return err != nil || *old != *size
}

// Start relays output and, in the foreground, input. It reports whether we are in the foreground.
func (r *Relay) Start() (foreground bool, err error) {
	if r.closed {
		return true, nil
	}
	r.Resize()
	foreground = Foreground(r.outer.fd)
	// While we were stopped from outside, the shell may have taken the terminal and reset it.
	if r.outer.isRaw && (!foreground || !r.outer.stillRaw()) {
		r.input.stop()
		r.outer.isRaw = false
	}
	if foreground && !r.outer.isRaw {
		r.typeAhead(r.outer.makeRaw())
		err = r.input.start(r.outer.fd, r.passInput)
	}
	r.setPaused(false)
	return foreground, errors.Join(err, r.output.start(r.leader, r.passOutput))
}

// typeAhead passes on what was typed before the relay began, without a second echo.
func (r *Relay) typeAhead(typed []byte) {
	follower := int(r.follower.Fd())
	if len(typed) == 0 {
		return
	}
	modes, err := readModes(follower)
	if err != nil {
		return
	}
	quiet := *modes
	quiet.Lflag &^= unix.ECHO
	_ = unix.IoctlSetTermios(follower, setModes, &quiet)
	r.keys.scan(typed, func(Key) {})
	_ = writeAll(r.leader, typed, noCancel, 0)
	await(follower, false, noCancel, 0) // Asking makes the kernel take the bytes in now.
	_ = unix.IoctlSetTermios(follower, setModes, modes)
}

// Pause shows the last output, stops reading keys and gives the terminal back as it was.
func (r *Relay) Pause() {
	r.halt()
	r.outer.restore(r.outer.cooked)
}

// Drain stops reading keys, and returns once the last output is shown and its reports are delivered.
func (r *Relay) Drain() {
	r.input.stop()
	r.output.stop()
	r.drainOutput()
	r.changes.flush()
}

func (r *Relay) halt() {
	r.Drain()
	r.setPaused(true)
}

func (r *Relay) setPaused(paused bool) {
	r.printing.Lock()
	defer r.printing.Unlock()
	r.paused = paused
}

// Finish ends the relay. A program that ended well leaves the terminal as it chose to, as it
// would without us. After any other end, whatever it left switched on is switched off.
func (r *Relay) Finish(endedWell bool) {
	r.halt()
	modes := r.outer.cooked
	if inner, err := readModes(int(r.follower.Fd())); endedWell && err == nil {
		modes = inner
	} else if r.outer.isRaw {
		_ = writeAll(r.outer.fd, r.Screen.undoModes(), noCancel, time.Second)
	}
	r.outer.restore(modes)
}

// HangUp closes the pseudo-terminal, so that the program finds its terminal gone too.
func (r *Relay) HangUp() {
	r.halt()
	r.typing <- struct{}{}
	defer func() { <-r.typing }()
	if !r.closed {
		r.closed = true
		unix.Close(r.leader)
	}
}

func (r *Relay) passInput(buffer []byte, cancel int) (int, error) {
	n, err := read(r.outer.fd, buffer)
	if n <= 0 {
		if !again(err) {
			r.lose()
		}
		return n, err
	}
	input := r.withoutSecondAnswers(buffer[:n], cancel)
	r.typing <- struct{}{}
	defer func() { <-r.typing }()
	r.sendAnswers()
	defer r.sendAnswers() // The input may have ended a paste that held them up.
	byUser := r.keys.scan(input, r.noteKey)
	if err := writeAll(r.leader, input, cancel, forever); err != nil {
		return 0, err
	}
	if byUser {
		r.typedAt.Store(new(time.Now()))
		r.OnPresence()
	}
	return n, nil
}

func (r *Relay) noteKey(key Key) {
	switch key {
	case focusIn:
		r.focused.Store(true)
		r.OnPresence()
	case focusOut:
		r.focused.Store(false)
	default:
		r.OnKey(key)
	}
}

// drainOutput passes on what the program wrote last.
func (r *Relay) drainOutput() {
	buffer := make([]byte, chunkSize)
	for drained := 0; drained < drainLimit && !r.closed; {
		n, _ := r.passOutput(buffer, noCancel)
		if n <= 0 {
			return
		}
		drained += n
	}
}

// passOutput waits on a slow terminal for as long as it takes, as the program would have.
func (r *Relay) passOutput(buffer []byte, _ int) (int, error) {
	n, err := r.readOutput(buffer)
	if n <= 0 {
		return n, err
	}
	r.reports.read(buffer[:n]) // First, so that our answer to a question precedes any of the terminal's.
	r.printing.Lock()
	defer r.printing.Unlock()
	if writeAll(r.outer.fd, r.outer.unprocess(buffer[:n]), noCancel, forever) != nil {
		r.lose()
	}
	r.Screen.Feed(buffer[:n])
	return n, nil
}

// readOutput keeps a line's end in one piece, if the terminal is shared.
func (r *Relay) readOutput(buffer []byte) (int, error) {
	const room = 16
	n, err := read(r.leader, buffer[:len(buffer)-room])
	for more := n; r.outer.shared && more > 0 && buffer[n-1] == '\r' && n < len(buffer); n += max(more, 0) {
		more, _ = read(r.leader, buffer[n:n+1])
	}
	return n, err
}

// TypedAt returns when the user last typed, or the zero time.
func (r *Relay) TypedAt() time.Time {
	if at := r.typedAt.Load(); at != nil {
		return *at
	}
	return time.Time{}
}

// Focused reports whether the terminal has said that it has the focus.
func (r *Relay) Focused() bool { return r.focused.Load() }

// Print writes to the user's terminal, and reports whether it did. It does not while the
// program is in the middle of a character or an escape sequence.
func (r *Relay) Print(sequence string) bool {
	r.Screen.CatchUp() // The bulk of the work, done before the output is held up.
	r.printing.Lock()
	defer r.printing.Unlock()
	return !r.paused && r.Screen.atBoundary() && writeAll(r.outer.fd, []byte(sequence), noCancel, forever) == nil
}
