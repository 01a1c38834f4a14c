//go:build system

package e2e

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"seance/internal/lab"
)

// build runs a command with the real home, where Go keeps its caches.
func build(l *lab.Lab, dir string, argv ...string) {
	command := l.Command(argv...)
	command.Dir, command.Env = dir, os.Environ()
	if output, err := command.CombinedOutput(); err != nil {
		l.T.Fatalf("%v: %v\n%s", argv, err, output)
	}
}

// clone also takes what is not yet committed.
func clone(l *lab.Lab) {
	build(l, lab.Root(), "sh", "-c", `git ls-files -co --exclude-standard | tar -cf - --ignore-failed-read -T - | tar -xf - --one-top-level="$0/origin" &&
		cd "$0/origin" && git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -qm test &&
		git clone -q "file://$0/origin" "$0/clone"`, l.Home)
}

func makeAtHome(l *lab.Lab, target string) {
	const caches = "GOCACHE=$(go env GOCACHE) GOMODCACHE=$(go env GOMODCACHE) GOENV=$(go env GOENV)"
	build(l, l.Path("clone"), "sh", "-c", `env -i PATH="$PATH" `+caches+" HOME="+l.Home+" make "+target)
}

func TestMakeInstallLeavesTheSeanceAppAndUpgradesItself(t *testing.T) {
	l := standIn(t)
	clone(l)
	l.Script(".local/bin/seance", `echo "the app: $*"`)
	l.Write(".local/share/man/man1/seance.1", "The app's page.")
	l.Write(".bashrc", `PATH=$HOME/.local/bin:$PATH`)
	describe := func() string { return l.Run("sh", "-c", "find .local .bashrc ! -type d -exec cksum {} + | sort") }
	before := describe()
	makeAtHome(l, "install")
	l.SetPath(l.HermesBin)
	contains(t, l.Run("bash", "-ic", "seance; seance ctl list; seance --version"), "the app: \nthe app: ctl list\nseance version 0.")
	makeAtHome(l, "uninstall")
	equal(t, "the home after uninstalling", describe(), before)

	// The first release put the binary itself there.
	l.Run("cp", "clone/resources/bin/seance", ".local/bin/seance")
	makeAtHome(l, "install 'PREFIX=~/.local'") // As zsh passes it.
	equal(t, "what is in its place", l.Run("readlink", ".local/bin/seance"), "../lib/seance/seance\n")
	makeAtHome(l, "uninstall")
	equal(t, "the programs that are left", l.Run("find", ".local/bin", ".local/lib", "-mindepth", "1"), "")
}

func TestInstalledFromAPackageOrACloneItWorksInEveryShell(t *testing.T) {
	t.Parallel()
	for source, install := range map[string]func(l *lab.Lab){
		"deb": func(l *lab.Lab) {
			build(l, l.Path("clone"), "make", "dist", "PLATFORMS=linux/"+runtime.GOARCH)
			l.Run("sh", "-c", "dpkg-deb -x clone/dist/*.deb root && ls clone/dist/*.rpm clone/dist/*.tar.gz")
			equal(t, "the package's programs", l.Run("ls", "root/usr/bin"), "seance\n")
			contains(t, l.Run("man", "root/usr/share/man/man1/seance.1"), "seance send SESSION TEXT", "--queue")
			l.Run("root/usr/bin/seance", "install")
		},
		"clone": func(l *lab.Lab) {
			makeAtHome(l, "install")
			l.Run("sh", "-c", ".local/bin/seance --version && man .local/share/man/man1/seance.1")
		},
	} {
		t.Run(source, func(t *testing.T) {
			l := withHermes(t)
			clone(l)
			// As Hermes's installer and Debian leave them.
			l.Write(".bashrc", `export PATH="$HOME/.local/bin:$PATH"`)
			l.Write(".profile", ". ~/.bashrc\nPATH=\"$HOME/.local/bin:$PATH\"\n")
			l.Write(".zshrc", `export PATH="$HOME/.local/bin:$PATH"`)
			l.Write(".config/fish/config.fish", "fish_add_path ~/.local/bin\n")
			l.Write(".local/share/fish/generated_completions/none", "") // Or fish reads every manual page.
			install(l)
			l.Run("rm", "-rf", "clone", "origin", ".local/bin/hermes")
			l.Script(".local/bin/hermes", "exec "+l.HermesBin+`/hermes "$@"`)
			l.SetPath()

			for _, shell := range []string{"bash -i", "bash -il", "zsh -i", "fish -i"} {
				name := strings.ReplaceAll(shell, " ", "")
				output := l.Start(append(strings.Fields("SEANCE_NAME="+name+" "+shell), "-c", "hermes no-such-command; seance ps -a; seance --version")...).Finish()
				contains(t, output, "usage: hermes", name, "exit 2", "seance version 0.")
			}
		})
	}
}
