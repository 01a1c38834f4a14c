package main

import (
	"bufio"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"seance/internal/lab"
	"seance/status"
)

// bystander starts a wrapped session that does nothing.
func bystander(l *lab.Lab, name string, argv ...string) func() lab.Result {
	if !l.Exists("bystander/hermes") {
		l.Script("bystander/hermes", `exec "$@"`)
	}
	path := "PATH=" + l.Bin + ":" + l.Path("bystander") + ":/usr/bin:/bin"
	return l.Begin("", append([]string{path, "SEANCE_NAME=" + name, "hermes"}, argv...)...)
}

// crowd brings the live sessions up to this many.
func crowd(l *lab.Lab, count int) {
	for i := len(l.PS()); i < count; i++ {
		bystander(l, fmt.Sprint("bystander-", i), "sleep", "3600")
	}
	l.Until("the crowd", func() bool { return len(l.PS()) == count })
}

// neighbour returns a lab from which l is the host "far".
func neighbour(l *lab.Lab) *lab.Lab {
	near := lab.NewStandIn(l.T)
	near.Connect(l)
	return near
}

// hereAndThere times a verb on its own machine, and through --host.
func hereAndThere(l, near *lab.Lab, verb string) (here, there func() float64) {
	words := strings.Fields(verb)
	return timed(l, slices.Concat([]string{"seance"}, words)...), timed(near, slices.Concat([]string{"seance", words[0], "--host=far"}, words[1:])...)
}

func verbs(t lab.T) {
	l := lab.NewStandIn(t)
	near := neighbour(l)
	for range 1000 {
		l.Run("hermes", "true")
	}
	l.Start("SEANCE_NAME=api", "tmux", "new", "hermes cat")
	l.Until("the session in tmux", func() bool { return len(l.PS()) == 1 })
	secondConnection(near)
	for _, live := range []int{1, 100, 1000} {
		crowd(l, live)
		l.Run("seance", "wait")
		fmt.Printf("\n%d live, and 1,000 ended (ms)\n", live)
		listing(l, live)
		for _, verb := range []string{
			"ps --json", "ps -a", "ps --tree", "status", "metrics", "wait api", "wait --background api", "peek api", "explain api",
			"rename api api", "jump api", "mute api", "unmute api", "unread api", "read api",
		} {
			here, there := hereAndThere(l, near, verb)
			m := alternating(5, here, there)
			show(verb, "%.1f, --host %.0f", m[0], m[1])
		}
		show("run -- true", "%.1f", alternating(5, timed(l, "seance", "run", "--", "true"))[0])
		show("kill --tree", "%.1f", alternating(5, func() float64 {
			wait := bystander(l, "victim", "sleep", "3600")
			defer wait()
			l.Until("the victim", func() bool { return len(l.PS()) > live })
			return timed(l, "seance", "kill", "--tree", "victim")()
		})[0])
	}
}

// listing times the verbs that read every session, and that have targets.
func listing(l *lab.Lab, live int) {
	version, ps := timed(l, "seance", "--version"), timed(l, "seance", "ps")
	ratio := func(measure string, figure, base float64, of string, limits map[int]float64) {
		verdict := ""
		if limit, set := limits[live]; set {
			verdict = target(figure <= limit*base, fmt.Sprint(limit, "×"))
		}
		show(measure, "%.1f, %.1f× %s  %s", figure, figure/base, of, verdict)
	}
	m := alternating(60, version, ps)
	ratio("ps", m[1], m[0], "--version", map[int]float64{1: 1.5, 100: 2, 1000: 5})
	var threads int32
	m = alternating(9, ps, timed(l, "seance", "wait"), func() (took float64) {
		took, threads = firstRows(l, live)
		return took
	})
	ratio("wait", m[1], m[0], "ps", map[int]float64{1000: 3})
	ratio("events, to the last current row", m[2], m[0], "ps", map[int]float64{1000: 3})
	show("events, threads", "%d  %s", threads, target(int(threads) < 20+2*runtime.NumCPU(), "none for each session"))
	m = alternating(9, version, func() float64 {
		top, took := firstFrame(l, live)
		quit(top)
		return took
	})
	ratio("top, to its first full frame", m[1], m[0], "--version", map[int]float64{100: 10})
	if live == 100 {
		share := topAtRest(l, live)
		show("top, while nothing changes (% of a core)", "%.2f  %s", share, target(share < 1, "1%"))
	}
}

func secondConnection(near *lab.Lab) {
	ps := timed(near, "seance", "ps", "--host", "far")
	m := alternating(5, func() float64 {
		sockets, _ := filepath.Glob(near.Path("run/seance-ssh-*/*"))
		for _, socket := range sockets {
			near.Run("ssh", "-S", socket, "-O", "exit", "far")
			near.Until("the connection to close", func() bool { return !near.Exists(socket) })
		}
		return ps()
	}, ps)
	show("ps --host, a first and a second time (ms)", "%.0f, %.0f  %s", m[0], m[1], target(m[0] >= 5*m[1], "5× faster"))
}

