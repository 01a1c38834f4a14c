// Package doctor checks an installation, and names the command that mends each fault.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"seance/internal/config"
	"seance/internal/hermes"
	"seance/internal/install"
	"seance/internal/notify"
	"seance/internal/store"
	"seance/internal/text"
)

// Verdict is how a check came out.
type Verdict string

// The verdicts. Only a fault makes `seance doctor` exit 1.
const (
	OK      Verdict = "ok"
	Warning Verdict = "warning"
	Fault   Verdict = "fault"
)

// Finding is the result of one check.
type Finding struct {
	Check   string  `json:"check"`
	Profile string  `json:"profile,omitempty"`
	Status  Verdict `json:"status"`
	Message string  `json:"message"`
	Fix     string  `json:"fix,omitempty"`
}

type report struct {
	findings []Finding
	profile  string
}

func (r *report) add(check string, verdict Verdict, fix, format string, args ...any) {
	r.findings = append(r.findings, Finding{check, r.profile, verdict, fmt.Sprintf(format, args...), fix})
}

// Examine runs every check.
func Examine(ctx context.Context) []Finding {
	var r report
	// Several checks write, and so does the Hermes that they start.
	if err := install.ForeignHome(hermes.Profiles()...); err != nil {
		r.add("home", Fault, "seance doctor", "%v, so Hermes runs bare here and nothing was checked; run this as that user, without sudo", err)
		return r.findings
	}
	program := r.checkHermes(ctx)
	r.checkWrapped()
	r.checkAliases()
	settings := r.checkSettings()
	r.checkStore()
	throughHeadroom := false
	for _, p := range hermes.Profiles() {
		r.profile = p.Name
		throughHeadroom = r.checkProfile(ctx, p, program, settings) || throughHeadroom
	}
	r.profile = ""
	r.checkProxy(ctx, settings, throughHeadroom)
	r.checkCommand("jump", settings.JumpCommand, "`seance jump` runs")
	r.checkCommand("notify", settings.NotifyCommand, "notifications also go to")
	r.checkNotifications(settings)
	return r.findings
}

func editCommand(path string) string { return "${EDITOR:-vi} " + text.ShellWord(path) }

func (r *report) checkSettings() config.Settings {
	settings, err := config.Load()
	typos := config.Typos()
	switch mend := editCommand(config.Path()); {
	case err != nil:
		r.add("settings", Fault, mend, "%v", err)
	case len(typos) > 0:
		r.add("settings", Fault, mend, "%s", strings.Join(typos, "; "))
	case !settings.HermesHooks:
		r.add("settings", Warning, mend, "tracking is off, by hermes-hooks or SEANCE_HERMES_HOOKS_DISABLED")
	default:
		r.add("settings", OK, "", "the settings are valid")
	}
	return settings
}

func (r *report) checkStore() {
	sessions, err := store.Open()
	if err == nil {
		trial := sessions.NewJournal()
		err = trial.Publish()
		trial.Close()
	}
	if err != nil {
		r.add("state", Fault, "export XDG_STATE_HOME=A_WRITABLE_FOLDER", "%v", err)
	} else {
		r.add("state", OK, "", "%s is writable", sessions.Root())
		r.checkStateIsFound(sessions.Root())
	}
}

// checkStateIsFound looks for the sessions as a command would that no interactive shell started.
func (r *report) checkStateIsFound(root string) {
	home, err := os.UserHomeDir()
	if err != nil {
		return
	}
	usual := filepath.Join(home, ".local", "state", "seance")
	found, _ := filepath.EvalSymlinks(usual)
	if actual, _ := filepath.EvalSymlinks(root); found == actual {
		return
	}
	makeRoom := "mkdir -p " + text.ShellWord(filepath.Dir(usual))
	if _, err := os.Lstat(usual); err == nil {
		makeRoom = "mv " + text.ShellWord(usual) + " " + text.ShellWord(usual+".old")
	}
	r.add("state-variable", Warning, makeRoom+" && ln -s "+text.ShellWord(root)+" "+text.ShellWord(usual),
		"XDG_STATE_HOME is set here; if only interactive shells set it, cron and `seance ps --host` look in %s and report no sessions", usual)
}

func (r *report) checkCommand(table string, command []string, use string) {
	if len(command) == 0 {
		return
	}
	if path, err := exec.LookPath(command[0]); err != nil {
		r.add(table+"-command", Fault, editCommand(config.Path()), "cannot run [%s] command: %v", table, err)
	} else {
		r.add(table+"-command", OK, "", "%s %s", use, path)
	}
}

func (r *report) checkNotifications(settings config.Settings) {
	if !settings.DesktopNotifications {
		r.add("notifications", OK, "", "desktop and terminal notifications are off")
	} else {
		r.add("notifications", OK, "", "%s", notify.Destination())
	}
}
