// Package lab runs real Hermes under the wrapper, in a throwaway home and against a scripted
// model, for the tests, the demo and the benchmarks.
package lab

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v3/process"

	"seance/internal/proc"
	"seance/internal/view"
)

// Patience is how long anything may take. It is only ever reached by a failure.
const Patience = 90 * time.Second

// T is the part of testing.T that a lab needs.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
	Failed() bool
	Cleanup(func())
}

// Lab is one throwaway home.
type Lab struct {
	T          T
	Home       string
	HermesHome string
	Bin        string // Has seance and the wrapper.
	HermesBin  string // Has what the wrapper runs.
	Env        map[string]string
	Model      *Model
}

const hermesConfig = `# No edit may lose this comment.
model:
  default: scripted
  provider: custom
  base_url: %s/v1
  api_key: none
  context_length: 200000
approvals: {mode: manual, timeout: 600}
security: {tirith_enabled: false, allow_lazy_installs: false}
model_catalog: {enabled: false}
telemetry: {shared_metrics: {enabled: false, send: false, offer_version: 2}}
_config_version: 33
`

// Under nohup or in a script's background job, our commands would inherit these as ignored.
func init() {
	for _, inherited := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(inherited) {
			signal.Notify(make(chan os.Signal, 1), inherited)
		}
	}
}

func newLab(t T) *Lab {
	t.Helper()
	l := &Lab{T: t}
	l.Bin = l.must(build())
	// Short, because the paths of sockets are.
	l.Home = l.must(filepath.EvalSymlinks(l.must(os.MkdirTemp("/tmp", "lab"))))
	l.HermesHome = l.Path(".hermes")
	l.Env = map[string]string{
		"HOME": l.Home, "XDG_RUNTIME_DIR": l.Path("run"), "TMPDIR": l.Path("run"), "TMUX_TMPDIR": l.Path("run"),
		"TERM": "xterm-256color", "LANG": "C.UTF-8", "SHELL": "/bin/sh", "PS1": "$ ",
		"GORACE": "atexit_sleep_ms=0 log_path=" + l.Path("race"),
	}
	l.Check(os.Mkdir(l.Path("run"), 0o700))
	t.Cleanup(l.destroy)
	return l
}

// New returns a lab with real Hermes.
func New(t T) *Lab {
	t.Helper()
	l := newLab(t)
	l.HermesBin, l.Model = l.must(hermesBin()), newModel()
	t.Cleanup(func() {
		l.Model.CloseClientConnections()
		l.Model.Listener.Close()
	})
	node, _ := exec.LookPath("node")
	l.SetPath(l.Bin, l.Path("bin"), l.HermesBin, filepath.Dir(node))
	l.Env["HTTPS_PROXY"], l.Env["NO_PROXY"] = l.Model.URL, "127.0.0.1,localhost"
	l.Write(".hermes/config.yaml", fmt.Sprintf(hermesConfig, l.Model.URL))
	l.Write(".hermes/.update_check", encoded(object{"ts": time.Now().Unix(), "behind": 0, "rev": nil, "ver": "0.19.0"}))
	return l
}

// NewStandIn returns a lab whose `hermes` just runs its arguments, for what real Hermes cannot
// be made to do.
func NewStandIn(t T) *Lab {
	t.Helper()
	l := newLab(t)
	l.HermesBin = l.Path("bin")
	l.Script("bin/hermes", `exec "$@"`)
	l.Check(os.Symlink(filepath.Join(l.must(hermesBin()), "python"), l.Path("bin/python3")))
	l.SetPath(l.Bin, l.HermesBin)
	return l
}

// SetPath sets PATH to these folders and the system's.
func (l *Lab) SetPath(folders ...string) {
	l.Env["PATH"] = strings.Join(append(folders, "/usr/bin", "/bin"), ":")
}

// Processes returns every process that was started from this lab, known by its environment.
func (l *Lab) Processes() (started []proc.ID) {
	pids, _ := process.Pids()
	for _, pid := range pids {
		if id := proc.Identify(int(pid)); id.Getenv("XDG_RUNTIME_DIR") == l.Path("run") {
			started = append(started, id)
		}
	}
	return started
}

// EndProcesses kills them all.
func (l *Lab) EndProcesses() {
	for _, id := range l.Processes() {
		id.Signal(syscall.SIGKILL)
	}
}

func (l *Lab) destroy() {
	l.EndProcesses()
	races, _ := filepath.Glob(l.Path("race.*"))
	defer os.RemoveAll(l.Home)
	for _, report := range races {
		l.T.Fatalf("%s", l.Read(report))
	}
}