func firstRows(l *lab.Lab, count int) (took float64, threads int32) {
	events := l.Command("seance", "events")
	output, err := events.StdoutPipe()
	l.Check(err)
	defer events.Wait() //nolint:errcheck // It is killed.
	defer func() { l.Check(events.Process.Kill()) }()
	took = millis(func() {
		l.Check(events.Start())
		for lines := bufio.NewScanner(output); count > 0 && lines.Scan(); {
			count--
		}
	})
	threads, err = (&process.Process{Pid: int32(events.Process.Pid)}).NumThreads()
	l.Check(err)
	return took, threads
}

func firstFrame(l *lab.Lab, count int) (top *lab.Terminal, took float64) {
	full := fmt.Sprint(count, " idle")
	took = millis(func() {
		top = l.Start("seance", "top")
		// Await looks ever more seldom, which would be most of this figure.
		for began := time.Now(); !strings.Contains(top.Text(), full) && time.Since(began) < time.Second; {
			time.Sleep(time.Millisecond)
		}
		top.Await(full)
	})
	return top, took
}

func quit(top *lab.Terminal) {
	top.Press("q")
	top.Wait()
}

// topAtRest watches for long enough to take in the slowest of top's paces.
func topAtRest(l *lab.Lab, live int) (percent float64) {
	top, _ := firstFrame(l, live)
	defer quit(top)
	time.Sleep(2 * time.Second)
	percent, err := (&process.Process{Pid: int32(top.Command.Process.Pid)}).Percent(16 * time.Second)
	l.Check(err)
	return percent
}

// realHermes times the verbs that type. Most of each figure is Hermes's own time.
func realHermes(t lab.T) {
	for _, ui := range []string{lab.Classic, lab.TUI} {
		l := lab.New(t)
		near := neighbour(l)
		s := l.Hermes("api", ui)
		for _, live := range []int{1, 100, 1000} {
			l.Run("seance", "send", "--wait", "api", "do say warm")
			crowd(l, live)
			fmt.Printf("\nHermes %s, among %d live (ms)\n", ui, live)
			driveOnce(l, s)
			answering(l, near, s, ui)
			l.Run("seance", "kill", "api")
			s.Events.Stop()
			show("resume, to Hermes's prompt", "%.0f", millis(func() {
				s = l.Watch("api", "seance", "resume", "api")
				s.AwaitPrompt()
			}))
		}
		l.EndProcesses()
	}
}

func driveOnce(l *lab.Lab, s *lab.Session) {
	after := func(prompt string, state status.State, detail string, measure func() float64) func() float64 {
		return func() float64 {
			l.Run("seance", "send", "api", prompt)
			s.AwaitState(state, detail)
			defer s.AwaitState(status.Idle, "")
			return measure()
		}
	}
	names := []string{"send --wait, a short reply", "send --wait, a 200 KB reply", "send --wait, a 100 KB prompt", "Ctrl-C in a tool, to Idle", "interrupt"}
	for i, figure := range alternating(3,
		timed(l, "seance", "send", "--wait", "api", "do say 42"),
		timed(l, "seance", "send", "--wait", "api", "do repeat 2000 "+strings.Repeat("é", 48)),
		func() float64 {
			return millis(func() { l.Begin(lab.Lines(1000, strings.Repeat("x", 96)), "seance", "send", "--wait", "api", "-")() })
		},
		after("do run sleep 30", status.Running, "terminal", func() float64 {
			pressed := time.Now()
			s.Press("\x03")
			return s.AwaitRow("idle", func(row status.Row) bool { return row.State == status.Idle }).Since.Sub(pressed).Seconds() * 1e3
		}),
		after("do hold never", status.Running, "", func() float64 {
			time.Sleep(3 * time.Second) // Or it would wait out the last Ctrl-C.
			return timed(l, "seance", "interrupt", "api")()
		}),
	) {
		show(names[i], "%.1f", figure)
	}
}

func answering(l, near *lab.Lab, s *lab.Session, ui string) {
	const version, peek, farPeek, answer, farAnswer = 0, 1, 2, 3, 4
	samples := make([][]float64, 5)
	take := func(which int, measure func() float64) { samples[which] = append(samples[which], measure()) }
	peekHere, peekThere := hereAndThere(l, near, "peek --prompt api")
	for round := range 6 {
		l.Run("seance", "send", "api", "do run rm -rf ./junk")
		id := s.AwaitState(status.NeedsInput, "").Prompt.ID
		take(farPeek, peekThere)
		take(peek, peekHere)
		take(version, timed(l, "seance", "--version"))
		if here, there := hereAndThere(l, near, "answer --prompt "+id+" api deny"); round%2 == 0 {
			take(answer, here)
		} else {
			take(farAnswer, there)
		}
		s.AwaitState(status.Idle, "")
	}
	show("peek --prompt", "%.1f, --host %.0f", median(samples[peek]), median(samples[farPeek]))
	times := median(samples[answer]) / median(samples[version])
	verdict := ""
	if ui == lab.TUI {
		verdict = target(times <= 4, "4×")
	}
	show("answer --prompt", "%.1f, %.1f× --version, --host %.0f  %s", median(samples[answer]), times, median(samples[farAnswer]), verdict)
}
