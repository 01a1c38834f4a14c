package pty

import (
	"bytes"
	"sync"
	"time"
)

const (
	// supportQuestion asks whether a terminal reads reports. One that does says it back.
	supportQuestion = reportOpener + "?"

	// For answerTime after a question, input that ends in the start of an answer waits up to
	// pieceTime for the rest. It may be the Escape key.
	answerTime = 3 * time.Second
	pieceTime  = 200 * time.Millisecond
	maxAnswer  = 128
)

// support gives each question one answer: ours, at once. Whether the terminal will answer too
// cannot be known in time, so its answer is taken out of the input.
type support struct {
	lock    sync.Mutex
	askedAt time.Time
	unsent  []byte
}

// answerSupport must not wait for the keys' turn: the program may read none until its output is taken.
func (r *Relay) answerSupport(question string) {
	r.support.lock.Lock()
	defer r.support.lock.Unlock()
	r.support.askedAt = time.Now()
	if len(r.support.unsent) == 0 {
		go func() {
			r.typing <- struct{}{}
			defer func() { <-r.typing }()
			r.sendAnswers()
		}()
	}
	if len(r.support.unsent) < chunkSize {
		r.support.unsent = append(r.support.unsent, question...)
	}
}

// sendAnswers is for whoever holds typing. It keeps them back during a paste or a key's sequence.
func (r *Relay) sendAnswers() {
	if r.closed || !r.keys.atRest() {
		return
	}
	r.support.lock.Lock()
	answers := r.support.unsent
	r.support.unsent = nil
	r.support.lock.Unlock()
	_ = writeAll(r.leader, answers, noCancel, time.Second) // A program that reads nothing wants none.
}

// withoutSecondAnswers takes the terminal's answers out of input, and reads on if one is cut short.
func (r *Relay) withoutSecondAnswers(input []byte, cancel int) []byte {
	r.support.lock.Lock()
	askedAt := r.support.askedAt
	r.support.lock.Unlock()
	if askedAt.IsZero() {
		return input
	}
	for {
		var cutShort bool
		input, cutShort = removeAnswers(input)
		if !cutShort || time.Since(askedAt) > answerTime || !await(r.outer.fd, false, cancel, pieceTime) {
			return input
		}
		more := make([]byte, maxAnswer)
		n, _ := read(r.outer.fd, more)
		if n <= 0 {
			return input
		}
		input = append(input, more[:n]...)
	}
}

// removeAnswers also reports whether what is left ends in the start of one.
func removeAnswers(input []byte) (left []byte, cutShort bool) {
	for {
		before, after, found := bytes.Cut(input, []byte(supportQuestion))
		if !found {
			tail := input[max(0, bytes.LastIndexByte(input, esc)):]
			return append(left, input...), len(tail) > 0 && bytes.HasPrefix([]byte(supportQuestion), tail)
		}
		end := bytes.IndexAny(after, "\a\x1b")
		switch {
		case end < 0 || end == len(after)-1 && after[end] == esc:
			return append(left, input...), len(after) < maxAnswer
		case bytes.HasPrefix(after[end:], []byte(terminator)):
			end += len(terminator)
		case after[end] == bell:
			end++
		}
		left, input = append(left, before...), after[end:]
	}
}
