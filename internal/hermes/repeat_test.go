package hermes

import (
	"slices"
	"strings"
	"testing"
)

func TestOnlyOptionsThatShapeTheConversationAreRepeated(t *testing.T) {
	for line, want := range map[string]string{
		"": "",
		"-m|anthropic/claude-sonnet-4-5-20250929|--tui":          "--model=anthropic/claude-sonnet-4-5-20250929",
		"-mqwen3:30b-a3b|-t=web,file|--provider|custom:My Box":   "--model=qwen3:30b-a3b|--toolsets=web,file|--provider=custom:My Box",
		"-m|meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8":   "--model=meta-llama/Llama-4-Maverick-17B-128E-Instruct-FP8",
		"-s|github-auth|chat|--skills=1password,secrets|-v":      "--skills=github-auth|--skills=1password,secrets|--verbose",
		"chat|--max-turns|5|--checkpoints|--run-budget|60":       "--max-turns=5|--checkpoints|--run-budget=60",
		"--reasoning|high|--safe-mode|--ignore-rules":            "--reasoning=high|--safe-mode|--ignore-rules",
		"--tool|web|--mod=x|--yo":                                "--toolsets=web|--model=x",
		"--yolo|--accept-hooks|-w|-p|coder|--in|there|--cli":     "--worktree",
		"-c|my|project|-m|x":                                     "--model=x",
		"--resume|20260101_1|--usage-file|out":                   "",
		"-z|use --model secret|-m|x":                             "--model=x",
		"chat|--oneshot|-m|x|-Q|-q|the prompt|--image|a.png":     "--model=x",
		"chat|--query=--model=y|-qhello":                         "",
		"--api-key|hunter2|--token=hunter2|--|-m|x":              "",
		"--provider|https://me:hunter2@example.com/v1|-t|web":    "--toolsets=web",
		"-m|sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789ab": "",
		"-m": "",
	} {
		kept := Repeatable(strings.Split(line, "|"))
		if got := strings.Join(kept, "|"); got != want {
			t.Errorf("of %q, %q is repeated, want %q", line, got, want)
		}
		if again := Repeatable(ChatArguments(ProfileAt("/h/profiles/coder"), SurfaceTUI, "20260101_1", kept)); !slices.Equal(again, kept) {
			t.Errorf("reopening twice turns %q into %q", kept, again)
		}
	}
}

func TestAConversationIsReopenedAsItWas(t *testing.T) {
	args := ChatArguments(ProfileAt("/h/profiles/coder"), SurfaceTUI, "20260101_1", []string{"--model=x", "--yolo"})
	if got, want := strings.Join(args, " "), "-p coder chat --tui --resume 20260101_1 --model=x"; got != want {
		t.Errorf("the arguments are %q, want %q", got, want)
	}
	if got, want := strings.Join(ChatArguments(Profile{Name: DefaultProfile}, "", "", nil), " "), "-p default chat"; got != want {
		t.Errorf("with nothing known, the arguments are %q, want %q", got, want)
	}
}

func TestTheDaemonIsNotToldTheOptionsThatItKeeps(t *testing.T) {
	conversation := "local-" + strings.Repeat("0a", 32)
	args := ChatArguments(Profile{Name: DefaultProfile}, SurfaceTUI, conversation, []string{"--model=x", "--dev", "--checkpoints"})
	if got, want := strings.Join(args, " "), "-p default chat --tui --resume "+conversation+" --dev"; got != want {
		t.Errorf("the arguments are %q, want %q", got, want)
	}
}

func TestEveryHomeIsReopenedWhereItWas(t *testing.T) {
	user := t.TempDir()
	t.Setenv("HOME", user)
	for _, home := range []string{".hermes", ".hermes/profiles/a", ".hermes/other", ".hermes/other/profiles/a", "other", "other/profiles/a"} {
		want := ProfileAt(user + "/" + home)
		t.Setenv("HERMES_HOME", want.Home)
		for _, args := range [][]string{ChatArguments(want, "", "", nil), LookUpArguments(want, "1")} {
			if got := ChosenProfile(args); got != want {
				t.Errorf("%q choose %v, want %v", args, got, want)
			}
		}
	}
}
