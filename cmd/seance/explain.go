package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"seance/internal/store"
	"seance/internal/text"
	"seance/internal/view"
	"seance/status"
)

func explainCommand() *cobra.Command {
	var details bool
	var last int
	verb := &cobra.Command{
		Use: "explain SESSION", Short: "Show the recent signals, and what each did to the state",
		Long: "Show the recent signals, and what each did to the state. It is safe to attach to a bug report:\n" +
			"without --details it has no prompts, commands, replies, names or paths.",
		Args: cobra.ExactArgs(1), ValidArgsFunction: completeSessions(1, true),
		RunE: func(cmd *cobra.Command, args []string) error {
			_, session, err := here(cmd).Find(args[0])
			if err != nil {
				return err
			}
			records, err := session.Records(max(last, 1) + 1)
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), text.Line(fmt.Sprintf("Session %s, surface %q, seance %s. Now: %s.", session.ID, session.Surface, version, describe(session.Row, details))))
			// At no width, since the end of a line may be the reason that a bug report needs.
			lines := explanation(records, max(last, 1), details).Render(0, wantsColour(cmd.OutOrStdout()))
			_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(lines, "\n"))
			return err
		},
	}
	verb.Flags().BoolVar(&details, "details", false, "include each row's detail, which may quote a command or question")
	verb.Flags().IntVarP(&last, "last", "n", 50, "how many signals to show")
	return remotable(verb)
}

func explanation(records []store.Record, shown int, details bool) view.Table {
	table := view.Table{Columns: []view.Column{{Title: "TIME"}, {Title: "SOURCE"}, {Title: "SIGNAL"}, {Title: "EFFECT"}}}
	for i := max(0, len(records)-shown); i < len(records); i++ {
		record := records[i]
		effect := view.Cell{Text: describe(record.Row, details)}
		if i > 0 && describe(records[i-1].Row, details) == effect.Text {
			effect = view.Cell{Text: "still " + record.Row.State.Label(), Style: view.Faint}
		} else if i > 0 {
			effect.Text = records[i-1].Row.State.Label() + " → " + effect.Text
		}
		if record.Note != "" {
			effect = view.Cell{Text: effect.Text + " (" + record.Note + ")"}
		}
		table.Lines = append(table.Lines, []view.Cell{
			{Text: record.At.Local().Format("15:04:05.000")}, {Text: string(record.Source)}, {Text: record.Signal}, effect,
		})
	}
	return table
}

func describe(row status.Row, details bool) string {
	words := []string{row.State.Label()}
	if !row.Confirmed {
		words = append(words, "unconfirmed")
	}
	if row.Outcome != "" {
		words = append(words, string(row.Outcome))
	}
	if row.ExitCode != nil {
		words = append(words, fmt.Sprint("exit ", *row.ExitCode))
	}
	if !details {
		row = row.Unquoted()
	}
	if row.Detail != "" {
		words = append(words, row.Detail)
	}
	return strings.Join(words, ", ")
}
