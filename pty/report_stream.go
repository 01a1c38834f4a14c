package pty

import (
	"sync"
	"time"
)

const (
	reportOpener = "\x1b]7501;"
	terminator   = "\x1b\\"

	// queuedReports and reportPatience bound what a listener that has stopped can cost the program.
	queuedReports  = 256
	reportPatience = time.Second
)

// reportReader finds reports in a program's output, however that is split. It sees every byte,
// since a report is never repeated.
type reportReader struct {
	changed func(Report)
	asked   func(question string)

	opened  int // How much of reportOpener came last.
	body    []byte
	records records
	top     Report
}

func (r *reportReader) read(output []byte) {
	for len(output) > 0 {
		if r.opened == 0 {
			output = output[nextRareEscape(output):]
		}
		if len(output) > 0 {
			r.step(output[0])
			output = output[1:]
		}
	}
}

func (r *reportReader) step(b byte) {
	inBody := r.opened == len(reportOpener)
	switch {
	case b == esc:
		if inBody {
			r.end(terminator)
		}
		r.opened = 1
	case inBody && b == bell:
		r.end("\a")
		r.opened = 0
	case inBody && b != cancelByte && b != substituteByte:
		if b >= ' ' && len(r.body) < maxReport { // A terminal skips control characters here.
			r.body = append(r.body, b)
		}
	case r.opened == 1 && b == 'c': // A full reset.
		r.opened = 0
		r.note("", Report{State: cleared})
	case !inBody && b == reportOpener[r.opened]:
		r.opened++
		r.body = r.body[:0]
	default:
		r.opened = 0
	}
}

func (r *reportReader) end(ending string) {
	if string(r.body) == "?" {
		r.asked(supportQuestion + ending)
	} else if len(reportOpener)+len(r.body)+len(ending) <= maxReport {
		if id, report, valid := parseReport(string(r.body)); valid {
			r.note(id, report)
		}
	}
}

func (r *reportReader) note(id string, report Report) {
	r.records.apply(id, report)
	if top := r.records.mostUrgent(); top != r.top {
		r.top = top
		r.changed(top)
	}
}

// reportQueue takes reports to a listener that may be slow. A flood waits for it, as it would for a
// slow terminal. Only once it has stopped altogether do the oldest give way to the newest.
type reportQueue struct {
	deliver  func(Report)
	patience time.Duration

	start   sync.Once
	waiting chan func()
	stuck   bool
}

func (q *reportQueue) add(report Report) {
	q.start.Do(func() {
		q.waiting = make(chan func(), queuedReports)
		go func() {
			for work := range q.waiting {
				work()
			}
		}()
	})
	q.push(func() { q.deliver(report) })
}

func (q *reportQueue) push(work func()) {
	select {
	case q.waiting <- work:
		q.stuck = false
		return
	default:
	}
	if !q.stuck {
		select {
		case q.waiting <- work:
			return
		case <-time.After(q.patience):
			q.stuck = true
		}
	}
	select {
	case <-q.waiting:
	default:
	}
	q.waiting <- work
}

// flush waits until the listener has had every report, unless it has stopped.
func (q *reportQueue) flush() {
	if q.waiting == nil || q.stuck {
		return
	}
	reached := make(chan struct{})
	q.push(func() { close(reached) })
	select {
	case <-reached:
	case <-time.After(q.patience):
		q.stuck = true
	}
}
