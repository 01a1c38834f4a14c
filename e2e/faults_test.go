//go:build e2e

package e2e

import (
	"bufio"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"seance/hooks"
	"seance/internal/lab"
	"seance/status"
)

func TestADeletedStateFolderComesBack(t *testing.T) {
	l := standIn(t)
	p := echoer(l, "p")
	pipe, err := os.OpenFile(p.pipe, os.O_WRONLY, 0) // As the plugin holds it.
	l.Check(err)
	defer pipe.Close()
	l.Check(os.RemoveAll(l.Path(".local/state")))
	p.isAlive()
	_, err = pipe.WriteString(`{"event": "prompt-submit"}` + "\n")
	l.Check(err)
	p.AwaitState(status.Running, "")
	p.hook("llm-complete", "")
	p.AwaitState(status.Idle, "")
	went(t, p.Session, "running idle")
	contains(t, l.Run("seance", "peek", "p"), "heard")
}

func TestADeletedJournalComesBack(t *testing.T) {
	l := standIn(t)
	p := echoer(l, "p")
	l.Check(os.Remove(filepath.Join(filepath.Dir(p.pipe), "journal")))
	p.write(frames(`{"event": "prompt-submit"}`)...)
	l.Until("the row", func() bool { return len(l.PS()) == 1 })
	p.AwaitState(status.Running, "")
	p.hook("llm-complete", "")
	p.AwaitState(status.Idle, "")
	went(t, p.Session, "running idle")
	p.isAlive()
	contains(t, l.Run("seance", "peek", "p"), "heard")
}

func TestNoArgumentBecomesAPath(t *testing.T) {
	l := standIn(t)
	p := echoer(l, "p")
	l.Run("sh", "-c", "touch -t 202001010000 .local/state/seance/* .local/state/seance/*/*")
	for _, verb := range []string{"explain", "kill", "peek", "events", "wait", "resume"} {
		for _, query := range []string{"/", "..", "../live"} {
			exits(t, l.Try("seance", verb, query), 1, "no session matches")
		}
	}
	equal(t, "the session", l.PS()[0].ID, p.Row().ID)
}

func TestCompletionChangesNothingAndPSRetires(t *testing.T) {
	l := standIn(t)
	l.Try("SEANCE_NAME=dead", "hermes", "sh", "-c", `until seance ps | grep -q dead; do :; done; kill -9 $PPID`)
	live := func() string {
		return l.Run("sh", "-c", "ls .local/state/seance/*/live/*/journal 2> /dev/null | wc -l | tr -d ' '")
	}
	contains(t, l.Run("seance", "__complete", "explain", ""), "dead")
	equal(t, "the live folders after completion", live(), "1\n")
	l.PS()
	equal(t, "the live folders after ps", live(), "0\n")
}

func TestHowASessionEnded(t *testing.T) {
	l := standIn(t)
	for code, ending := range map[string]status.Ending{"0": status.Quit, "3": status.Crashed} {
		l.Try("SEANCE_NAME=brief", "hermes", "sh", "-c", "exit "+code)
		equal(t, "the ending after exit "+code, l.PS("-a")[0].Ending, ending)
	}

	// As Hermes does on a hang-up, it stops its turn and exits as if all were well.
	s := l.Watch("closed", "hermes", "sh", "-c", `hook() { echo "{\"interrupted\": true}" | seance ctl hermes-hook $1; }
trap 'hook session-end; exit 0' HUP; hook prompt-submit; echo ready; while :; do sleep 0.05; done`)
	s.Await("ready")
	s.AwaitState(status.Running, "")
	l.Check(s.Command.Process.Signal(syscall.SIGHUP))
	row := s.AwaitState(status.Exited, "")
	equal(t, "how it ended", [3]any{row.Ending, row.MidTurn, *row.ExitCode}, [3]any{status.CutOff, true, 0})
}

func TestClosingTheTerminalCutsHermesOffInItsTurn(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		s := l.Hermes("api", ui)
		s.Submit("do run rm -rf ./unguessable")
		s.AwaitState(status.NeedsInput, "Pending approval: rm -rf ./unguessable")
		s.HangUp()
		row := s.AwaitState(status.Exited, "")
		equal(t, "how it ended", [2]any{row.Ending, row.MidTurn}, [2]any{status.CutOff, true})
		s.Wait()
		// Hermes may choose a title from the prompt, and that is kept.
		exits(t, l.Try("grep", "-rE", `"(detail|reply)":"[^"]*unguessable|title_is_prompt`, ".local/state/seance"), 1, "")
	})
}

func TestADamagedOrNewerJournal(t *testing.T) {
	l := standIn(t)
	torn, newer := echoer(l, "torn"), echoer(l, "newer")
	spoil := func(p puppet, text string) {
		l.Run("sh", "-c", `printf "$1" >> "$0"/journal`, filepath.Dir(p.pipe), text)
	}
	spoil(torn, `{"v":1,"seq":2,"row":{"id":"x","state":"runn`)
	spoil(newer, `{"v":2,"seq":"other"}\n`)
	listed := l.Try("seance", "ps")
	contains(t, listed.Stdout, "torn", "Idle")
	contains(t, listed.Stderr, newer.Row().ID, "newer seance")
	lacks(t, listed.Stdout, "newer")

	torn.hook("approval-request", "")
	equal(t, "the state after the torn line", l.PS()[0].State, status.NeedsInput)
	torn.AwaitState(status.NeedsInput, "")
	torn.isAlive()
	newer.isAlive()
}

