package install

import (
	"errors"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

const ourStatement = `export PATH="$HOME"/.local/share/seance/bin:"$PATH"`

// edited takes a file in which S stands for our statement and #M for its mark.
func edited(t *testing.T, file, line string) string {
	t.Helper()
	content, err := withPathLine([]byte(strings.NewReplacer("S", ourStatement, " #M", mark).Replace(file)), line)
	must(t, err)
	_, err = syntax.NewParser().Parse(strings.NewReader(string(content)), file)
	must(t, err)
	return strings.NewReplacer(ourStatement, "S", mark, " #M").Replace(string(content))
}

func TestTakingOutOurLineLeavesValidCode(t *testing.T) {
	for file, want := range map[string]string{
		"a\nS #M\nb\n":                              "a\nb\n",
		"a\nS #M, with the newline above\n":         "a",
		"S #M\na\nS #M\r\n":                         "a\n",
		"# S #M\n":                                  "",
		"if a; then\n  S #M\nfi\n":                  "if a; then\n  :\nfi\n",
		"if a; then # why\n\nS #M\n# c\nelse b; fi": "if a; then # why\n\n:\n# c\nelse b; fi",
		"if a; then\n\tS #M\n\tb\nfi\n":             "if a; then\n\tb\nfi\n",
		"if a; then\n S #M\n S #M\nfi\n":            "if a; then\n :\nfi\n",
		"f() {\n  S #M\n}\n":                        "f() {\n  :\n}\n",
		"for a in b; do\n  S #M\ndone\n":            "for a in b; do\n  :\ndone\n",
		"if\n  S #M\nthen a; fi\n":                  "if\n  :\nthen a; fi\n",
		"a |\n  S #M\n":                             "a |\n  :\n",
		"a &&\n  S #M\nb\n":                         "a &&\n  :\nb\n",
		"a && \\\n  S #M\nb\n":                      "a && \\\n  :\nb\n",
		"if a; then S #M\nfi\n":                     "if a; then :\nfi\n",
		"if a; then S; b; fi #M\n":                  "if a; then :; b; fi\n",
		"case a in\n  b) S ;; #M\nesac\n":           "case a in\n  b) : ;;\nesac\n",
	} {
		if got := edited(t, file, ""); got != want {
			t.Errorf("%q became %q, want %q", file, got, want)
		}
	}
}

func TestALineThatTheUserHasRewrittenIsLeftAlone(t *testing.T) {
	for _, code := range []string{
		"a; PATH=~/mine:$PATH", "  PATH=~/mine:$PATH", ourStatement + ":/opt/x", ourStatement + " EDITOR=vi",
		`export PATH=/opt/x:"$HOME"/.local/share/seance/bin:"$PATH"`, `export PATH='/opt/x:/a b/seance/bin':"$PATH"`,
		`# export PATH=/opt/x:/a/seance/bin:"$PATH"`, "set -gx PATH /a/seance/bin $PATH /opt/x", "set -gx PATH /opt/x /a/seance/bin $PATH",
	} {
		for _, line := range []string{"", ourStatement} {
			if got, err := withPathLine([]byte(code+mark+"\n"), line); !errors.Is(err, errRewritten) {
				t.Errorf("%q became %q, %v", code, got, err)
			}
		}
	}
}

func TestEachLineThatWeWriteIsKnownAgain(t *testing.T) {
	home := newHome(t, nil)
	for _, shell := range []string{"bash", "fish"} {
		for _, base := range []string{"", "/opt", "/a b", "/it's; ''é", home, home + "/.local/share", home + "/it's mine"} {
			line := PathLine(shell, base+"/seance/bin")
			if got, err := withPathLine([]byte("a\n"+line+mark+"\n"), ""); err != nil || string(got) != "a\n" {
				t.Errorf("%q left %q, %v", line, got, err)
			}
		}
	}
}

func TestOurLineComesLastUnlessTheUserPlacedIt(t *testing.T) {
	for file, want := range map[string]string{
		"a":                              "a\nS #M, with the newline above\n",
		"S #M\na\n":                      "S #M\na\n",
		"S #M\nPATH=a\n":                 "PATH=a\nS #M\n",
		"S #M\nS #M\n":                   "S #M\n",
		"if a; then\nS #M\nfi\nPATH=a\n": "if a; then\nS #M\nfi\nPATH=a\n",
		"if a; then\n  b\n  S #M\nfi\n":  "if a; then\n  b\n  S #M\nfi\n",
		"a && export PATH=/old/seance/bin:\"$PATH\" #M\n": "a && S #M\n",
	} {
		if got := edited(t, file, ourStatement); got != want {
			t.Errorf("%q became %q, want %q", file, got, want)
		}
	}
}
