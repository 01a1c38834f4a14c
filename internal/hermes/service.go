package hermes

import (
	"path/filepath"
	"slices"
	"strings"
)

// Service names the long-lived service that a process with this command line is, or is "". The
// shared daemon is a gateway. Only the program and its subcommand count, so no argument of another
// program can pass for one.
func Service(argv []string) string {
	program, args := programOf(argv)
	switch {
	case program == "gateway.run" || program == "hermes-gateway" || strings.HasSuffix(program, "gateway/run.py"):
		return "gateway"
	case program != "hermes" && program != mainModule && !strings.HasSuffix(program, "hermes_cli/main.py"):
		return ""
	}
	subcommand, action := leadingWords(args)
	switch {
	case subcommand == "gateway" && slices.Contains([]string{"", "run", "restart"}, action):
		return "gateway"
	case subcommand == "dashboard" || subcommand == "serve":
		return "dashboard"
	}
	return ""
}

// Retitled reports whether this is a Hermes that has wiped its command line, as it does where
// setproctitle is installed. It may then be any service.
func Retitled(argv []string) bool {
	return strings.TrimSpace(strings.Join(argv, " ")) == "hermes"
}

// IsHelper reports whether this is one of the TUI's own processes. Its slash worker is in a
// terminal session of its own, and can outlive the rest by seconds.
func IsHelper(argv []string) bool {
	program, _ := programOf(argv)
	return strings.HasPrefix(program, "tui_gateway.")
}

const mainModule = "hermes_cli.main"

// programOf looks through an interpreter, to the module or script that it runs and that one's
// arguments. A script keeps its folder only if it ends in .py.
func programOf(argv []string) (program string, args []string) {
	if len(argv) == 0 {
		return "", nil
	}
	name := strings.ToLower(filepath.Base(argv[0])) // A framework build on macOS is "Python".
	python := strings.HasPrefix(name, "python")
	if !python && name != "sh" && name != "bash" {
		return name, argv[1:]
	}
	for i := 1; i < len(argv); i++ {
		word, last := argv[i], i == len(argv)-1
		switch {
		case strings.HasSuffix(word, ".py"):
			return word, argv[i+1:]
		case !strings.HasPrefix(word, "-"):
			return filepath.Base(word), argv[i+1:]
		case !python || last:
			return "", nil
		case word == "-m":
			return argv[i+1], argv[i+2:]
		case word == "-c" && strings.Contains(argv[i+1], mainModule): // The installer's launcher.
			return mainModule, argv[i+2:]
		case word == "-c":
			return "", nil
		case word == "-X" || word == "-W":
			i++
		}
	}
	return "", nil
}

// leadingWords returns the subcommand and its action. Only a profile may be chosen before them.
func leadingWords(args []string) (subcommand, action string) {
	var words [2]string
	for i, found := 0, 0; i < len(args) && found < len(words); i++ {
		switch arg := args[i]; {
		case arg == "-p" || arg == "--profile":
			i++
		case strings.HasPrefix(arg, "--profile=") || arg == "--accept-hooks":
		case strings.HasPrefix(arg, "-"):
			return words[0], words[1]
		default:
			words[found] = arg
			found++
		}
	}
	return words[0], words[1]
}
