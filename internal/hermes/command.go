package hermes

import (
	"slices"
	"strings"
)

// Command is what a command line asks of Hermes.
type Command struct {
	// Converses is false only for what is known to hold no conversation.
	Converses bool
	// OneShot is true if it prints an answer and exits, with no UI. `chat -q` alone does not count:
	// in newer versions it opens a UI.
	OneShot bool
	// NoChat is true for what is known never to take a typed prompt: a chore, a one-shot or a server.
	NoChat bool
	// UI is a surface, or "" if the environment and the config decide.
	UI string
	// Resume is what --resume names: a conversation's id, its title, or "latest".
	Resume string
	// Continues is true with --continue, for which Hermes finds the conversation.
	Continues bool
}

// chores are the subcommands that hold no conversation, save for the actions in conversingActions.
var chores = []string{
	"approvals", "auth", "backup", "browser", "bundles", "checkpoints", "claw", "clipboard", "codex-runtime",
	"completion", "computer-use", "config", "connectors", "console", "cron", "curator", "debug", "doctor", "dump",
	"egress", "fallback", "gateway", "help", "hooks", "import", "import-agent", "insights", "journey", "kanban",
	"learning", "login", "logout", "logs", "lsp", "mcp", "memory", "memory-graph", "migrate", "moa", "model",
	"monitoring", "pairing", "pause", "peer", "pets", "plugins", "pm", "portal", "postinstall", "profile", "project",
	"prompt-size", "proxy", "resume", "secrets", "security", "send", "sessions", "setup", "skills", "skin", "slack",
	"status", "tools", "uninstall", "update", "usage", "vault", "verify", "version", "webhook", "whatsapp",
	"whatsapp-cloud", "worktree",
}

// conversingActions run turns or, as `sessions browse` does, become a chat without coming back to PATH.
var conversingActions = []string{"gateway ", "gateway run", "cron run", "cron tick", "curator run", "sessions browse"}

// hosts are the subcommands that hold conversations.
var hosts = []string{"chat", "acp", "dashboard", "serve", "webapp", "desktop", "gui"}

// The options of `hermes` and `hermes chat`, by whether they take a value.
var (
	valueOptions = []string{
		"-p", "--profile", "-m", "--model", "--provider", "--reasoning", "-t", "--toolsets", "-s", "--skills",
		"--usage-file", "--in", "-z", "--oneshot", "-q", "--query", "--query-file", "--image", "--format",
		"--max-turns", "--source", "--run-budget", "--base-url", "--api-key",
	}
	plainOptions = []string{
		"-w", "--worktree", "--no-restore-cwd", "--accept-hooks", "--yolo", "--pass-session-id", "--ignore-user-config",
		"--ignore-rules", "--safe-mode", "--dev", "--cli", "--tui", "-v", "--verbose", "-Q", "--quiet", "--checkpoints",
		"--create-if-missing", "-h", "--help", "-V", "--version",
	}
)

// ParseCommand reads Hermes's arguments. Whatever it does not understand may hold a conversation.
func ParseCommand(args []string) Command {
	line := commandLine{options: map[string]string{}}
	line.read(args)
	command := Command{
		Converses: line.converses(),
		OneShot:   line.oneShot(),
		Resume:    line.options["--resume"],
		Continues: line.has("--continue"),
	}
	command.NoChat = !command.Converses || command.OneShot || line.serves()
	if line.has("--cli") {
		command.UI = SurfaceClassic
	} else if line.has("--tui") {
		command.UI = SurfaceTUI
	}
	return command
}

// commandLine is the arguments, sorted as Hermes's parser sorts them.
type commandLine struct {
	options    map[string]string
	subcommand string
	rest       []string // The arguments of any subcommand but chat.
	doubtful   bool     // An option that we do not know came first, and may have taken the subcommand as its value.
}

func (c *commandLine) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, found := c.options[name]
		return found
	})
}

func (c *commandLine) read(args []string) {
	for len(args) > 0 && args[0] != "--" {
		name, value, joined := splitOption(args[0])
		args = args[1:]
		switch {
		case name == "chat":
			c.subcommand = name
			continue
		case !isOption(name) && c.subcommand == "":
			c.subcommand, c.rest = name, args
			return
		case joined:
		case name == "--resume" || name == "--continue":
			value, args = cutTitle(args)
		case name == "--oneshot" && c.subcommand == "chat": // There it takes no value.
		case slices.Contains(valueOptions, name) && len(args) > 0:
			value, args = args[0], args[1:]
		case !slices.Contains(plainOptions, name) && c.subcommand == "":
			c.doubtful = true
		}
		c.options[name] = value
	}
}

func isOption(arg string) bool { return strings.HasPrefix(arg, "-") }

// splitOption takes apart --name=value and -nvalue.
func splitOption(arg string) (name, value string, joined bool) {
	name = arg
	if strings.HasPrefix(arg, "--") {
		name, value, joined = strings.Cut(arg, "=")
	} else if isOption(arg) && len(arg) > 2 && !slices.Contains(plainOptions, arg[:2]) {
		name, value, joined = arg[:2], strings.TrimPrefix(arg[2:], "="), true
	}
	switch name {
	case "-r":
		name = "--resume"
	case "-c":
		name = "--continue"
	}
	return name, value, joined
}

// cutTitle joins the words of a title, which Hermes lets go unquoted. A chore's name ends it only
// in some cases, so here it never does.
func cutTitle(args []string) (title string, rest []string) {
	end := slices.IndexFunc(args, func(arg string) bool { return isOption(arg) || arg == "chat" })
	if end < 0 {
		end = len(args)
	}
	return strings.Join(args[:end], " "), args[end:]
}

func (c *commandLine) converses() bool {
	isChore := slices.Contains(chores, c.subcommand)
	isKnown := isChore || c.subcommand == "" || slices.Contains(hosts, c.subcommand)
	switch {
	case c.doubtful || !isKnown:
		return true
	case c.has("-h", "--help", "-V", "--version"), slices.Contains(c.rest, "-h"), slices.Contains(c.rest, "--help"):
		return false
	case !isChore || c.has("-z", "--oneshot"):
		return true
	}
	return slices.Contains(conversingActions, c.subcommand+" "+c.action())
}

// serves reports whether the subcommand's conversations, if it has any, are not on this terminal.
func (c *commandLine) serves() bool {
	if c.doubtful || c.subcommand == "chat" || c.subcommand == "sessions" {
		return false
	}
	return slices.Contains(hosts, c.subcommand) || slices.Contains(chores, c.subcommand)
}

// action returns the word that follows the subcommand, or "".
func (c *commandLine) action() string {
	for i, arg := range c.rest {
		if !isOption(arg) && (i == 0 || !slices.Contains(valueOptions, c.rest[i-1])) {
			return arg
		}
	}
	return ""
}

func (c *commandLine) oneShot() bool {
	if c.subcommand != "chat" {
		return c.has("-z", "--oneshot")
	}
	exits := c.has("-Q", "--quiet", "--oneshot") || c.options["--format"] == "stream-json"
	return c.has("-z") || exits && c.has("-q", "--query", "--query-file", "--image")
}
