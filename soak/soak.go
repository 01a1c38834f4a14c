// Package soak drives real Hermes at random, by keys and by verbs, and holds what seance says and
// does against an oracle inside Hermes.
package soak

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"seance/internal/lab"
)

// life is how long one Hermes is driven. The next gets a new home, so that start-up is tried too
// and no journal outgrows its limit.
const life = 5 * time.Minute

// Options says what to run.
type Options struct {
	Seed uint64
	For  time.Duration
	UIs  []string
	// Progress gets each Hermes's report as it comes.
	Progress io.Writer
	// Meddle, if set, is called for each Hermes in place of the random moves. It is for showing that
	// a fault does not go unnoticed.
	Meddle func(*Driver)
}

// Run drives each UI, all at once, until the time is up or the context ends.
func Run(ctx context.Context, options Options) Report {
	var whole Report
	var lock sync.Mutex
	var running sync.WaitGroup
	for _, ui := range options.UIs {
		running.Add(1)
		go func() {
			defer running.Done()
			for count, left := uint64(0), options.For; left > 0 && ctx.Err() == nil; count++ {
				// The same seed makes the same choices for a UI whether or not the other one runs.
				random := rand.New(rand.NewPCG(options.Seed, count<<8|uint64(ui[2])))
				report := driveOne(ctx, ui, random, min(left, life), options.Meddle)
				left -= report.Driven
				lock.Lock()
				fmt.Fprintf(options.Progress, "== seed %d, %s, Hermes %d\n%s", options.Seed, ui, count+1, report.Evidence())
				whole.add(report)
				lock.Unlock()
				if report.Driven == 0 || options.Meddle != nil {
					return
				}
			}
		}()
	}
	running.Wait()
	return whole
}

func driveOne(ctx context.Context, ui string, random *rand.Rand, length time.Duration, meddle func(*Driver)) Report {
	var report Report
	t := &trial{}
	t.run(func() {
		d := start(lab.New(t), ui, random)
		began := time.Now()
		t.run(func() {
			if meddle != nil {
				meddle(d)
			} else {
				d.play(ctx, began.Add(length))
			}
			d.finish()
		})
		report = judge(d.history())
		report.Driven = time.Since(began)
	})
	t.run(t.cleanUp)
	report.Misses = append(report.Misses, t.misses...)
	return report
}

// trial stands in for testing.T, so that each Hermes has a lab of its own, and one that fails is
// a miss and not the end.
type trial struct {
	lock     sync.Mutex
	cleanups []func()
	misses   []Miss
}

// run returns when work does, or calls Fatalf.
func (t *trial) run(work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	<-done
}

func (t *trial) cleanUp() {
	for _, cleanup := range slices.Backward(t.cleanups) {
		cleanup()
	}
}

func (*trial) Helper()             {}
func (*trial) Logf(string, ...any) {}
func (*trial) Failed() bool        { return false }

func (t *trial) Cleanup(cleanup func()) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.cleanups = append(t.cleanups, cleanup)
}

func (t *trial) Fatalf(format string, args ...any) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.misses = append(t.misses, Miss{Kind: Stuck, What: fmt.Sprintf(format, args...)})
	runtime.Goexit()
}
