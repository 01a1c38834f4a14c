package hooks

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"sync/atomic"
)

// A frame is one write to the pipe, short enough to be atomic, with a newline at each end so
// that garbage before it cannot spoil it. It holds an event as JSON, or a part of a long one:
//
//	#PID-SEQUENCE INDEX COUNT BYTES
const (
	frameLimit = 4096 // PIPE_BUF on Linux, and the most on any system.
	// portableFrame is PIPE_BUF on macOS, the least that POSIX allows.
	portableFrame = 512
	// eventLimit holds a reply of ReplyLimit characters at JSON's worst, six bytes each.
	eventLimit = 8 << 20
	// partialLimit bounds the bytes of all long events that are not yet whole.
	partialLimit = 4 * eventLimit
	maxPartials  = 256
)

var sequence atomic.Int64

// Frames cuts an event's JSON, which holds no newline, into frames.
func Frames(event []byte) [][]byte {
	const room = portableFrame - 64
	if len(event) <= room {
		return [][]byte{fmt.Appendf(nil, "\n%s\n", event)}
	}
	id, count := sequence.Add(1), (len(event)+room-1)/room
	frames := make([][]byte, count)
	for i := range frames {
		frames[i] = fmt.Appendf(nil, "\n#%d-%d %d %d %s\n", os.Getpid(), id, i, count, event[i*room:min((i+1)*room, len(event))])
	}
	return frames
}

// assembler turns the pipe's bytes back into events, in bounded memory, and drops the rest.
type assembler struct {
	line     []byte // Unfinished.
	overlong bool
	partials map[string]*partial
	held     int
	clock    int
}

type partial struct {
	data []byte
	next int
	used int
}

// feed passes each whole event to emit, which must not keep it.
func (a *assembler) feed(data []byte, emit func([]byte)) {
	for len(data) > 0 {
		line, rest, ended := bytes.Cut(data, []byte{'\n'})
		data = rest
		a.overlong = a.overlong || len(a.line)+len(line) > frameLimit
		if !a.overlong && (!ended || len(a.line) > 0) {
			a.line = append(a.line, line...)
			line = a.line
		}
		if !ended {
			return
		}
		switch {
		case a.overlong || len(line) == 0:
		case line[0] == '{':
			emit(line)
		case line[0] == '#':
			a.addPart(line, emit)
		}
		a.line, a.overlong = a.line[:0], false
	}
}

func (a *assembler) addPart(line []byte, emit func([]byte)) {
	fields := bytes.SplitN(line, []byte{' '}, 4)
	if len(fields) < 4 {
		return
	}
	key := string(fields[0])
	index, errIndex := strconv.Atoi(string(fields[1]))
	count, errCount := strconv.Atoi(string(fields[2]))
	if errIndex != nil || errCount != nil {
		return
	}
	if index == 0 {
		a.drop(key)
		if a.partials == nil {
			a.partials = map[string]*partial{}
		}
		a.partials[key] = &partial{}
	}
	event := a.partials[key]
	if event == nil || event.next != index || len(event.data)+len(fields[3]) > eventLimit {
		a.drop(key)
		return
	}
	a.clock++
	event.data, event.next, event.used = append(event.data, fields[3]...), index+1, a.clock
	a.held += len(fields[3])
	if event.next == count {
		a.drop(key)
		emit(event.data)
	}
	for a.held > partialLimit || len(a.partials) > maxPartials {
		a.dropStalest()
	}
}

func (a *assembler) drop(key string) {
	if event := a.partials[key]; event != nil {
		a.held -= len(event.data)
		delete(a.partials, key)
	}
}

// dropStalest gives up on the event whose writer has been silent longest.
func (a *assembler) dropStalest() {
	stalest := ""
	for key, event := range a.partials {
		if stalest == "" || event.used < a.partials[stalest].used {
			stalest = key
		}
	}
	a.drop(stalest)
}
