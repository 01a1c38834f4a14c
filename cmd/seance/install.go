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
	var wrap []string
	verb := &cobra.Command{
		Use: "install", Short: "Put the wrapper first on PATH, and the plugins in every profile", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			for _, name := range wrap {
				if err := install.CheckWrappable(name); err != nil {
					return err
				}
			}
			in, err := newInstaller(cmd, dryRun)
			if err != nil {
				return err
			}
			in.InstallLinks(wrap)
			if !keepPath {
				in.InstallPathLines()
			}
			linked := len(in.News) > 0
			in.InstallAliases()
			beforePlugins := len(in.News)
			for _, p := range hermes.Profiles() {
				in.InstallPlugins(p, headroom)
			}
			var advice []string
			if len(in.News) > beforePlugins {
				advice = append(advice, "Restart any Hermes that is running, the gateway and the TUI included, so that it loads the plugins.")
			}
			if dir, _ := install.LinkDir(); keepPath {
				advice = append(advice, "End your shell's start-up file with this line:", install.PathLine(os.Getenv("SHELL"), dir))
			} else if linked {
				advice = append(advice, "Open a new terminal and run `"+append(wrap, "hermes")[0]+"`; `seance ps` lists it.")
			}
			return summarise(cmd, in, advice)
		},
	}
	verb.Flags().BoolVar(&dryRun, "dry-run", false, dryRunUsage)
	verb.Flags().BoolVar(&keepPath, "no-modify-path", false, "print the PATH line instead of adding it")
	verb.Flags().BoolVar(&headroom, "headroom", false, "also give Hermes the headroom_retrieve tool")
	verb.Flags().StringArrayVar(&wrap, "wrap", nil, "also stand in for the program of this `name` on PATH; may be repeated")
	return verb
}

func newInstaller(cmd *cobra.Command, dryRun bool) (*install.Installer, error) {
	if err := install.ForeignHome(hermes.Profiles()...); err != nil {
		return nil, fmt.Errorf("changed nothing: %w; run this as that user, without sudo", err)
	}
	if dryRun {
		return &install.Installer{Preview: cmd.OutOrStdout()}, nil
	}
	return &install.Installer{}, nil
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
