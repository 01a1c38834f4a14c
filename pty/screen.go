package pty

import (
	"bytes"
	"cmp"
	"sync"
	"time"
)

const (
	// backlogLimit bounds the output that waits to be read; past it, the older half is dropped.
	backlogLimit = 256 << 10
	// frameTime lets a program finish drawing, and lets one wake-up serve many writes.
	frameTime = 15 * time.Millisecond
	// floodSize is more output in one frame than any interface draws. Reading it would slow the relay.
	floodSize = 32 << 10

	maxColumns, maxRows = 1000, 500
)

// Screen is a picture of what a program has drawn. Feeding it only copies bytes: the work is
// done by whoever asks for a snapshot.
type Screen struct {
	// OnPanic is called while a fault in drawing is being recovered from. It must not block.
	OnPanic func(fault any)

	fed chan struct{}

	backlogLock   sync.Mutex
	backlog       []byte
	total         int64
	awaited       bool // Someone has been told of the backlog.
	dropped       bool
	droppedTitle  []byte
	columns, rows int

	pictureLock sync.Mutex
	grid        *grid
	sequences   sequences
	spare       []byte
	lost        bool
	adrift      bool // Since the loss, nothing has shown that we are outside a long string, such as an image.
}

// NewScreen returns an empty screen.
func NewScreen() *Screen {
	s := &Screen{OnPanic: func(any) {}, fed: make(chan struct{}, 1), columns: 80, rows: 24, grid: newGrid(80, 24)}
	s.sequences = sequences{grid: s.grid, changed: map[string]bool{}}
	return s
}

// Resize sets the size for the output that follows.
func (s *Screen) Resize(columns, rows int) {
	s.backlogLock.Lock()
	defer s.backlogLock.Unlock()
	s.columns, s.rows = min(cmp.Or(columns, 80), maxColumns), min(cmp.Or(rows, 24), maxRows)
}

// Feed adds output.
func (s *Screen) Feed(output []byte) {
	s.backlogLock.Lock()
	defer s.backlogLock.Unlock()
	if len(s.backlog)+len(output) > backlogLimit {
		s.dropOlderHalf()
	}
	s.backlog = append(s.backlog, output...)
	s.total += int64(len(output))
	if !s.awaited {
		s.awaited = true
		select {
		case s.fed <- struct{}{}:
		default:
		}
	}
}

// dropOlderHalf keeps the last title of that half, since no redraw would bring it back.
func (s *Screen) dropOlderHalf() {
	half := len(s.backlog) / 2
	for at := nextCommand(s.backlog[:half+1]); at < half; at += 1 + nextCommand(s.backlog[at+1:half+1]) {
		command := s.backlog[at:min(at+maxString, len(s.backlog))]
		if !bytes.HasPrefix(command, []byte("\x1b]0;")) && !bytes.HasPrefix(command, []byte("\x1b]2;")) {
			continue
		}
		if end := bytes.IndexAny(command[1:], "\a\x1b"); end > 0 {
			s.droppedTitle = append(append(s.droppedTitle[:0], command[:end+1]...), bell)
		}
	}
	s.backlog, s.dropped = s.backlog[:copy(s.backlog, s.backlog[half:])], true
}

// AwaitChange blocks until there is new output, and it is not flooding.
func (s *Screen) AwaitChange() {
	total := func() int64 {
		s.backlogLock.Lock()
		defer s.backlogLock.Unlock()
		return s.total
	}
	<-s.fed
	for pause := frameTime; ; pause = 3 * frameTime {
		before := total()
		time.Sleep(pause)
		if total()-before < floodSize {
			return
		}
	}
}

// CatchUp draws the backlog, so that the next snapshot is quick.
func (s *Screen) CatchUp() { s.withPicture(func() {}) }

func (s *Screen) withPicture(use func()) {
	s.pictureLock.Lock()
	defer s.pictureLock.Unlock()

	s.backlogLock.Lock()
	output, dropped, title, columns, rows := s.backlog, s.dropped, s.droppedTitle, s.columns, s.rows
	s.backlog, s.dropped, s.droppedTitle, s.awaited = s.spare[:0], false, nil, false
	s.backlogLock.Unlock()
	s.spare = output

	s.guarded(func() {
		s.grid.resize(columns, rows)
		if dropped {
			s.lose()
			s.sequences.write(title)
		}
		s.sequences.write(output)
	})
	s.lost = s.lost && !s.sequences.erased
	s.adrift = s.adrift && !bytes.ContainsAny(output, "\x1b\n")
	use()
}

// lose gives up the picture until the program draws it anew.
func (s *Screen) lose() {
	s.lost, s.adrift, s.sequences.place, s.sequences.erased = true, true, inText, false
	eraseRows(s.grid.hidden)
}

// guarded survives a fault in drawing, at the price of the picture.
func (s *Screen) guarded(draw func()) {
	defer func() {
		if fault := recover(); fault != nil {
			s.OnPanic(fault)
			*s.grid = *newGrid(s.grid.columns, len(s.grid.rows))
			s.lose()
		}
	}()
	draw()
}

func (s *Screen) atBoundary() (between bool) {
	s.withPicture(func() { between = !s.adrift && s.sequences.place == inText && len(s.sequences.partial) == 0 })
	return between
}

func (s *Screen) undoModes() (undo []byte) {
	s.withPicture(func() { undo = s.sequences.undo() })
	return undo
}
