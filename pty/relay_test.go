package pty

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// rig is a running relay, between two ends that the test plays.
type rig struct {
	*Relay
	t                 *testing.T
	terminal, program *os.File
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// withDeadline takes over a non-blocking descriptor.
func withDeadline(t *testing.T, fd int) *os.File {
	file := os.NewFile(uintptr(fd), "terminal")
	check(t, file.SetDeadline(time.Now().Add(time.Minute)))
	t.Cleanup(func() { file.Close() })
	return file
}

// newRig starts the relay by hand, since the terminal is not this process's own.
func newRig(t *testing.T, adjust func(*Relay)) *rig {
	leader, follower, err := openPair(&unix.Termios{Oflag: unix.OPOST | unix.ONLCR, Lflag: unix.ICANON, Cflag: unix.CREAD | unix.CS8})
	check(t, err)
	defer follower.Close()
	outer, err := OpenTerminal(follower.Name())
	check(t, err)
	relay, err := NewRelay(outer)
	check(t, err)
	adjust(relay)
	program, err := OpenTerminal(relay.follower.Name())
	check(t, err)
	program.shared = outer.shared
	program.makeRaw()
	outer.makeRaw()
	r := &rig{relay, t, withDeadline(t, leader), withDeadline(t, program.fd)}
	check(t, relay.input.start(outer.fd, relay.passInput))
	check(t, relay.output.start(relay.leader, relay.passOutput))
	t.Cleanup(func() {
		r.terminal.Close()
		relay.HangUp()
	})
	return r
}

// passes writes at one end, and checks what is next to arrive at the other.
func (r *rig) passes(from *os.File, sent string, to *os.File, want string) {
	r.t.Helper()
	go from.WriteString(sent) //nolint:errcheck // The read shows it.
	got := make([]byte, len(want))
	if _, err := io.ReadFull(to, got); err != nil || string(got) != want {
		r.t.Fatalf("got %.200q (%v), want %.200q", got, err, want)
	}
}

func TestNoReportAndNoByteIsLostInAFlood(t *testing.T) {
	const count = 8 * queuedReports
	var got []Report
	r := newRig(t, func(relay *Relay) {
		relay.OnReport = func(report Report) {
			if len(got) == 0 {
				time.Sleep(50 * time.Millisecond) // The queue fills.
			}
			got = append(got, report)
		}
	})
	var flood strings.Builder
	for i := range count {
		flood.WriteString(strings.Repeat("\x1b[1mfl]ood\n", i%50) + osc(fmt.Sprint("state=working:app=", i)))
	}
	r.passes(r.program, flood.String(), r.terminal, flood.String())
	r.Drain()
	for i := range count {
		if i >= len(got) || got[i].App != fmt.Sprint(i) {
			t.Fatalf("of %d reports, number %d is missing", len(got), i)
		}
	}
}

func TestTheLastBytesOfAFloodAreNeverLeftWaiting(t *testing.T) {
	r := newRig(t, func(*Relay) {})
	for size := 1; size < 40_000; size += 97 {
		burst := strings.Repeat("x", size)
		r.passes(r.program, burst, r.terminal, burst)
		r.passes(r.terminal, burst, r.program, burst)
	}
}

func TestTheSupportQuestionGetsOneAnswerFirst(t *testing.T) {
	const attributes = "\x1b[?62c"
	for name, test := range map[string]struct {
		question string
		pieces   []string
	}{
		"a terminal that ignores it": {osc("?"), []string{attributes}},
		"one that answers":           {osc("?"), []string{osc("?") + attributes}},
		"with a bell":                {"\x1b]7501;?\a", []string{"\x1b]7501;?\a" + attributes}},
		"in pieces":                  {osc("?"), []string{"\x1b", "]75", "01;?", "\x1b", "\\" + attributes}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, func(*Relay) {})
			r.passes(r.program, test.question+"\x1b[c", r.terminal, test.question+"\x1b[c")
			for _, piece := range test.pieces {
				_, err := r.terminal.WriteString(piece)
				check(t, err)
				time.Sleep(time.Millisecond) // So that they come apart.
			}
			r.passes(r.terminal, "", r.program, test.question+attributes)
			if !r.TypedAt().IsZero() {
				t.Error("that was taken for typing")
			}
		})
	}
}

func TestAnAnswerNeedsNoOtherAndWaitsForAPastesEnd(t *testing.T) {
	r := newRig(t, func(*Relay) {})
	r.passes(r.program, osc("?"), r.program, osc("?"))
	r.passes(r.terminal, "\x1b", r.program, "\x1b")
	r.passes(r.terminal, pasteStart+"one", r.program, pasteStart+"one")
	r.passes(r.program, osc("?"), r.terminal, osc("?", "?"))
	r.passes(r.terminal, "two"+pasteEnd, r.program, "two"+pasteEnd+osc("?"))
}

func TestASharedTerminalEndsEveryonesLinesOnce(t *testing.T) {
	r := newRig(t, func(relay *Relay) { relay.outer.Share() })
	r.passes(r.program, strings.Repeat("line\r\r\nab\n", 20_000), r.terminal, strings.Repeat("line\r\r\r\nab\r\n", 20_000))
	_, err := unix.Write(r.outer.fd, []byte("job\n"))
	check(t, err)
	r.passes(r.program, "", r.terminal, "job\r\n")
}

// Here the test sets and clears PENDIN, as the kernel of macOS does.
func TestPendingInputIsNoChangeOfModes(t *testing.T) {
	r := newRig(t, func(relay *Relay) {
		modes := *relay.outer.cooked
		modes.Lflag |= unix.PENDIN
		check(t, unix.IoctlSetTermios(relay.outer.fd, setModes, &modes))
	})
	if r.outer.cooked.Lflag != unix.ICANON {
		t.Fatalf("the flags were saved as %#x", r.outer.cooked.Lflag)
	}
	for _, pending := range []bool{true, false} {
		modes := r.outer.raw()
		if pending {
			modes.Lflag |= unix.PENDIN
		}
		check(t, unix.IoctlSetTermios(r.outer.fd, setModes, modes))
		if !r.outer.stillRaw() {
			t.Errorf("with PENDIN %v, the terminal is not thought raw", pending)
		}
	}
}
