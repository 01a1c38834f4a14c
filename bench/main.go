// Command bench measures seance beside a bare terminal, script and tmux, in one run.
// Arguments name the sections to run. docs/performance.md describes the method.
package main

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"seance/internal/lab"
)

func main() {
	fmt.Printf("Medians, on %d cores (%s/%s).\n", runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	for _, section := range []struct {
		name string
		run  func(lab.T)
	}{{"relay", relay}, {"footprint", footprint}, {"hooks", hooksSection}, {"verbs", verbs}, {"hermes", realHermes}, {"launch", launching}, {"setup", setUp}} {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], section.name) {
			fmt.Printf("\n## %s\n", section.name)
			lab.Main(section.run)
		}
	}
}

func show(measure, format string, args ...any) {
	fmt.Printf("%-46s %s\n", measure, fmt.Sprintf(format, args...))
}

func target(met bool, wording string) string {
	if met {
		return "[met: " + wording + "]"
	}
	return "[MISSED: " + wording + "]"
}

func median(samples []float64) float64 {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

// alternating takes turns among the contestants, so that the machine's moods hit all alike.
func alternating(rounds int, contestants ...func() float64) []float64 {
	samples := make([][]float64, len(contestants))
	for range rounds {
		for i, measure := range contestants {
			samples[i] = append(samples[i], measure())
		}
	}
	medians := make([]float64, len(samples))
	for i := range samples {
		medians[i] = median(samples[i])
	}
	return medians
}

func millis(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1e3
}

// timed measures a command from its start to its end, with its output thrown away.
func timed(l *lab.Lab, argv ...string) func() float64 {
	return func() float64 {
		command := l.Command(argv...)
		return millis(func() {
			if err := command.Run(); err != nil {
				l.T.Fatalf("%q: %v", argv, err)
			}
		})
	}
}
