//go:build system

package e2e

import "testing"

func TestZshsOwnFolderIsFoundThoughItIsNotExported(t *testing.T) {
	l := standIn(t)
	l.Env["SHELL"] = "/usr/bin/zsh"
	l.Write(".zshenv", "echo hello\nZDOTDIR=$HOME/.config/zsh\n")
	l.Write(".config/zsh/.zshrc", "# mine\n")
	l.Run("seance", "install")
	contains(t, l.Start("zsh", "-ic", "command -v hermes").Finish(), ".local/share/seance/bin/hermes")
	equal(t, "whether there is a file that zsh would not read", l.Exists(".zshrc"), false)
	l.Run("seance", "uninstall")
	equal(t, "the start-up file", l.Read(".config/zsh/.zshrc"), "# mine\n")
}

func TestRootSetsNothingUpInAnotherUsersHome(t *testing.T) {
	l := standIn(t)
	l.Write("theirs/.bashrc", "")
	l.Run("chown", "-R", "12345", "theirs")
	for _, variable := range []string{"HOME=" + l.Path("theirs"), "HERMES_HOME=" + l.Path("theirs/.hermes"), "XDG_DATA_HOME=" + l.Path("theirs/data")} {
		for _, verb := range []string{"install", "uninstall", "doctor"} {
			exits(t, l.Try(variable, "seance", verb), 1, "belongs to another user")
		}
	}
	equal(t, "what is there", l.Run("find", "theirs", "-mindepth", "1", "-printf", "%P %s\n"), ".bashrc 0\n")
}

func TestAFullDiskIsNoticedAndTheInstallFinishedLater(t *testing.T) {
	l := standIn(t)
	l.Script("confined", `mkdir full && mount -t tmpfs -o size=512k,mode=700 none full && cat /dev/zero > full/filler 2> /dev/null
		XDG_STATE_HOME=$PWD/full seance doctor | grep full
		export HERMES_HOME=$PWD/full
		hermes true; rm full/filler; hermes true; ls full`)
	result := l.Try("unshare", "--mount", "./confined")
	contains(t, result.Stdout, "no space left")
	lacks(t, result.Stdout, "is writable", "seance-backups")
	contains(t, result.Stderr, "cannot write the plugin", "added seance to plugins.enabled")
}
