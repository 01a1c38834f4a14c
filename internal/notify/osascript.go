package notify

import (
	"context"
	"os/exec"

	"seance/internal/remote"
)

// osascript is macOS's desktop. AppleScript can neither withdraw a notification nor hear of a click.
func osascript() desktop {
	return desktop{
		show: showByScript, check: checkOsascript,
		permission: "Script Editor may show them: see System Settings > Notifications > Script Editor",
	}
}

func checkOsascript() error {
	if remote.IsLogin() {
		return errNoDesktop
	}
	_, err := exec.LookPath("osascript")
	return err
}

func showByScript(ctx context.Context, said message, _ func(*button)) error {
	if err := checkOsascript(); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, notifierTime)
	defer cancel()
	// The text travels as arguments, and is never part of the script.
	return exec.CommandContext(ctx, "osascript",
		"-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run",
		"--", said.title, said.body).Run()
}
