package soak

import (
	"bufio"
	_ "embed"
	"encoding/json"
	"io"
	"os"
	"time"

	"seance/internal/lab"
	"seance/status"
)

//go:embed oracle.py
var oracleSource string

// seconds is a time as Python gives it.
type seconds float64

func (s seconds) time() time.Time { return time.UnixMicro(int64(s * 1e6)) }

// span is a time through which the oracle saw one state.
type span struct {
	Start, End seconds
	State      status.State
	Why        string
}

// receipt is a prompt that Hermes took, or an approval or question with the answer that it took.
type receipt struct {
	At           seconds
	Text, Answer string
}

// truth is all that the oracle has written.
type truth struct {
	spans            []span
	prompts, answers []receipt
}

// oracle follows the log of oracle.py.
type oracle struct {
	truth
	lab        *lab.Lab
	log        *bufio.Reader
	unfinished []byte
	leaving    string // What has made the classic UI begin to exit: a command or a key.
}

func installOracle(l *lab.Lab) *oracle {
	l.Write(".hermes/plugins/oracle/plugin.yaml", "name: oracle\nkind: standalone\n")
	l.Write(".hermes/plugins/oracle/__init__.py", oracleSource)
	l.Configure("", "plugins:\n  enabled:\n    - oracle\n")
	l.Write("oracle.log", "")
	l.Env["SOAK_ORACLE"] = l.Path("oracle.log")
	log, err := os.Open(l.Path("oracle.log"))
	l.Check(err)
	l.T.Cleanup(func() { log.Close() })
	return &oracle{lab: l, log: bufio.NewReader(log)}
}

// read takes in what is new, and returns the latest span.
func (o *oracle) read() (latest span) {
	for {
		piece, err := o.log.ReadBytes('\n')
		o.unfinished = append(o.unfinished, piece...)
		if err == io.EOF {
			break
		}
		o.lab.Check(err)
		var line struct {
			Kind string
			span
			receipt
		}
		o.lab.Check(json.Unmarshal(o.unfinished, &line))
		o.unfinished = nil
		switch line.Kind {
		case "span":
			o.spans = append(o.spans, line.span)
		case "leaving":
			o.leaving = line.Why
		case "prompt":
			o.prompts = append(o.prompts, line.receipt)
		case "answer":
			o.answers = append(o.answers, line.receipt)
		}
	}
	if len(o.spans) > 0 {
		latest = o.spans[len(o.spans)-1]
	}
	return latest
}
