//go:build system

package e2e

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"seance/internal/lab"
	"seance/internal/proc"
	"seance/status"
)

func TestTheTreeHasDetachedAndOrphanedProcesses(t *testing.T) {
	l := standIn(t)
	l.Script("real/hermes", `sleep 604; :`)
	l.Script("agent", `setsid sleep 601 &
(setsid sleep 602 &)
sh -c 'while :; do :; done' spinner &
SEANCE_NAME=neighbour setsid hermes sleep 603 < /dev/null &
setsid real/hermes gateway run &
setsid sh -c 'sleep 605; :' hermes .hermes gateway &
exec sleep 600`)
	s := l.Watch("work", "hermes", "./agent")
	neighbour := s.Events.Await("neighbour", "a row", func(row status.Row) bool { return row.PID != 0 })
	tree := func(flags ...string) (commands []string) {
		for _, entry := range l.PS(append(flags, "--tree")...) {
			for _, member := range entry.Processes {
				if busy := strings.HasSuffix(member.Command, "spinner"); entry.Name == "work" && member.Memory > 0 && busy == (member.CPU > 5) {
					commands = append(commands, member.Command[strings.LastIndex(member.Command, " ")+1:])
				}
			}
		}
		slices.Sort(commands)
		return commands
	}
	l.Until("the tree", func() bool { return strings.Join(tree(), " ") == "600 601 602 605 gateway spinner" }, func() string { return l.Run("seance", "ps", "--tree") })

	exits(t, l.Try("seance", "kill", "work"), 0, "sleep 602")
	equal(t, "what it left running", strings.Join(tree("-a"), " "), "601 602 605 gateway")
	exits(t, l.Try("seance", "kill", "--tree", "work"), 0, "sleep 601")
	equal(t, "what is left", len(tree("-a")), 0)
	equal(t, "the neighbour", l.PS()[0].PID, neighbour.PID)
	contains(t, l.Run("ps", "-eo", "args"), "sleep 604")
}

func TestKillTouchesNothingThatItCannotShowToBeTheSessions(t *testing.T) {
	l := standIn(t)
	l.Begin("", "sh", "-c", "echo $$ > bystander; exec sleep 600")
	strangers := []proc.ID{awaitProcess(l, "bystander")}
	spared := func() {
		t.Helper()
		for _, stranger := range strangers {
			equal(t, "whether a stranger lives", stranger.Alive(), true)
		}
	}

	events := l.Events()
	l.Begin("", "SEANCE_NAME=bare", "sh", "-c", `sleep 601 & echo $! > tool; sleep 602 | seance report $$ "$HOME/.hermes" & wait`)
	events.Await("bare", "a row", func(row status.Row) bool { return row.PID != 0 })
	tool := awaitProcess(l, "tool")
	exits(t, l.Try("seance", "kill", "--tree", "bare"), 0, "sleep 601")
	equal(t, "whether its tool lives", tool.Alive(), false)
	spared()

	l.Begin("", "SEANCE_NAME=heir", "sh", "-c", `sleep 603 & echo $! > older; exec hermes sleep 604`)
	events.Await("heir", "a row", func(row status.Row) bool { return row.PID != 0 })
	strangers = append(strangers, awaitProcess(l, "older"))
	exits(t, l.Try("seance", "kill", "--tree", "heir"), 0, "heir has ended")
	spared()

	p := echoer(l, "unknown")
	for _, origin := range []string{"", "{", "{}", `{"hermes": {"pid": 1}, "parent": {"pid": 1}}`} {
		l.Write(filepath.Join(filepath.Dir(p.pipe), "origin"), origin)
		exits(t, l.Try("seance", "kill", "--tree", "unknown"), 1, "cannot tell which process")
	}
	p.isAlive()
	p.Press("\x04")
	p.Wait()
	equal(t, "what kill says of it afterwards", l.Run("seance", "kill", "--tree", "unknown"), "unknown had already ended.\n")
	spared()
}

func TestKillTakesSeveralSessionsOrNone(t *testing.T) {
	l := standIn(t)
	a, b, c := echoer(l, "a"), echoer(l, "b"), echoer(l, "c")
	exits(t, l.Try("seance", "kill", "a", "typo"), 1, `no session matches "typo"`)
	a.isAlive()
	equal(t, "what kill says", l.Run("seance", "kill", "a", "b", a.Row().ID), "a has ended.\nb has ended.\n")
	for _, p := range []puppet{a, b} {
		equal(t, "the ending", p.AwaitState(status.Exited, "").Ending, status.Killed)
	}
	c.isAlive()
}

