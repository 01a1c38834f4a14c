package doctor

import (
	"strings"

	"seance/internal/hermes"
	"seance/internal/install"
)

// checkReach names the settings that keep the plugin from Hermes, or its events from a terminal.
func (r *report) checkReach(p hermes.Profile, hermesConfig hermes.Config) {
	if hermesConfig.IsolatesPlugins() {
		r.add("isolation", Warning, p.Command("config set plugins.isolation in_process"),
			"plugins.isolation is host, so the plugin runs outside Hermes, where it can neither answer prompts nor see work that has no hook")
	}
	if !hermesConfig.NotesTerminals() {
		r.add("terminals", Warning, p.Command("config set session.terminal_continue true"),
			"session.terminal_continue is false, so in a shared daemon the classic UI's turns and prompts go to the daemon's row")
	}
}

// checkAbilities says which signals and verbs work with this Hermes. The probe is empty if the
// plugin does not load.
func (r *report) checkAbilities(probe hermes.Probe) {
	signals, verdict := []string{"the process"}, Warning
	if probe.Loaded(install.StatusPlugin) {
		signals, verdict = append(signals, "hooks"), OK
	}
	r.add("signals", verdict, "", "the status comes from %s, Hermes's own reports if it sends them, the screen and keys", strings.Join(signals, ", "))

	working, missing := []string{"ps", "top", "wait", "peek", "send", "kill"}, []string{}
	for _, ability := range []struct{ feature, use, without string }{
		{"approvals", "answer allow|deny", "`answer` refuses approvals"},
		{"questions", "answer to a question", "`answer` refuses questions"},
		{"interrupt", "interrupt", "`interrupt` has to press Ctrl-C"},
		{"jobs", "wait --background", "background jobs are not counted"},
		{"goals", "goals", "a /goal looks idle between its turns"},
		{"titles", "titles", "rows lack Hermes's titles"},
	} {
		if probe.Can(ability.feature) {
			working = append(working, ability.use)
		} else {
			missing = append(missing, ability.without)
		}
	}
	r.add("verbs", OK, "", "these work: %s", strings.Join(working, ", "))
	if len(missing) > 0 {
		r.add("missing", Warning, "", "with this Hermes, %s", strings.Join(missing, "; "))
	}
}
