//go:build e2e

package e2e

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"seance/internal/lab"
	"seance/internal/proc"
	"seance/status"
)

// sameAsBare runs a scenario without the wrapper and with it. Both must observe the same, and
// that must include want, so that two equal failures do not pass.
func sameAsBare(t *testing.T, want string, scenario func(l *lab.Lab) string) {
	t.Parallel()
	bare, wrapped := lab.NewStandIn(t), lab.NewStandIn(t)
	bare.SetPath(bare.HermesBin)
	observed := strings.ReplaceAll(scenario(bare), bare.Home, "~")
	contains(t, observed, want)
	equal(t, "the wrapped run", strings.ReplaceAll(scenario(wrapped), wrapped.Home, "~"), observed)
	if len(wrapped.PS("-a")) == 0 {
		t.Fatal("the wrapper tracked nothing")
	}
}

// warm gets the plugin's one notice out of the way.
func warm(l *lab.Lab) *lab.Lab {
	l.Run("hermes", "true")
	return l
}

// transcript is all that a script prints on a terminal.
func transcript(script string) func(*lab.Lab) string {
	return func(l *lab.Lab) string { return warm(l).Start("bash", "-c", script+"\ntrue").Finish() }
}

func shell(l *lab.Lab) *lab.Terminal {
	terminal := warm(l).Start("bash", "--norc", "-i")
	terminal.Await("$")
	return terminal
}

func TestBareAndWrappedScriptsPrintTheSame(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ script, want string }{
		"exit code":         {`for n in 0 1 42 255; do hermes sh -c "exit $n"; echo code $?; done`, "code 255"},
		"arguments":         {`hermes printf '[%s]' '' 'a b' '*' --help -p '$x' $'\n\xff' -- --version`, "[][a b][*][--help]"},
		"terminal settings": {`stty erase ^H -ixon iutf8 9600; stty -a; hermes stty -a; stty -g`, "erase = ^H"},
		"settings left":     {`hermes stty -echo intr ^G; stty -a`, "intr = ^G"},
		"last output":       {`for i in $(seq 20); do hermes seq 3000; done`, "2999\r\n3000\r\n1\r\n"},
		"silence":           {`echo -n a; hermes true; echo -n b`, "ab"},
		"descriptor 3":      {`echo three > f; hermes sh -c 'cat <&3; echo four >&4; ls /dev/fd/ | wc -l' 3<f 4>g; cat g`, "three\r\n"},
		"redirected stderr": {`hermes sh -c '[ -t 1 ] && echo out; echo err >&2' 2>f; echo -n file:; cat f`, "out\r\nfile:err"},
		"stderr in a pipe":  {`{ hermes sh -c '[ -t 1 ] && echo out; echo err >&2' >/dev/tty; } 2>&1 | tr a-z A-Z`, "out\r\nERR"},
		"limits":            {`ulimit -Sn 333; umask 027; hermes sh -c 'ulimit -Sn; umask'`, "333\r\n0027"},
		"ignored SIGHUP":    {`trap '' HUP; hermes sh -c 'kill -HUP $$; echo survived'; hermes sh -c 'kill -HUP $$; echo too' | cat`, "survived\r\ntoo"},
		"ignored SIGTSTP":   {`trap '' TSTP; hermes grep SigIgn /proc/self/status | cat; hermes grep SigIgn /proc/self/status`, "80000\r\n"},
		"the environment":   {`A='x y' hermes env | grep -v ^SEANCE_ | grep -v -e ^PATH= -e ^_= | sort > f; A='x y' hermes sh -c 'echo $A'; cat f`, "x y"},
		"closed output":     {`hermes yes | head -1; echo ${PIPESTATUS[0]}`, "141"},
		"nested":            {`hermes sh -c 'hermes sh -c "echo inner; exit 7"; echo $?'`, "inner\r\n7"},
		"relaunched":        {`hermes sh -c 'echo $$ > f; exec hermes sh -c "[ \$\$ = $$ ] && echo same"'`, "same"},
		"in the background": {`hermes sh -c 'echo behind; exit 9' & wait $!; echo $?`, "behind\r\n9"},
	} {
		t.Run(name, func(t *testing.T) { sameAsBare(t, test.want, transcript(test.script)) })
	}
}

