//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"seance/internal/lab"
)

const linkDir = ".local/share/seance/bin"

func TestProfileAliasesFollowAnInstallAndOutliveIt(t *testing.T) {
	l := withHermes(t)
	bare, wrapped := "PATH="+l.HermesBin+":/usr/bin:/bin", "PATH="+l.Path(linkDir)+":"+l.HermesBin+":/usr/bin:/bin"
	l.Run(bare, "hermes", "profile", "create", "early", "--no-skills")
	l.Run(bare, "hermes", "profile", "create", "remade", "--no-skills")
	early, config := l.Read(".local/bin/early"), l.Read(configPath)
	exits(t, l.Try("seance", "doctor"), 1, "early bypasses the wrapper")

	contains(t, l.Run("seance", "install", "--no-modify-path"), "Pointed the alias")
	l.Try(bare, ".local/bin/early", "no-such-command")
	equal(t, "the alias's sessions", len(l.PS("-a")), 1)
	l.Run(wrapped, "hermes", "profile", "create", "late", "--clone")
	contains(t, l.Read(".local/bin/late"), linkDir)
	contains(t, l.Read(".hermes/profiles/late/config.yaml"), "seance")

	l.Script("venv/hermes", "echo another Hermes")
	const asCron = "PATH=/usr/bin:/bin"
	contains(t, l.Run(asCron, ".local/bin/early", "config", "path"), "profiles/early")
	contains(t, l.Run(asCron, ".local/bin/late", "config", "path"), "profiles/late")
	inVenv := "PATH=" + l.Path(linkDir) + ":" + l.Path("venv") + ":/usr/bin:/bin"
	contains(t, l.Run(inVenv, ".local/bin/early", "config", "path"), "profiles/early")
	contains(t, l.Run(inVenv, "sh", "-c", "hermes -p early config path"), "another Hermes")

	l.Run(wrapped, "hermes", "profile", "alias", "remade")
	contains(t, l.Run(inVenv, ".local/bin/remade", "config", "path"), "another Hermes")

	l.Run(wrapped, "seance", "uninstall")
	equal(t, "the alias from before", l.Read(".local/bin/early"), early)
	equal(t, "the clone's config", l.Read(".hermes/profiles/late/config.yaml"), config)
	contains(t, l.Run(bare, ".local/bin/late", "config", "path"), "profiles/late")
}

func TestAnotherProgramIsWrappedCheckedAndTakenBack(t *testing.T) {
	l := standIn(t)
	l.Script("bin/agent", `echo "agent: $*"; exit 3`)
	before := snapshot(l)
	exits(t, l.Try("seance", "install", "--wrap", "typo"), 1, "no such program")
	equal(t, "the home after a refusal", snapshot(l), before)

	l.Run("seance", "install", "--wrap", "agent", "--no-modify-path")
	exits(t, l.Try("seance", "doctor"), 1, "the stand-in for agent is not first on PATH")
	l.SetPath(l.Path(linkDir), l.Bin, l.HermesBin)
	contains(t, l.Try("seance", "doctor").Stdout, "bin/agent is first on PATH")
	equal(t, "the run", l.Try("agent", "ps", "a b"), lab.Result{Stdout: "agent: ps a b\n", Code: 3})
	equal(t, "the row's agent", l.PS("-a")[0].Agent, "agent")

	l.Run("mv", "bin/agent", "aside")
	exits(t, l.Try("agent"), 127, "agent")
	exits(t, l.Try("seance", "doctor"), 1, "fix: seance uninstall --wrap agent")
	l.Run("seance", "uninstall", "--wrap", "agent")
	equal(t, "the links", l.Run("ls", linkDir), "hermes\nseance\n")

	l.Run("mv", "aside", "bin/agent")
	l.Run("seance", "install", "--wrap", "agent", "--no-modify-path")
	l.Run("seance", "uninstall")
	equal(t, "the home after uninstalling", snapshot(l), before)
}

func TestWhatIsNotOurVerbGoesToTheSeanceApp(t *testing.T) {
	l := standIn(t)
	exits(t, l.Try("seance"), 0, "Usage:")
	exits(t, l.Try("seance", "pss"), 2, "unknown command")

	l.Script("bin/seance", `echo "the app: $*"; exit 7`)
	for _, args := range []string{"", "new-window here", "--class x", "ctl list"} {
		equal(t, "seance "+args, l.Try(strings.Fields("seance "+args)...), lab.Result{Stdout: "the app: " + args + "\n", Code: 7})
	}
	for _, args := range []string{"ps", "--help", "--version", "help ps", "completion bash", "__complete p"} {
		lacks(t, l.Run(strings.Fields("seance "+args)...), "the app:")
	}
	exits(t, l.Try("seance", "ps", "--bogus"), 2, "unknown flag")

	for _, shim := range []string{"exec ", ""} {
		l.Script("bin/seance", shim+l.Bin+`/seance "$@"; exit $?`)
		exits(t, l.Try("seance", "pss"), 2, "unknown command")
	}
}

func TestAFirstInstallUnderARunningGatewaySaysWhatToDo(t *testing.T) {
	l := withHermes(t)
	port := l.FreePort()
	l.Serve(port, "API_SERVER_ENABLED=true", "API_SERVER_PORT="+port, "API_SERVER_KEY=0123456789abcdef", l.HermesBin+"/hermes", "gateway", "run")
	contains(t, l.Try("hermes", "no-such-command").Stderr, "no hooks until you run `hermes gateway restart`")
	lacks(t, l.Try("hermes", "no-such-command").Stderr, "seance:")
}

func TestAPurgeFollowsALinkAndLeavesNoneDangling(t *testing.T) {
	l := standIn(t)
	moved := "XDG_STATE_HOME=" + l.Path("state")
	l.Run("mkdir", "-p", "state/seance", ".local/state")
	l.Run("ln", "-s", l.Path("state/seance"), ".local/state/seance") // As doctor advises.
	for _, variable := range []string{moved, "XDG_STATE_HOME="} {
		l.Run("hermes", "true")
		equal(t, "the history", len(l.PS("-a")), 1)
		contains(t, l.Run(variable, "seance", "uninstall"), "/seance/checked")
		l.Run(variable, "seance", "uninstall", "--purge")
		equal(t, "what is left", l.Run("ls", "-A", ".local/state/seance/"), "")
	}

	l.Run("rm", ".local/state/seance")
	l.Run(moved, "hermes", "true")
	l.Write("state/seance/notes", "mine")
	l.Write("state/seance/20270104/notes", "mine")
	l.Run(moved, "seance", "uninstall", "--purge")
	equal(t, "what is left", l.Run("ls", "-A", "state/seance"), "20270104\nnotes\n")
}

func TestALiveSessionDoesNotBringBackAPurgedHistory(t *testing.T) {
	l := standIn(t)
	wait := l.Begin("", "hermes", "sh", "-c", untilFile("quit"))
	l.Until("the session", func() bool { return len(l.PS()) == 1 })
	l.Run("seance", "uninstall", "--purge")
	l.Write("quit", "")
	equal(t, "the session's exit code", wait().Code, 0)
	equal(t, "whether the history is there", l.Exists(".local/state/seance"), false)
}
