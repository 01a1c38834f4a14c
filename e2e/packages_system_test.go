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
			caches := "GOCACHE=$(go env GOCACHE) GOMODCACHE=$(go env GOMODCACHE) GOENV=$(go env GOENV)"
			build(l, l.Path("clone"), "sh", "-c", "env -i PATH=\"$PATH\" "+caches+" HOME="+l.Home+" make install")
		},
	} {
		t.Run(source, func(t *testing.T) {
			l := withHermes(t)
			// What is not yet committed belongs in the test too.
			build(l, lab.Root(), "sh", "-c", `git ls-files -co --exclude-standard | tar -cf - --ignore-failed-read -T - | tar -xf - --one-top-level="$0/origin" &&
				cd "$0/origin" && git init -q && git add -A && git -c user.name=test -c user.email=test@example.org commit -qm test &&
				git clone -q "file://$0/origin" "$0/clone"`, l.Home)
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
				output := l.Start(append(strings.Fields("SEANCE_NAME="+name+" "+shell), "-c", "hermes --version; seance ps -a; seance --version")...).Finish()
				contains(t, output, "Hermes Agent v", name, "exit 0", "seance version 0.")
			}
		})
	}
}
