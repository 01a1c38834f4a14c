package hermes

import (
	"slices"
	"strings"

	"seance/internal/mask"
)

// The options that shape a whole conversation. Left out are those that waive a question (--yolo,
// --accept-hooks), belong to one prompt, or name the folder, profile, UI or conversation.
var (
	repeatedValues = []string{"--model", "--provider", "--reasoning", "--toolsets", "--skills", "--max-turns", "--run-budget", "--source"}
	repeatedFlags  = []string{
		"--checkpoints", "--pass-session-id", "--ignore-user-config", "--ignore-rules", "--safe-mode", "--no-restore-cwd",
		"--verbose", "--dev", WorktreeOption,
	}
)

// longestValue is far above any list of toolsets or skills.
const longestValue = 4096

// Repeatable returns the options among a launch's arguments that its conversation should be
// reopened with, each as one word that `hermes chat` takes. They hold no prompt and no secret.
func Repeatable(args []string) []string {
	var kept []string
	for len(args) > 0 && args[0] != "--" {
		name, value, joined := splitOption(args[0])
		name, args = spelledOut(name), args[1:]
		takesValue := slices.Contains(repeatedValues, name) || slices.Contains(valueOptions, name)
		if takesValue && !joined && len(args) > 0 && !isOption(args[0]) {
			value, args = args[0], args[1:]
		}
		switch {
		case slices.Contains(repeatedFlags, name) && !joined:
			kept = append(kept, name)
		case slices.Contains(repeatedValues, name) && value != "" && holdsNoSecret(value):
			kept = append(kept, name+"="+value)
		}
	}
	return kept
}

// spelledOut returns an option's long name. Hermes takes any start of one that fits no other.
func spelledOut(name string) string {
	short := map[string]string{"-m": "--model", "-t": "--toolsets", "-s": "--skills", "-v": "--verbose", "-w": WorktreeOption}
	if long, found := short[name]; found {
		return long
	}
	known := slices.Concat(repeatedValues, repeatedFlags, valueOptions, plainOptions, []string{"--resume", "--continue"})
	fitting := slices.DeleteFunc(known, func(option string) bool { return !strings.HasPrefix(option, name) })
	slices.Sort(fitting)
	fitting = slices.Compact(fitting)
	if strings.HasPrefix(name, "--") && len(fitting) == 1 {
		return fitting[0]
	}
	return name
}

func holdsNoSecret(value string) bool { return mask.Prose(value, longestValue) == value }

// ChatArguments returns the arguments that open a conversation, or a new one for "". The profile
// and the UI are spelled out, since the user's defaults may have changed since.
func ChatArguments(profile Profile, surface, conversation string, options []string) []string {
	args := append(profile.choice(), "chat")
	if surface == SurfaceClassic || surface == SurfaceTUI {
		args = append(args, "--"+surface)
	}
	if conversation != "" {
		args = append(args, "--resume", conversation)
	}
	options = Repeatable(options)
	// The daemon keeps a conversation's options itself, and refuses any that differ from those.
	if isDaemons(conversation) {
		options = slices.DeleteFunc(options, func(option string) bool { return option != "--dev" })
	}
	return append(args, options...)
}
