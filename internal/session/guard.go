package session

import (
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"seance/internal/trace"
)

// guarded keeps a panic in tracking from ending the process that Hermes depends on.
func (s *Session) guarded(work func()) func() {
	return func() {
		defer func() {
			if fault := recover(); fault != nil {
				s.panicked(fault)
			}
		}()
		work()
	}
}

// panicked journals a panic. It is called while that is being recovered from, in any goroutine.
func (s *Session) panicked(fault any) {
	trace.Printf(s.actor, "panic: %v\n%s", fault, debug.Stack())
	s.offer(delivery{fault: describePanic(fault)})
}

// describePanic says what went wrong and where. Only the runtime's own messages are sure to quote nothing.
func describePanic(fault any) string {
	what := fmt.Sprintf("%T", fault)
	if err, isError := fault.(error); isError && errors.As(err, new(runtime.Error)) {
		what = err.Error()
	}
	callers := make([]uintptr, 32)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	panicking := false
	for frame, more := frames.Next(); more; frame, more = frames.Next() {
		if panicking && !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s, in %s (%s:%d)", what, frame.Function, filepath.Base(frame.File), frame.Line)
		}
		panicking = panicking || frame.Function == "runtime.gopanic"
	}
	return what
}

// within waits for work, but no longer than the limit.
func (s *Session) within(limit time.Duration, work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		s.guarded(work)()
	}()
	select {
	case <-done:
	case <-time.After(limit):
	}
}
