package lab

import (
	_ "embed"
	"path/filepath"
	"strings"
)

//go:embed newer_layout.py
var newerLayout string

// newerPlaceholder edits the TUI's input. From 0.20 the cursor is hidden over a placeholder, which
// is told from a draft by its colours alone.
var newerPlaceholder = [][2]string{
	{"active: focus && termFocus && !selected\n", "active: focus && termFocus && !selected && !(!display && placeholder)\n"},
	{"(!!selected || !termFocus);", "(!!selected || !termFocus || !display && !!placeholder);"},
	{
		`nativeCursor ? dim(placeholder) : invert(placeholder[0] ?? " ") + dim(placeholder.slice(1));`,
		`"\x1b[48;2;128;128;128m" + placeholder[0] + "\x1b[49m\x1b[38;2;128;128;128m" + placeholder.slice(1) + "\x1b[39m";`,
	},
}

// DrawAsNewer makes the lab's Hermes draw this UI as later versions do.
func (l *Lab) DrawAsNewer(ui string) {
	l.T.Helper()
	if ui == Classic {
		l.Write("newer.py", newerLayout)
		l.Script("bin/hermes", `exec "`+filepath.Join(l.HermesBin, "python")+`" "$HOME/newer.py" "$@"`)
		return
	}
	bundles, _ := filepath.Glob(filepath.Join(l.HermesBin, "../lib/*/site-packages/hermes_cli/tui_dist/entry.js"))
	if len(bundles) == 0 {
		l.T.Fatalf("this Hermes has no TUI")
	}
	bundle := l.Read(bundles[0])
	for _, edit := range newerPlaceholder {
		if strings.Count(bundle, edit[0]) != 1 {
			l.T.Fatalf("this TUI does not have %q exactly once", edit[0])
		}
		bundle = strings.Replace(bundle, edit[0], edit[1], 1)
	}
	l.Write("newer-tui/package.json", `{"type": "module"}`)
	l.Write("newer-tui/dist/entry.js", bundle)
	l.Env["HERMES_TUI_DIR"] = l.Path("newer-tui")
}

// UseProfile gives Hermes a named profile with the lab's config, and makes it the active one.
func (l *Lab) UseProfile(name string) {
	l.T.Helper()
	for _, file := range []string{"config.yaml", ".update_check"} {
		l.Write(filepath.Join(".hermes/profiles", name, file), l.Read(filepath.Join(".hermes", file)))
	}
	l.Write(".hermes/active_profile", name+"\n")
}
