// Package doctor checks an installation, and names the command that mends each fault.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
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
	program := r.checkPath()
	settings := r.checkSettings()
	r.checkStore()
	throughHeadroom := false
	for _, p := range hermes.Profiles() {
		r.profile = p.Name
		throughHeadroom = r.checkProfile(ctx, p, program, settings) || throughHeadroom
	}
	r.profile = ""
	r.checkProxy(ctx, settings, throughHeadroom)
	r.checkNotifications(settings)
	return r.findings
}

// checkPath returns the real Hermes, or "".
func (r *report) checkPath() string {
	first := cmp.Or(install.OnPath("hermes")...)
	const mend = "seance install && exec $SHELL"
	switch {
	case first == "":
		r.add("wrapper", Fault, mend, "the wrapper is not on PATH")
	case !install.IsSeance(first):
		r.add("wrapper", Fault, mend, "the wrapper is not first on PATH: %s is", first)
	default:
		r.add("wrapper", OK, "", "%s is first on PATH", first)
	}
	program := install.NextOnPath("hermes")
	if program == "" {
		r.add("hermes", Fault, "pipx install hermes-agent", "there is no Hermes on PATH")
	} else {
		r.add("hermes", OK, "", "the wrapper runs %s", program)
	}
	return program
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
	}
}

func (r *report) checkNotifications(settings config.Settings) {
	if command := settings.NotifyCommand; len(command) > 0 {
		if path, err := exec.LookPath(command[0]); err != nil {
			r.add("notify-command", Fault, editCommand(config.Path()), "cannot run [notify] command: %v", err)
		} else {
			r.add("notify-command", OK, "", "notifications also go to %s", path)
		}
	}
	if !settings.DesktopNotifications {
		r.add("notifications", OK, "", "desktop and terminal notifications are off")
	} else if err := notify.CheckDesktop(); err != nil {
		r.add("notifications", OK, "", "notifications go to the terminal, because %v", err)
	} else {
		r.add("notifications", OK, "", "notifications go to the desktop")
	}
}