func TestDeathBySignalIsPassedOnAsSuch(t *testing.T) {
	sameAsBare(t, "signal: quit", func(l *lab.Lab) (observed string) {
		for _, name := range []string{"HUP", "INT", "QUIT", "ABRT", "KILL", "SEGV", "PIPE", "ALRM", "TERM", "USR1"} {
			argv := []string{"hermes", "sh", "-c", "ulimit -c 0; kill -" + name + " $$"}
			onTerminal, piped := l.Start(argv...), l.Command(argv...)
			onTerminal.Wait()
			_ = piped.Run()
			observed += fmt.Sprintln(onTerminal.Command.ProcessState, piped.ProcessState)
		}
		return observed
	})
}

func TestSignalsSentToTheWrapperReachHermes(t *testing.T) {
	// Left out: KILL, PIPE, CHLD, those of job control, the Go runtime's URG and PROF, and libc's.
	signals := []int{1, 2, 3, 4, 5, 6, 7, 8, 10, 11, 12, 14, 15, 16, 24, 25, 26, 28, 29, 30, 31, 35, 64}
	numbers := strings.Trim(fmt.Sprint(signals), "[]")
	sameAsBare(t, numbers+" exit status 4", func(l *lab.Lab) (observed string) {
		for i, onTerminal := range []bool{true, false} {
			log := fmt.Sprint("log", i)
			command := l.Command("hermes", "python3", "-c", `
import signal, sys
wanted = {int(number) for number in sys.argv[2].split()}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
log = open(sys.argv[1], "w", buffering=1)
print("ready", file=log)
for _ in wanted:
    print(int(signal.sigwait(wanted)), file=log)
sys.exit(4)`, log, numbers)
			wait := func() { _ = command.Wait() }
			if onTerminal {
				terminal := l.StartCommand(command)
				wait = func() { terminal.Wait() }
			} else {
				l.Check(command.Start())
			}
			for sent, signal := range signals {
				l.Until("the last signal", func() bool { return strings.Count(l.Read(log), "\n") > sent })
				l.Check(command.Process.Signal(syscall.Signal(signal)))
			}
			wait()
			observed += fmt.Sprintln(strings.Join(strings.Fields(l.Read(log)), " "), command.ProcessState)
		}
		return observed
	})
}

func TestResizeReachesHermes(t *testing.T) {
	sameAsBare(t, "(20, 60, 800, 601)", func(l *lab.Lab) string {
		terminal := warm(l).Start("hermes", "python3", "-c", `
import fcntl, signal, struct, termios
signal.signal(signal.SIGWINCH, lambda *_: None)
signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGWINCH})
for left in (2, 1, 0):
    print(struct.unpack("4H", fcntl.ioctl(0, termios.TIOCGWINSZ, bytes(8))))
    left and signal.sigwait({signal.SIGWINCH})`)
		terminal.Await("(40, 100")
		terminal.Resize(60, 20, 800, 600)
		terminal.Await("600)")
		terminal.Resize(60, 20, 800, 601)
		return terminal.Finish()
	})
}

func TestRawKeysArriveUnchanged(t *testing.T) {
	keys := "\x1b[99;5u\x1b[200~"
	for b := range 256 {
		keys += string([]byte{byte(b)})
	}
	sameAsBare(t, keys, func(l *lab.Lab) string {
		terminal := l.Start("hermes", "sh", "-c", fmt.Sprintf("stty raw -echo -iexten; echo ready; head -c %d > keys", len(keys)))
		terminal.Await("ready")
		terminal.Press(keys)
		terminal.Wait()
		return l.Read("keys")
	})
}

