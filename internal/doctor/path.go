package doctor

import (
	"cmp"
	"context"
	"os"

	"seance/internal/hermes"
	"seance/internal/install"
	"seance/internal/text"
)

// checkHermes returns the real Hermes, or "".
func (r *report) checkHermes(ctx context.Context) string {
	r.checkFirstOnPath("wrapper", "hermes", "the wrapper")
	program := install.NextOnPath("hermes")
	switch {
	case program != "":
		version := cmp.Or(hermes.ChosenProfile(nil).Version(ctx, program), "a program that tells no Hermes version")
		r.add("hermes", OK, "", "the wrapper runs %s: %s", program, version)
	case len(install.Wrapped()) > 0: // Hermes may not be this user's agent.
		r.add("hermes", Warning, "pipx install hermes-agent", "there is no Hermes on PATH")
	default:
		r.add("hermes", Fault, "pipx install hermes-agent", "there is no Hermes on PATH")
	}
	return program
}

func (r *report) checkFirstOnPath(check, name, what string) {
	const mend = "seance install && exec $SHELL"
	switch first := cmp.Or(install.OnPath(name)...); {
	case first == "":
		r.add(check, Fault, mend, "%s is not on PATH", what)
	case !install.IsSeance(first):
		r.add(check, Fault, mend, "%s is not first on PATH: %s is", what, first)
	default:
		r.add(check, OK, "", "%s is first on PATH", first)
	}
}

func (r *report) checkWrapped() {
	for _, name := range install.Wrapped() {
		if install.NextOnPath(name) == "" {
			r.add("wrapped", Fault, "seance uninstall --wrap "+text.ShellWord(name), "seance stands in for %s, which is no longer on PATH", name)
		} else {
			r.checkFirstOnPath("wrapped", name, "the stand-in for "+name)
		}
	}
}

func (r *report) checkAliases() {
	for _, alias := range hermes.Aliases() {
		_, gone := os.Stat(alias.Program)
		switch {
		case install.IsSeance(alias.Program):
			r.add("alias", OK, "", "the alias %s goes through the wrapper", alias.Path)
		case install.Repointable(alias):
			r.add("alias", Fault, "seance install", "the alias %s bypasses the wrapper, so its sessions notify nobody", alias.Path)
		case gone != nil:
			r.add("alias", Fault, alias.Remake(), "the alias %s runs %s, which is gone", alias.Path, alias.Program)
		default:
			r.add("alias", Warning, alias.Remake(), "the alias %s bypasses the wrapper, to run a Hermes other than the one on PATH: %s", alias.Path, alias.Program)
		}
	}
}