func TestGarbageOnThePipeSpoilsNoEvent(t *testing.T) {
	l := standIn(t)
	p := echoer(l, "p")
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{1}).Read(noise)
	p.write(noise, []byte("\n{]\n[1]\nnull\n{\"event\": 7}\n{\"event\": \"exit\"}\n#1-1 5 2 x\n#1-1 0 999999999 {\n"), []byte(strings.Repeat("no end ", 3<<20)))
	p.write(frames(`{"event": "approval-request", "command": "bad %s bytes"}`, "\xff\xc3")...)
	p.AwaitState(status.NeedsInput, "Pending approval: bad \uFFFD\uFFFD bytes")

	p.hook("llm-complete", `{"assistant_response": "`+strings.Repeat("é", 2*hooks.ReplyLimit)+`"}`)
	p.AwaitState(status.Idle, "")
	equal(t, "the reply's length", len([]rune(l.Run("seance", "peek", "--reply", "p"))), hooks.ReplyLimit+1)
	went(t, p.Session, "needs_input idle")
	p.isAlive()
}

func TestSixteenWritersLoseNothingEvenToAReaderThatSleeps(t *testing.T) {
	const writers, each = 16, 1500
	l := standIn(t)
	p := echoer(l, "p")
	slow := l.Command("seance", "events", "p")
	output, err := slow.StdoutPipe()
	l.Check(err)
	l.Check(slow.Start())
	lines := bufio.NewScanner(output)
	lines.Scan()

	p.hook("prompt-submit", "")
	var flooding sync.WaitGroup
	for writer := range writers {
		flooding.Go(func() {
			var all [][]byte
			for i := range each {
				all = append(all, frames(`{"event": "api-response", "tokens": 1, "model": "%d %d", "padding": "%s"}`, writer, i, strings.Repeat("x", i%3*700))...)
			}
			p.write(all...)
		})
	}
	flooding.Wait()
	p.isAlive()
	l.Run("seance", "kill", "p")

	next := map[int]int{}
	for lines.Scan() {
		var row status.Row
		var writer, i int
		l.Check(json.Unmarshal(lines.Bytes(), &row))
		if _, err := fmt.Sscan(row.Model, &writer, &i); err == nil && row.State == status.Running {
			equal(t, "the event", i, next[writer])
			next[writer]++
		}
	}
	for writer := range writers {
		equal(t, "the events of one writer", next[writer], each)
	}
	size, _ := strconv.Atoi(strings.TrimSpace(l.Run("sh", "-c", "cat .local/state/seance/*/ended/*/journal* | wc -c")))
	equal(t, "whether the journal stayed within its bound", size <= 8<<20, true)
}

func TestATerminalThatStopsReadingHoldsUpOnlyTheOutput(t *testing.T) {
	l := standIn(t)
	s := l.Watch("p", "hermes", "sh", "-c", `echo "$SEANCE_PIPE" > pipe; `+untilFile("go")+`; seq 200000; echo the end; exec cat`)
	p := puppet{s, awaitFile(l, "pipe")}
	s.Stall.Lock()
	l.Write("go", "")
	p.hook("approval-request", "")
	p.AwaitState(status.NeedsInput, "")
	l.Run("seance", "peek", "p")
	lacks(t, s.Output(), "the end")
	s.Stall.Unlock()
	s.Await("the end")
	equal(t, "the lines", strings.Count(s.Output(), "\r\n"), 200_002)
}

func TestAHugePasteDuringAFlood(t *testing.T) {
	l := standIn(t)
	paste := "\x1b[200~" + strings.Repeat("line with \x03 in it\r", 10<<20/18) + "\x1b[201~"
	s := l.Watch("p", "hermes", "sh", "-c", fmt.Sprintf(`stty raw -echo; seance ctl hermes-hook prompt-submit < /dev/null
yes flood & head -c %d | sha256sum > sum; kill $!; exec cat`, len(paste)))
	s.Await("flood")
	s.Press(paste)
	contains(t, awaitFile(l, "sum"), fmt.Sprintf("%x", sha256.Sum256([]byte(paste))))
	went(t, s, "running")
}

func TestTheControlSocketBoundsARequest(t *testing.T) {
	l := standIn(t)
	p := echoer(l, "p")
	for _, request := range []string{`{"op": "rename", "text": "`, `{"op": "rename", "text": "` + strings.Repeat("x", 9<<20) + `"}`, "nonsense"} {
		conn, err := net.Dial("unix", filepath.Join(filepath.Dir(p.pipe), "socket"))
		l.Check(err)
		go fmt.Fprint(conn, request)
		answer, _ := bufio.NewReader(conn).ReadString('\n')
		contains(t, answer, "cannot read the request")
		conn.Close()
	}
	p.isAlive()
	equal(t, "the name", l.PS()[0].Name, "p")
}

func TestALongStatePathStillHasASocket(t *testing.T) {
	l := standIn(t)
	l.Env["XDG_STATE_HOME"] = l.Path(strings.Repeat("long", 40))
	echoer(l, "p").isAlive()
	contains(t, l.Run("seance", "peek", "p"), "heard")
}
