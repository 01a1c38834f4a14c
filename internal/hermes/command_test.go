package hermes

import (
	"strings"
	"testing"
)

func TestOnlyWhatIsKnownToHoldNoConversationIsSaidTo(t *testing.T) {
	for want, lines := range map[bool][]string{
		false: {
			"--version", "-V", "--help", "-h", "chat --help", "dashboard -h", "gateway run --help", "config", "config path",
			"sessions list", "setup", "logs -f", "update", "-p work config set a b", "--profile=work logs", "-m chat status",
			"--yolo doctor", "gateway status", "gateway -p run install", "cron list", "mcp serve",
		},
		true: {
			"", "chat", "--tui", "-p config", "-m setup", "-z config", "-z --help", "--oneshot=hi status", "chat -q --help",
			"-c", "-c my setup", "--resume config", "gateway", "gateway run", "gateway -v", "gateway -p work run", "cron tick",
			"sessions browse", "acp", "serve", "dashboard", "unheard-of", "unheard-of --help", "--unheard-of config",
			"--mod config", "-wm config", "-- config", "chat config",
		},
	} {
		for _, line := range lines {
			if got := ParseCommand(strings.Fields(line)).Converses; got != want {
				t.Errorf("hermes %s: converses is %v, want %v", line, got, want)
			}
		}
	}
}

func TestWhatNeverTakesATypedPrompt(t *testing.T) {
	for want, lines := range map[bool][]string{
		true:  {"--version", "sessions list", "-z hi", "acp", "-p work desktop", "webapp", "dashboard", "gateway", "cron run 1"},
		false: {"", "--tui", "chat -q hi", "sessions browse", "-c acp", "unheard-of", "--unheard-of acp"},
	} {
		for _, line := range lines {
			if got := ParseCommand(strings.Fields(line)).NoChat; got != want {
				t.Errorf("hermes %s: no chat is %v, want %v", line, got, want)
			}
		}
	}
}

func TestWhatAChatAsksFor(t *testing.T) {
	for line, want := range map[string]Command{
		"":                                {},
		"--tui":                           {UI: SurfaceTUI},
		"--tui chat --cli":                {UI: SurfaceClassic},
		"-m --tui":                        {},
		"-z hi":                           {OneShot: true},
		"-zhi":                            {OneShot: true},
		"chat -Q -q hi":                   {OneShot: true},
		"chat --oneshot -q hi":            {OneShot: true},
		"chat -q hi --format=stream-json": {OneShot: true},
		"chat -q hi":                      {},
		"chat -Q":                         {},
		"--resume 20260101_a --tui":       {Resume: "20260101_a", UI: SurfaceTUI},
		"chat -r first --resume=last":     {Resume: "last"},
		"-r my long title chat":           {Resume: "my long title"},
		"-c":                              {Continues: true},
		"chat --continue a title --cli":   {Continues: true, UI: SurfaceClassic},
	} {
		want.Converses, want.NoChat = true, want.OneShot
		if got := ParseCommand(strings.Fields(line)); got != want {
			t.Errorf("hermes %s: got %+v, want %+v", line, got, want)
		}
	}
}
