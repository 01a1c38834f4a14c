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
		for _, live := range []int{1, 100, 1000} {
			crowd(l, live)
			fmt.Printf("\nHermes %s, among %d live (ms)\n", ui, live)
			here, there := hereAndThere(l, near, "new --name=api -C "+l.Home+" -- "+ui)
			thenKill := func(start func() float64) func() float64 {
				return func() float64 {
					defer l.Run("seance", "kill", "api")
					return start()
				}
			}
			thenKill(here)() // The first start also installs the plugin, and fills Hermes's caches.
			m := alternating(5, ownStart(l, ui), thenKill(here))
			show("new", "%.0f, Hermes alone %.0f, %+.1f%%  %s", m[1], m[0], 100*(m[1]/m[0]-1), target(m[1] <= 1.05*m[0], "5%"))
			show("new --host", "%.0f", thenKill(there)())
			resumingAll(l, near, ui)
		}
		l.EndProcesses()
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

func resumingAll(l, near *lab.Lab, ui string) {
	const count = 3
	var names []string
	for i := range count {
		names = append(names, fmt.Sprint("chat-", i))
		l.Run("seance", "new", "--name", names[i], "--", ui)
		l.Run("seance", "send", "--wait", names[i], "do say hello")
	}
	afterCrash := func(resume func() float64) float64 {
		l.Run("tmux", "kill-server")
		l.Until("the sessions to end", func() bool { return strings.Count(l.Run("seance", "resume", "--all", "--dry-run"), "\n") == count })
		return resume()
	}
	here, there := hereAndThere(l, near, "resume --all")
	show("resume --all --dry-run", "%.1f", alternating(5, timed(l, "seance", "resume", "--all", "--dry-run"))[0])
	show(fmt.Sprintf("resume --all, of %d", count), "%.0f, --host %.0f", afterCrash(here), afterCrash(there))
	l.Run(append([]string{"seance", "kill"}, names...)...)
}