// Check fails on an error.
func (l *Lab) Check(err error) {
	l.T.Helper()
	if err != nil {
		l.T.Fatalf("%v", err)
	}
}

func (l *Lab) must(value string, err error) string {
	l.T.Helper()
	l.Check(err)
	return value
}

// Path resolves a name against the home.
func (l *Lab) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.Home, name)
}

// Write writes a file, and the folders above it.
func (l *Lab) Write(name, content string) {
	l.T.Helper()
	l.Check(os.MkdirAll(filepath.Dir(l.Path(name)), 0o755))
	l.Check(os.WriteFile(l.Path(name), []byte(content), 0o644))
}

// Script writes a shell script.
func (l *Lab) Script(name, body string) {
	l.T.Helper()
	// A fork elsewhere would hold the file open for writing, and running it would then fail.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	l.Write(name, "#!/bin/sh\n"+body+"\n")
	l.Check(os.Chmod(l.Path(name), 0o755))
}

// Read returns a file's content, or "" if there is none.
func (l *Lab) Read(name string) string {
	content, _ := os.ReadFile(l.Path(name))
	return string(content)
}

// Exists reports whether there is such a file.
func (l *Lab) Exists(name string) bool {
	_, err := os.Lstat(l.Path(name))
	return err == nil
}

// Configure replaces text in Hermes's config or, if old is empty, adds to its end.
func (l *Lab) Configure(old, replacement string) {
	config := l.Read(".hermes/config.yaml")
	if old == "" {
		l.Write(".hermes/config.yaml", config+replacement)
	} else {
		l.Write(".hermes/config.yaml", strings.Replace(config, old, replacement, 1))
	}
}

// Command returns a command that runs in the lab. Leading NAME=value words set variables.
func (l *Lab) Command(argv ...string) *exec.Cmd {
	env := maps.Clone(l.Env)
	for ; strings.Contains(argv[0], "="); argv = argv[1:] {
		name, value, _ := strings.Cut(argv[0], "=")
		env[name] = value
	}
	path := argv[0]
	for _, folder := range slices.Backward(filepath.SplitList(env["PATH"])) {
		if !strings.Contains(argv[0], "/") && l.Exists(filepath.Join(folder, argv[0])) {
			path = filepath.Join(folder, argv[0])
		}
	}
	ctx, cancel := context.WithCancel(context.Background())
	l.T.Cleanup(cancel)
	command := exec.CommandContext(ctx, path, argv[1:]...)
	command.Dir, command.WaitDelay = l.Home, time.Second
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Away from the terminal that the tests run in.
	for name, value := range env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Begin starts a command with this input, and returns the function that waits for it.
func (l *Lab) Begin(input string, argv ...string) func() Result {
	l.T.Helper()
	var stdout, stderr strings.Builder
	command := l.Command(argv...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &stdout, &stderr
	l.Check(command.Start())
	return func() Result {
		l.T.Helper()
		deadline := time.AfterFunc(Patience, func() { _ = command.Process.Kill() })
		if err := command.Wait(); !deadline.Stop() || err != nil && command.ProcessState == nil && !errors.Is(err, exec.ErrWaitDelay) {
			l.T.Fatalf("%q did not finish: %v\n%s%s", argv, err, &stdout, &stderr)
		}
		return Result{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
	}
}

// Try runs a command.
func (l *Lab) Try(argv ...string) Result {
	l.T.Helper()
	return l.Begin("", argv...)()
}

// Run runs a command that must succeed, and returns its output.
func (l *Lab) Run(argv ...string) string {
	l.T.Helper()
	result := l.Try(argv...)
	if result.Code != 0 {
		l.T.Fatalf("%q exited %d:\n%s%s", argv, result.Code, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// PS returns the rows of `seance ps`.
func (l *Lab) PS(flags ...string) []view.Entry {
	l.T.Helper()
	var entries []view.Entry
	l.Check(json.Unmarshal([]byte(l.Run(append([]string{"seance", "ps", "--json"}, flags...)...)), &entries))
	return entries
}

// Until waits for a condition. If it never holds, the failure shows what evidence returns.
func (l *Lab) Until(what string, holds func() bool, evidence ...func() string) {
	l.T.Helper()
	for pause, deadline := time.Millisecond, time.Now().Add(Patience); !holds(); pause = min(2*pause, 25*time.Millisecond) {
		time.Sleep(pause)
		if time.Now().After(deadline) {
			for _, more := range evidence {
				what += "\n" + more()
			}
			l.T.Fatalf("gave up waiting for %s", what)
		}
	}
}
