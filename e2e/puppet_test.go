//go:build e2e || system

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/shirou/gopsutil/v3/process"

	"seance/hooks"
	"seance/internal/lab"
)

// puppet is a session that does nothing by itself, and is told its events through `seance ctl`.
type puppet struct {
	*lab.Session
	pipe string
}

func newPuppet(l *lab.Lab, name string) puppet {
	l.T.Helper()
	l.Script("puppet/hermes", `stty raw -echo; echo "$SEANCE_PIPE" > "$SEANCE_SESSION.pipe"; exec cat > /dev/null`)
	s := l.Watch(name, "PATH="+l.Bin+":"+l.Path("puppet")+":/usr/bin:/bin", "hermes")
	return puppet{s, awaitFile(l, s.Row().ID+".pipe")}
}

func (p puppet) hook(event, payload string) {
	p.Lab.T.Helper()
	if result := p.Lab.Begin(payload, "SEANCE_PIPE="+p.pipe, "seance", "ctl", "hermes-hook", event)(); result != (lab.Result{Stdout: "OK\n"}) {
		p.Lab.T.Fatalf("%s gave %+v", event, result)
	}
}

func parentOf(pid int) int {
	parent, _ := (&process.Process{Pid: int32(pid)}).Ppid()
	return int(parent)
}

// echoer is a puppet that shows its terminal to be alive by answering a key.
func echoer(l *lab.Lab, name string, before ...string) puppet {
	l.T.Helper()
	l.Script("echoer", `echo "$SEANCE_PIPE" > "$HOME/run/$SEANCE_SESSION"; while read line; do echo "heard $line"; done`)
	s := l.Watch(name, append(before, "hermes", "./echoer")...)
	return puppet{s, awaitFile(l, "run/"+s.Row().ID)}
}

func (p puppet) isAlive() {
	p.Lab.T.Helper()
	word := strconv.Itoa(rand.Int())
	p.Press(word + "\r")
	p.Await("heard " + word)
}

func (p puppet) write(data ...[]byte) {
	pipe, err := os.OpenFile(p.pipe, os.O_WRONLY, 0)
	p.Lab.Check(err)
	defer pipe.Close()
	for _, chunk := range data {
		_, _ = pipe.Write(chunk)
	}
}

func frames(format string, args ...any) [][]byte {
	return hooks.Frames(fmt.Appendf(nil, format, args...))
}