func TestKillUsesForceButNeverOnAReusedPID(t *testing.T) {
	l := standIn(t)
	s := l.Watch("stubborn", "hermes", "sh", "-c", "trap '' TERM; setsid sleep 600 & echo $! > left; exec sleep 600")
	survivor := awaitProcess(l, "left")
	l.Run("seance", "kill", "stubborn")
	equal(t, "the end", s.Wait().Signal(), syscall.SIGKILL)

	// The same PID with another start is what a reuse looks like.
	l.Run("sh", "-c", "sed -i.bak 's/"+survivor.Start+"/0:0/g' .local/state/seance/*/ended/*/origin")
	l.Run("seance", "kill", "--tree", "stubborn")
	equal(t, "whether the other process lives", survivor.Alive(), true)
}

func TestKillingAnyOfTheThreeProcessesEndsTheRow(t *testing.T) {
	t.Parallel()
	for generations, victim := range []string{"hermes", "monitor", "wrapper"} {
		t.Run(victim, func(t *testing.T) {
			l := standIn(t)
			p := newPuppet(l, "p")
			p.hook("prompt-submit", `{"session_id": "s1"}`)
			p.hook("approval-request", `{"command": "unlock hunter2"}`)
			p.AwaitState(status.NeedsInput, "Pending approval: unlock hunter2")
			hermes, pid := proc.Identify(p.Row().PID), p.Row().PID
			for range generations {
				pid = parentOf(pid)
			}
			l.Check(syscall.Kill(pid, syscall.SIGKILL))
			equal(t, "the wrapper's end", p.Wait().Signal(), syscall.SIGKILL)
			equal(t, "the live rows", len(l.PS()), 0)
			ended := l.PS("-a")[0]
			equal(t, "the ended row", [3]any{ended.State, ended.SessionID, ended.Cwd}, [3]any{status.Exited, "s1", l.Home})
			p.AwaitState(status.Exited, "")
			equal(t, "how it ended", [2]any{ended.Ending, ended.MidTurn}, [2]any{status.Crashed, true})
			l.Until("its folder to be retired", func() bool { return l.Run("sh", "-c", "ls .local/state/seance/*/live") == "" })
			exits(t, l.Try("grep", "-r", "hunter2", ".local/state"), 1, "")
			l.Until("Hermes to end", func() bool { return !hermes.Alive() })
		})
	}
}

func TestTwoHundredSessionsKilledAtRandomLeaveNothing(t *testing.T) {
	l := lab.NewStandIn(t) // Not in parallel: it would starve the tests beside it.
	random := rand.New(rand.NewPCG(1, 2))
	var terminals []*lab.Terminal
	for i := range 200 {
		terminal := l.Start("hermes", "cat")
		terminals = append(terminals, terminal)
		if i%10 == 0 {
			l.Check(terminal.Command.Process.Kill()) // While it starts.
		}
	}
	l.Until("the rows", func() bool { return len(l.PS()) == 180 })
	rows := l.PS()
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	for _, row := range rows {
		pid := row.PID
		for range random.IntN(3) {
			pid = parentOf(pid)
		}
		l.Check(proc.Kill(pid, syscall.SIGKILL))
	}
	for _, terminal := range terminals {
		terminal.Wait()
	}
	equal(t, "the rows", len(l.PS()), 0)
	l.Until("the processes to end", func() bool { return len(l.Processes()) == 0 })
	equal(t, "the pipes and sockets", l.Run("find", ".local/state", "-type", "p", "-o", "-type", "s"), "")
}

func TestKillEndsAllOfHermes(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		s := l.Hermes("api", ui)
		l.Run("seance", "send", "--wait", "api", "do run true unguessable")
		equal(t, "what kill says", l.Run("seance", "kill", "api"), "api has ended.\n")
		s.Wait()
		ended := l.PS("-a", "--tree")[0]
		equal(t, "the processes left", len(ended.Processes), 0)
		equal(t, "the ending", ended.Ending, status.Killed)
		exits(t, l.Try("grep", "-r", "unguessable", ".local/state/seance"), 1, "")
	})
}

func TestKillingAGatewaysTreeEndsOnlyTheGateway(t *testing.T) {
	l := withHermes(t)
	l.Run("seance", "install", "--no-modify-path")
	events := l.Events()
	l.Begin("", "sh", "-c", "echo $$ > bystander; exec sleep 600")
	_, chat := startGateway(l, l.HermesBin+"/hermes")
	l.Script("tool", `echo $$ > "$HOME/tool.pid"; exec sleep 601`)
	go chat("do run " + l.Path("tool"))
	events.Await("gateway", "a turn", func(row status.Row) bool { return row.State == status.Running })
	bystander, tool := awaitProcess(l, "bystander"), awaitProcess(l, "tool.pid")
	exits(t, l.Try("seance", "kill", "--tree", "gateway"), 0, "gateway has ended")
	equal(t, "whether the bystander and the tool live", [2]bool{bystander.Alive(), tool.Alive()}, [2]bool{true, false})
	equal(t, "the ending", l.PS("-a")[0].Ending, status.Killed)
}

// awaitProcess returns the process whose PID is written to this file.
func awaitProcess(l *lab.Lab, file string) proc.ID {
	pid, _ := strconv.Atoi(awaitFile(l, file))
	return proc.Identify(pid)
}
