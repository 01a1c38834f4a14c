package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

const manualEnd = `.SH EXIT STATUS
0 done, 1 error or refusal, 2 usage, 3 the session needs input, 4 the turn failed or was interrupted,
5 the session ended, 124 timed out.
.SH ENVIRONMENT
.TP
.B SEANCE_NAME
Names the session, instead of its folder.
.TP
.B SEANCE_HERMES_HOOKS_DISABLED=1
Runs Hermes bare.
.TP
.B SEANCE_CONFIG
Names the settings file.
.TP
.B SEANCE_DEBUG
Names a file for a trace of the wrapper, the monitor and the plugin.
.SH FILES
.TP
.I ~/.config/seance/config.toml
Settings.
.TP
.I ~/.local/state/seance
Sessions, live and ended.
`

// manCommand writes the manual page from the verbs' own help, for packaging.
func manCommand() *cobra.Command {
	return &cobra.Command{
		Use: "man", Hidden: true, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			roff := strings.NewReplacer(`\`, `\e`, "-", `\-`, "é", `\[u00E9]`, "\n\n", "\n.IP\n").Replace
			root := cmd.Root()
			var page strings.Builder
			fmt.Fprintf(&page, ".TH SEANCE 1 \"\" \"seance %s\"\n.SH NAME\nseance \\- %s\n.SH DESCRIPTION\n%s\n.SH COMMANDS\n",
				version, root.Short, strings.ReplaceAll(root.Long, "\n\n", "\n.PP\n"))
			for _, verb := range root.Commands() {
				if verb.Hidden {
					continue
				}
				fmt.Fprintf(&page, ".TP\n.B seance %s\n%s\n.RS\n", roff(verb.Use), roff(cmp.Or(verb.Long, verb.Short)))
				verb.Flags().VisitAll(func(flag *pflag.Flag) {
					value, usage := pflag.UnquoteUsage(flag)
					fmt.Fprintf(&page, ".TP\n\\fB%s\\fP %s\n%s\n", roff("--"+flag.Name), strings.ToUpper(value), roff(usage))
				})
				page.WriteString(".RE\n")
			}
			return printLines(cmd.OutOrStdout(), page.String()+manualEnd)
		},
	}
}
