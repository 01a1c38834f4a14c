// Command run is `make soak`.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"time"

	"seance/internal/lab"
	"seance/soak"
)

func main() {
	options := soak.Options{UIs: []string{lab.Classic, lab.TUI}, Progress: os.Stdout}
	flag.Uint64Var(&options.Seed, "seed", 1, "decides the moves")
	flag.DurationVar(&options.For, "for", time.Hour, "how long to drive each UI")
	flag.Func("ui", "drive only `cli` or tui", func(ui string) error {
		if "--"+ui != lab.Classic && "--"+ui != lab.TUI {
			return fmt.Errorf("it is cli or tui")
		}
		options.UIs = []string{"--" + ui}
		return nil
	})
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	report := soak.Run(ctx, options)
	stop()
	fmt.Printf("== seed %d\n%s", options.Seed, report)
	if len(report.Misses) > 0 || report.Observed == 0 {
		os.Exit(1)
	}
}
