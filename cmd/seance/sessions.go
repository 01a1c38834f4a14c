package main

import (
	"errors"

	"github.com/spf13/cobra"

	"seance/internal/client"
	"seance/internal/text"
	"seance/internal/view"
)

// here is this machine, with its warnings on the verb's standard error.
func here(cmd *cobra.Command) client.Local {
	return client.Local{Warn: func(err error) { note(cmd, "seance: %v", err) }}
}

// optionalSession returns the argument, if there is one. A script whose variable came out empty
// did not mean the default.
func optionalSession(args []string) (string, error) {
	switch {
	case len(args) == 0:
		return "", nil
	case args[0] == "":
		return "", errors.New("the session's name is empty")
	}
	return args[0], nil
}

// completeSessions offers handles for as many arguments as are sessions.
func completeSessions(arguments int, history bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) >= arguments {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		entries := client.Glance(history)
		handles := view.HandlesOf(entries)
		uses := map[string]int{}
		for i := range entries {
			uses[handles.Of(&entries[i].Row)]++
		}
		var offers []cobra.Completion
		for _, entry := range entries {
			// A handle that is shared, as among ended sessions, or that a shell would act on, is offered as its id.
			word := handles.Of(&entry.Row)
			if uses[word] > 1 || text.ShellWord(word) != word {
				word = entry.ID
			}
			about := view.Joined(": ", entry.Name, view.State(&entry.Row).Text, entry.Title)
			offers = append(offers, cobra.CompletionWithDesc(word, text.Line(about)))
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}