func TestKeysTypedAheadArrive(t *testing.T) {
	sameAsBare(t, "early\r\nEARLY\r\n", func(l *lab.Lab) string {
		terminal := warm(l).Start("sh", "-c", untilFile("go")+"; hermes tr a-z A-Z")
		terminal.Press("early\r\x04")
		terminal.Await("early")
		l.Write("go", "")
		return terminal.Finish()
	})
}

func TestCtrlCInCookedModeEndsTheShellsLoop(t *testing.T) {
	sameAsBare(t, "1 130", func(l *lab.Lab) string {
		terminal := shell(l)
		terminal.Press(`for i in 1 2; do hermes sh -c "echo $i >> runs; exec sleep 30"; done` + "\r")
		awaitFile(l, "runs")
		terminal.Press(ctrlC)
		terminal.Await("^C\n$")
		terminal.Press("echo $? > code\r")
		code := awaitFile(l, "code")
		return awaitFile(l, "runs") + " " + code
	})
}

func TestHelpersOutliveHermesAndDoNotHoldItUp(t *testing.T) {
	sameAsBare(t, "both survived", func(l *lab.Lab) string {
		helper := `sh -c '` + untilFile("go") + `; echo > $0'`
		l.Script("agent", helper+" grouped &\npython3 -c 'import os, sys; os.setsid(); os.execvp(\"sh\", sys.argv[1:])' "+helper+" detached &")
		terminal := shell(l)
		terminal.Press("hermes ./agent; echo $? > code\r")
		code := awaitFile(l, "code")
		l.Write("go", "")
		l.Until("the helpers", func() bool { return l.Exists("grouped") && l.Exists("detached") })
		return code + " both survived"
	})
}

// suspender stops itself from raw mode, as Hermes does, at each z; it works in the background
// until told to come back.
const suspender = `
import os, signal, termios, time, tty
cooked = termios.tcgetattr(0)
while True:
    tty.setraw(0, termios.TCSANOW)
    os.write(1, b"raw %d\r\n" % len(open("log", "a+").name * os.path.getsize("log")))
    key = os.read(0, 1)
    termios.tcsetattr(0, termios.TCSANOW, cooked)
    if key != b"z":
        raise SystemExit(6)
    os.kill(0, signal.SIGTSTP)
    open("log", "a").write("c")
    while os.path.exists("busy"):
        time.sleep(0.01)
`

func TestCtrlZBgAndFg(t *testing.T) {
	sameAsBare(t, "148 ccc 6", func(l *lab.Lab) string {
		l.Write("suspender.py", suspender)
		terminal := shell(l)
		stops := 0
		suspend := func(screen string) {
			terminal.Await(screen)
			terminal.Press("z")
			stops++
			l.Until("the shell", func() bool {
				return strings.Count(terminal.Text(), "Stopped") >= stops && strings.HasSuffix(terminal.Text(), "$")
			}, terminal.Text)
		}
		terminal.Press("hermes python3 suspender.py\r")
		suspend("raw 0")
		terminal.Press("echo $? > stopped; fg\r")
		suspend("raw 3")

		// In the background it wants the terminal, and stops again.
		terminal.Press("bg; wait %1; echo $? > wanted; fg\r")
		stops++
		suspend("raw 6")

		// An fg of a job that is running sends it no signal.
		l.Write("busy", "")
		terminal.Press("bg\r")
		l.Until("the job to run", func() bool { return l.Read("log") == "ccc" })
		terminal.Press("echo > front; fg; echo $? > code\r")
		awaitFile(l, "front")
		l.Until("fg", func() bool { return strings.HasSuffix(terminal.Text(), "\nhermes python3 suspender.py") }, terminal.Text)
		l.Check(os.Remove(l.Path("busy")))
		terminal.Await("raw 9")
		terminal.Press("q")
		return strings.Join([]string{awaitFile(l, "stopped"), l.Read("log"), awaitFile(l, "code"), awaitFile(l, "wanted")}, " ")
	})
}

