package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/lab"
)

// line is the terminal's end of a command, read with nothing in between.
type line struct {
	lab     *lab.Lab
	command *exec.Cmd
	leader  *os.File
	fd      int
	buffer  []byte
}

// dial starts a command, and returns once it has printed an @.
func dial(l *lab.Lab, argv ...string) *line { return dialSized(l, 200, 50, argv...) }

func dialSized(l *lab.Lab, columns, rows int, argv ...string) *line {
	command := l.Command(argv...)
	leader, err := lab.OpenPTY(command, columns, rows)
	l.Check(err)
	line := &line{l, command, leader, int(leader.Fd()), make([]byte, 64<<10)}
	line.await('@')
	return line
}

func (l *line) await(mark byte) {
	for {
		n, err := unix.Read(l.fd, l.buffer)
		if n > 0 && bytes.IndexByte(l.buffer[:n], mark) >= 0 {
			return
		} else if n <= 0 && err != unix.EINTR {
			l.lab.T.Fatalf("%q ended before %q: %v", l.command.Args, mark, err)
		}
	}
}

func (l *line) press(keys string) {
	_, err := unix.Write(l.fd, []byte(keys))
	l.lab.Check(err)
}

func (l *line) hangUp() {
	l.leader.Close()
	l.lab.EndProcesses() // script outlives its terminal.
	_ = l.command.Wait()
	l.lab.Until("the processes to end", func() bool { return len(l.lab.Processes()) == 0 })
}

// wrappers returns the ways to run bin/hermes: bare, and under seance, script and tmux.
func wrappers(l *lab.Lab) [][]string {
	inner := l.Path("bin/hermes")
	script := []string{"script", "-qc", inner + " @ -", "/dev/null"}
	if runtime.GOOS == "darwin" {
		script = []string{"script", "-q", "/dev/null", inner, "@", "-"}
	}
	l.Write("tmux.conf", "set -g status off\nset -g destroy-unattached on\n")
	l.Run("hermes", "true") // Installs the plugin.
	return [][]string{{inner, "@", "-"}, {"hermes", "@", "-"}, script, {"tmux", "-f", "tmux.conf", "new", inner, "@", "-"}}
}

// floodOf returns about this many bytes of output, plain or as a colourful interface draws it.
func floodOf(size int, styled bool) string {
	random := rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), 0))
	words := strings.Fields("the quick brown fox jumps over a lazy dog 0123456789")
	var block strings.Builder
	for block.Len() < 1<<20 {
		for range random.IntN(30) {
			if styled {
				fmt.Fprintf(&block, "\x1b[38;5;%dm%s\x1b[m", random.IntN(256), []string{"─", "é", "日本", "🎉"}[random.IntN(4)])
			}
			block.WriteString(words[random.IntN(len(words))] + " ")
		}
		block.WriteString("\r\n")
	}
	return strings.Repeat(block.String(), size/block.Len()+1)
}

// echoes has all the commands open at once, and gives each a burst of keys in turn: the machine's
// mood changes from one second to the next by more than they differ.
func echoes(l *lab.Lab, commands [][]string, gap time.Duration, burst int) (bare, ours, script, tmux float64) {
	var contestants []func() float64
	for _, argv := range commands {
		line := dial(l, argv...)
		defer line.hangUp()
		contestants = append(contestants, func() float64 {
			return alternating(burst, func() float64 {
				pause := unix.NsecToTimeval(gap.Nanoseconds())
				_, _ = unix.Select(0, nil, nil, nil, &pause)
				return 1e3 * millis(func() {
					line.press("%")
					line.await('%')
				})
			})[0]
		})
	}
	m := alternating(150, contestants...)
	return m[0], m[1], m[2], m[3]
}

// flooder reports first, so that there is a record for a reset to remove.
const flooder = `stty raw -echo; printf '\033]7501;state=working\a@'; head -c1 > /dev/null; cat flood; printf '~'; exec cat`

func relay(t lab.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	l := lab.NewStandIn(t)
	commands := wrappers(l)
	compare := func(rounds int, measure func(argv []string) float64) (bare, ours, script, tmux float64) {
		var contestants []func() float64
		for _, argv := range commands {
			contestants = append(contestants, func() float64 { return measure(argv) })
		}
		m := alternating(rounds, contestants...)
		return m[0], m[1], m[2], m[3]
	}
	const figures = "seance %.1f, bare %.1f, script %.1f, tmux %.1f  %s"

	l.Script("bin/hermes", "stty raw -echo; printf @; exec cat")
	for _, pace := range []struct {
		gap   time.Duration
		burst int
	}{{500 * time.Microsecond, 15}, {60 * time.Millisecond, 1}} {
		bare, ours, script, tmux := echoes(l, commands, pace.gap, pace.burst)
		show(fmt.Sprintf("Keystroke echo, keys %v apart (µs)", pace.gap), figures, ours, bare, script, tmux, target(ours <= 1.1*script, "within 10% of script"))
	}

	l.Script("bin/hermes", flooder)
	for _, styled := range []bool{false, true} {
		flood := floodOf(32<<20, styled)
		l.Write("flood", flood)
		bare, ours, script, tmux := compare(5, func(argv []string) float64 {
			line := dial(l, argv...)
			defer line.hangUp()
			return float64(len(flood)) / 1e3 / millis(func() {
				line.press("f")
				line.await('~')
			})
		})
		show(fmt.Sprintf("Output rate, styled=%v (MB/s)", styled), figures, ours, bare, script, tmux, target(ours >= script, "level with script"))
	}

	// Now it is `cat @ -`, which starts in no time, and stays for tmux to draw it.
	l.Run("ln", "-sf", "/bin/cat", "bin/hermes")
	l.Run("sh", "-c", "echo @ > @")
	bare, ours, script, tmux := compare(60, func(argv []string) float64 {
		var line *line
		defer func() { line.hangUp() }()
		return millis(func() { line = dial(l, argv...) })
	})
	show("Launch to first byte (ms)", figures, ours, bare, script, tmux, target(ours <= 1.75*script, "1.75× script"))
}
