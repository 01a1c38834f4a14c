package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"seance/internal/hermes"
	"seance/internal/install"
	"seance/internal/text"
)

const dryRunUsage = "show what would change, and change nothing"

func installCommand() *cobra.Command {
	var dryRun, keepPath, headroom bool
	verb := &cobra.Command{
		Use: "install", Short: "Put the wrapper first on PATH, and the plugins in every profile", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			in := newInstaller(cmd, dryRun)
			in.InstallLinks(!keepPath)
			linked := len(in.News)
			for _, p := range hermes.Profiles() {
				in.InstallPlugins(p, headroom)
			}
			var advice []string
			if len(in.News) > linked {
				advice = append(advice, "Restart any Hermes that is running, the gateway and the TUI included, so that it loads the plugins.")
			}
			if dir, _ := install.LinkDir(); keepPath {
				advice = append(advice, "End your shell's start-up file with this line:", install.PathLine(os.Getenv("SHELL"), dir))
			} else if linked > 0 {
				advice = append(advice, "Open a new terminal and run `hermes`; `seance ps` lists it.")
			}
			return summarise(cmd, in, advice)
		},
	}
	verb.Flags().BoolVar(&dryRun, "dry-run", false, dryRunUsage)
	verb.Flags().BoolVar(&keepPath, "no-modify-path", false, "print the PATH line instead of adding it")
	verb.Flags().BoolVar(&headroom, "headroom", false, "also give Hermes the headroom_retrieve tool")
	return verb
}

func newInstaller(cmd *cobra.Command, dryRun bool) *install.Installer {
	if dryRun {
		return &install.Installer{Preview: cmd.OutOrStdout()}
	}
	return &install.Installer{}
}

func summarise(cmd *cobra.Command, in *install.Installer, advice []string) error {
	var lines []string
	switch {
	case len(in.News) == 0 && len(in.Faults) == 0:
		lines = append([]string{"Nothing to change."}, advice...)
	case in.Preview != nil:
		lines = []string{"This was a dry run; nothing was changed."}
	default:
		for i, news := range in.News {
			in.News[i] = strings.ToUpper(news[:1]) + news[1:]
		}
		lines = append(in.News, advice...)
	}
	fmt.Fprint(cmd.OutOrStdout(), text.Block(strings.Join(append(lines, ""), "\n")))
	return errors.Join(in.Faults...)
}
