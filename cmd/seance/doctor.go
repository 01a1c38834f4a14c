package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"seance/internal/control"
	"seance/internal/doctor"
	"seance/internal/hermes"
	"seance/internal/text"
	"seance/internal/view"
)

func doctorCommand() *cobra.Command {
	var asJSON bool
	verb := &cobra.Command{
		Use: "doctor", Short: "Check the installation, and say how to mend each fault", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			findings := doctor.Examine(cmd.Context())
			if asJSON {
				err = printJSON(cmd.OutOrStdout(), findings)
			} else {
				printFindings(cmd, findings)
			}
			if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Status == doctor.Fault }) {
				return control.Fail(control.ExitError, "")
			}
			return err
		},
	}
	verb.Flags().BoolVar(&asJSON, "json", false, "print an array of findings")
	return verb
}

func printFindings(cmd *cobra.Command, findings []doctor.Finding) {
	out := cmd.OutOrStdout()
	styles := map[doctor.Verdict]view.Style{doctor.OK: view.Green, doctor.Warning: view.Orange, doctor.Fault: view.Red}
	for _, finding := range findings {
		if finding.Profile != "" && finding.Profile != hermes.DefaultProfile {
			finding.Message = "profile " + finding.Profile + ": " + finding.Message
		}
		fmt.Fprintln(out, styles[finding.Status].Paint(fmt.Sprintf("%-7s", finding.Status), wantsColour(out)), text.Line(finding.Message))
		if finding.Fix != "" {
			fmt.Fprintln(out, "        fix:", text.Line(finding.Fix))
		}
	}
}
