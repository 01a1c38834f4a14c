package status

import "testing"

func TestAStartNeedsEvidence(t *testing.T) {
	silent := func(want bool) fact { return has(func(v View) bool { return v.Silent() }, want) }
	ready := with(hook(Ready, ""), func(s *Signal) { s.Surface, s.Cwd = "ui", "/w" })
	stories{
		"a look":          {"idle? Starting", unreadable, enter, hook(Resync, ""), "idle? Starting", idle, "idle"},
		"a report":        {resting, "idle"},
		"a hook":          {ready, "idle", has(func(v View) string { return v.Surface + v.Cwd }, "ui/w")},
		"none after 10 s": {9999 * ms, silent(false), ms, "idle? No signal from Hermes", silent(true), idle, "idle"},
	}.checkFrom(t, AgentHermes, Launch{})
	stories{
		"a one-shot runs until its turn ends": {"running? Starting", ready, hook(SessionStart, ""), hour, "running? Starting", start, "running", end, "idle completed"},
	}.checkFrom(t, AgentHermes, Launch{OneShot: true})
}
