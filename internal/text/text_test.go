package text

import (
	"os/exec"
	"testing"
)

func check(t *testing.T, show func(string) string, cases map[string]string) {
	t.Helper()
	for input, want := range cases {
		if got := show(input); got != want {
			t.Errorf("%q gave %q, want %q", input, got, want)
		}
	}
}

func TestLineHasNoControlOrZeroWidthCharacters(t *testing.T) {
	check(t, Line, map[string]string{
		"a\r\nb\x1b[2J\u009b\u202ec\xff":                    "a b [2J c\uFFFD",
		"a\u200bb\u200d\u2060c\ufeff\u00ad\U000e0041\u3164": "abc",
		"a\ufe0f ⚠\ufe0f\ufe0f":                             "a ⚠\ufe0f",
		"日本語  é":                                            "日本語  é",
	})
}

func TestBlockKeepsOnlyNewlinesAndTabs(t *testing.T) {
	check(t, Block, map[string]string{"a\r\n\tb\x1b\u202e": "a\n\tb"})
}

func TestVisibleDropsNothing(t *testing.T) {
	check(t, Visible, map[string]string{
		"a\n\tb c é":                "a\n⇥b c é",
		"\r\x1b\x7f\u009b":          "⟨U+000D⟩⟨U+001B⟩⟨U+007F⟩⟨U+009B⟩",
		"\u202e\u200b\u00a0\u2028":  "⟨U+202E⟩⟨U+200B⟩⟨U+00A0⟩⟨U+2028⟩",
		"\xff\uFFFD":                "⟨0xFF⟩\uFFFD",
		"⏎ ⟨U+0041⟩ are only signs": "⟨U+23CE⟩ ⟨U+27E8⟩U+0041⟩ are only signs",
	})
	check(t, VisibleLine, map[string]string{"a\nb": "a⏎b"})
}

func TestClipCountsCharacters(t *testing.T) {
	check(t, func(s string) string { return Clip(s, 3) }, map[string]string{"ééé": "ééé", "éééé": "éé…", "": ""})
}

func TestAShellReadsShellWordBack(t *testing.T) {
	for _, word := range []string{"", "a/b.c", "a b", "it's", "$(x) `y` \\ \"\n*", "~", "a;b"} {
		got, err := exec.Command("sh", "-c", "printf %s "+ShellWord(word)).Output()
		if err != nil || string(got) != word {
			t.Errorf("%q came back as %q: %v", word, got, err)
		}
	}
}
