package main

import (
	"fmt"
	"path/filepath"
	"strings"

	"seance/internal/lab"
)

func launching(t lab.T) {
	for _, ui := range []string{lab.Classic, lab.TUI} {
		l := lab.New(t)
		near := neighbour(l)
		here, there := hereAndThere(l, near, "new --name=api -C "+l.Home+" -- "+ui)
		here, there = thenKill(l, here), thenKill(l, there)
		here() // The first start also installs the plugin, and fills Hermes's caches.
		fmt.Printf("\nHermes %s (ms)\n", ui)
		m := alternating(5, ownStart(l, ui), here)
		show("new", "%.0f, Hermes alone %.0f, %+.1f%%  %s", m[1], m[0], 100*(m[1]/m[0]-1), target(m[1] <= 1.05*m[0], "5%"))
		if ui == lab.Classic { // The UI makes no difference to what a crowd or SSH adds.
			for _, live := range []int{1, 100, 1000} {
				crowd(l, live)
				show(fmt.Sprintf("new, among %d live, once", live), "%.0f, --host %.0f", here(), there())
				if live != 100 {
					resumingAll(l, near, live)
				}
			}
		}
		l.EndProcesses()
	}
}

func thenKill(l *lab.Lab, start func() float64) func() float64 {
	return func() float64 {
		defer l.Run("seance", "kill", "api")
		return start()
	}
}

// ownStart times Hermes with neither wrapper nor tmux, up to its prompt.
func ownStart(l *lab.Lab, ui string) func() float64 {
	return func() float64 {
		var terminal *lab.Terminal
		took := millis(func() {
			terminal = l.Start(filepath.Join(l.HermesBin, "hermes"), ui)
			terminal.AwaitPrompt()
		})
		terminal.HangUp()
		terminal.Wait()
		return took
	}
}

func resumingAll(l, near *lab.Lab, live int) {
	const count = 3
	var names []string
	for i := range count {
		names = append(names, fmt.Sprint("chat-", i))
		l.Run("seance", "new", "--name", names[i], "--", lab.Classic)
		l.Run("seance", "send", "--wait", names[i], "do say hello")
	}
	afterCrash := func(resume func() float64) float64 {
		l.Run("tmux", "kill-server")
		l.Until("the sessions to end", func() bool { return strings.Count(l.Run("seance", "resume", "--all", "--dry-run"), "\n") == count })
		return resume()
	}
	here, there := hereAndThere(l, near, "resume --all")
	show(fmt.Sprintf("resume --all of %d, among %d live, once", count, live), "%.0f, --host %.0f", afterCrash(here), afterCrash(there))
	l.Run(append([]string{"seance", "kill"}, names...)...)
}
