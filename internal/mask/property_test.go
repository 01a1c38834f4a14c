package mask

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
	"pgregory.net/rapid"

	"seance/internal/text"
)

// commands describes all that a shell would do with the source but for the text of its arguments:
// its structure, its programs, the variables that it sets and reads, and the files that it opens.
func commands(source string) ([]string, error) {
	file, err := parse(source)
	if err != nil {
		return nil, err
	}
	var described []string
	literally := func(w *syntax.Word) {
		syntax.Walk(w, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Lit:
				described = append(described, node.Value)
			case *syntax.SglQuoted:
				described = append(described, node.Value)
			}
			switch node.(type) {
			case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ParamExp:
				return false // The walk below comes to these.
			}
			return true
		})
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if _, literal := node.(*syntax.Lit); literal {
			return false
		}
		described = append(described, fmt.Sprintf("%T", node))
		switch node := node.(type) {
		case *syntax.CallExpr:
			if len(node.Args) > 0 {
				literally(node.Args[0])
			}
		case *syntax.Redirect:
			if node.Op != syntax.WordHdoc {
				literally(node.Word)
			}
		case *syntax.BinaryCmd:
			described = append(described, node.Op.String())
		case *syntax.Assign:
			if node.Name != nil {
				described = append(described, node.Name.Value)
			}
		case *syntax.ParamExp:
			if node.Param != nil {
				described = append(described, node.Param.Value)
			}
		}
		return true
	})
	return described, nil
}

// sameCommands fails if masking changes what a shell would parse, or hides a line break.
func sameCommands(t interface{ Fatalf(string, ...any) }, source string) {
	masked := apply(source, inScript(source, 0))
	before, err := commands(source)
	if err != nil {
		return
	}
	after, err := commands(masked)
	if err != nil || !slices.Equal(before, after) || strings.Count(masked, "\n") != strings.Count(source, "\n") {
		t.Fatalf("masking %q gave %q: %v\n%v\n%v", source, masked, err, before, after)
	}
}

func seeded(t *testing.T, property func(*rapid.T)) {
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		_ = flag.Set("rapid.seed", "1")
		_ = flag.Set("rapid.checks", "2000")
	}
	rapid.Check(t, property)
}

func TestMaskingNeverChangesTheCommandsThatAShellParses(t *testing.T) {
	pieces := rapid.SampledFrom([]string{
		"TOKEN=", "token=", "--password ", "--token=", "password ", "set token ", "mysql -p", "curl -u a:", "-H ", "Authorization: ", "Bearer ",
		`"token": `, "://a:", "@", "ghp_abcdefghijklmnopqrstuvwxyz", "sh -c ", "eval ", "export ", "echo ", "halt", "Zq9xyz", "x", "2",
		" ", " ", " ", ";", "|", "&&", "&", "\n", ">", "<<<", `"`, `'`, `\`, "\\\n", "$", "#", "`", "(", ")", "=", "{", "}",
		`"a b"`, `'a;b'`, `"token="`, `$'a\'b'`, "$(halt)", "`halt`", "$x", "${TOKEN:-", "<(halt)", "<<E\n", "\nE\n", " | sudo -S x",
		"if ", "; then ", "; fi", "for x in ", "; do ", "case ", "[[ ", " ]]", "$((", "${", "[", "]", "!", "<<-'E'\n", "alias ", "\t", "é", "\r",
	})
	seeded(t, func(t *rapid.T) {
		sameCommands(t, strings.Join(rapid.SliceOfN(pieces, 1, 12).Draw(t, "pieces"), ""))
	})
}

func TestACommandBesideOrWithinAnySecretStaysInSight(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		form := strings.ReplaceAll(rapid.SampledFrom(secretForms).Draw(t, "form"), "X", "hunter2")
		source := form + rapid.SampledFrom([]string{"; ", " && ", "|", "\n", " & "}).Draw(t, "separator") + `wipe "disk"`
		if _, err := commands(source); err != nil {
			return
		}
		sameCommands(t, source)
		for range rapid.IntRange(0, 2).Draw(t, "depth") {
			source = rapid.SampledFrom([]string{"sh -c ", "ssh h ", "eval "}).Draw(t, "shell") + text.ShellWord(source)
		}
		if shown, _ := Command(source, 2000); !strings.Contains(shown, `wipe "disk"`) {
			t.Fatalf("%q is shown as %q", source, shown)
		}
	})
}

func FuzzCommand(f *testing.F) {
	for _, form := range secretForms {
		f.Add(form)
	}
	f.Fuzz(func(t *testing.T, source string) {
		sameCommands(t, source)
		for _, shown := range []string{line(source), Prose(source, 200), Args(strings.Split(source, ","), 200)} {
			if shown != text.Line(shown) {
				t.Fatalf("%q is shown as %q", source, shown)
			}
		}
	})
}