func TestCtrlZStopsPipelinesAndScripts(t *testing.T) {
	sameAsBare(t, "148 done", func(l *lab.Lab) (observed string) {
		l.Write("agent.py", "import os, sys, time\nopen(sys.argv[1], 'w').write('up')\nwhile not os.path.exists(sys.argv[1] + '.go'): time.sleep(0.01)\nprint('done')")
		for i, form := range []string{"hermes python3 agent.py N | cat", "sh -c 'hermes python3 agent.py N; true'"} {
			terminal, n := shell(l), fmt.Sprint("run", i)
			terminal.Press(strings.ReplaceAll(form, "N", n) + "\r")
			awaitFile(l, n)
			terminal.Press(ctrlZ)
			terminal.Await("Stopped")
			l.Write(n+".go", "")
			terminal.Press("echo $? > " + n + ".code; fg\r")
			terminal.Await("\ndone")
			observed += awaitFile(l, n+".code") + " done "
		}
		return observed
	})
}

func TestCtrlZWithNoShellToReturnToDoesNothing(t *testing.T) {
	sameAsBare(t, "went on", func(l *lab.Lab) string {
		return warm(l).Start("hermes", "sh", "-c", "kill -TSTP 0; echo went on").Finish()
	})
}

func TestHangUp(t *testing.T) {
	sameAsBare(t, "hung up; no terminal", func(l *lab.Lab) string {
		l.Script("caught", `trap 'echo hung up > caught.log; exit' HUP; echo ready; while :; do sleep 0.05; done`)
		l.Script("deaf", `echo ready; read line; echo no terminal > deaf.log`)
		caught := shell(l)
		caught.Press("hermes ./caught\r")
		deaf := l.Start("sh", "-c", "trap '' HUP; hermes ./deaf")
		for _, terminal := range []*lab.Terminal{caught, deaf} {
			terminal.Await("ready")
			terminal.HangUp()
		}
		return awaitFile(l, "caught.log") + "; " + awaitFile(l, "deaf.log")
	})
}

func TestBinaryDataPassesThroughPipes(t *testing.T) {
	data := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	sameAsBare(t, fmt.Sprintf("%x", sha256.Sum256(data)), func(l *lab.Lab) string {
		l.Write("data", string(data))
		l.Start("sh", "-c", "cat data | hermes cat | cat > copy").Wait()
		return fmt.Sprintf("%x", sha256.Sum256([]byte(l.Read("copy"))))
	})
}

func TestAPipedJobThatIsStoppedShowsAsSuspended(t *testing.T) {
	l := standIn(t)
	s := l.WatchInShell("job", "hermes sleep 60 | cat")
	s.Press(ctrlZ)
	s.Await("Stopped")
	s.AwaitState(status.Suspended, "")
	s.Press("bg\r")
	s.AwaitRow("it to go on", func(row status.Row) bool { return row.State == status.Idle })
}

func TestAStoppedPipedJobThatIsKilledEnds(t *testing.T) {
	l := standIn(t)
	for _, reader := range []string{"events", "ps"} {
		s := l.WatchInShell(reader, "hermes sleep 60 | cat")
		s.Press(ctrlZ)
		s.Await("Stopped")
		hermes := proc.Identify(s.AwaitState(status.Suspended, "").PID)
		if reader == "ps" {
			s.Events.Stop()
		}
		hermes.Signal(syscall.SIGKILL)
		if reader == "events" {
			equal(t, "the exit code", *s.AwaitState(status.Exited, "").ExitCode, 137)
			s.Events.Stop()
		}
		l.Until("Hermes to end", func() bool { return !hermes.Alive() })
		equal(t, "the live rows", len(l.PS()), 0)
	}
}
