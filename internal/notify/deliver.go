package notify

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"seance/internal/config"
	"seance/internal/install"
	"seance/internal/mask"
	"seance/internal/sidebar"
	"seance/internal/text"
	"seance/internal/usercommand"
	"seance/internal/view"
	"seance/status"
)

const (
	// notifierTime bounds a call to the desktop, and actionTime what a click sets off.
	notifierTime = 5 * time.Second
	actionTime   = 30 * time.Second
	// reportTime is how long the report of a click that failed may stay.
	reportTime = time.Minute
	bell       = "\a"
)

// Routes are the ways to reach the user, and those from a notification back to its session.
type Routes struct {
	Settings config.Settings
	Pane     *sidebar.Pane // Nil outside the Séance app.
	// Print writes to the terminal, unless this is a bad moment. It is nil without a terminal.
	Print func(sequence string) bool
	// Host is the SSH destination of the session's machine, or "" for this one.
	Host string
	// Handle returns what the user would write for SESSION.
	Handle func(status.Row) string
	// Answer answers the prompt with this id, and no other.
	Answer func(ctx context.Context, prompt, answer string) error
}

// desktop is a system's way of showing notifications.
type desktop struct {
	// show returns once the notification is gone or, if nothing can be heard of it, once it is up.
	// Meanwhile it reports each click, with no button for one on the notification itself.
	show func(ctx context.Context, said message, clicked func(*button)) error
	// check returns why show would fail.
	check func() error
	// permission, if set, is one without which show succeeds and shows nothing.
	permission string
}

// Deliver shows the notice by the first route that works, and runs the user's command as well.
func (r Routes) Deliver(ctx context.Context, notice Notice) { r.deliver(ctx, thisDesktop(), notice) }

func (r Routes) deliver(ctx context.Context, screen desktop, notice Notice) {
	name := view.Joined(" on ", mask.Prose(r.Handle(notice.Row), 2*nameLimit), text.Line(r.Host))
	said := notice.message(name, time.Now())
	if argv := r.Settings.NotifyCommand; len(argv) > 0 {
		go func() {
			defer contain()
			// There is nowhere to report to; `seance doctor` checks that it exists.
			_ = usercommand.Run(context.Background(), argv, notice.Row, "SEANCE_TITLE="+said.title, "SEANCE_BODY="+said.oneLine())
		}()
	}
	if r.Pane != nil && r.Pane.Notify(said.title, said.oneLine()) == nil || !r.Settings.DesktopNotifications {
		return
	}
	back := &reactions{routes: r, screen: screen, notice: notice, name: name}
	if screen.permission == "" {
		// A desktop that is only slow may still show it, and twice is worse than late.
		if err := screen.show(ctx, said, back.click); err != nil && !errors.Is(err, context.DeadlineExceeded) && r.Print != nil {
			r.print(ctx, terminalSequence(said))
		}
		return
	}
	// This desktop may show nothing, so the terminal comes first, and is at least rung.
	sequence := bell
	if r.Print != nil {
		sequence = terminalSequence(said)
	}
	if sequence == bell {
		_ = screen.show(ctx, said, back.click)
	}
	if r.Print != nil {
		r.print(ctx, sequence)
	}
}

// print waits for the program to finish the sequence or character that it is in the middle of.
func (r Routes) print(ctx context.Context, sequence string) {
	ctx, cancel := context.WithTimeout(ctx, actionTime)
	defer cancel()
	for ctx.Err() == nil && !r.Print(sequence) {
		time.Sleep(100 * time.Millisecond)
	}
}

// reactions carries out the clicks on one notification.
type reactions struct {
	routes   Routes
	screen   desktop
	notice   Notice
	name     string
	answered bool
}

func (r *reactions) click(pressed *button) {
	if pressed == nil {
		go r.jump()
		return
	}
	if r.answered { // A double click.
		return
	}
	// Not the notice's context, which the answer itself ends.
	ctx, cancel := context.WithTimeout(context.Background(), actionTime)
	defer cancel()
	err := r.routes.Answer(ctx, r.notice.Prompt.ID, pressed.answer)
	r.answered = err == nil
	if err != nil {
		go r.report(r.name+" did not take “"+pressed.label+"”", err.Error())
	}
}

// jump runs the verb, so that no fault in a window system's client can end the process that
// Hermes depends on.
func (r *reactions) jump() {
	defer contain()
	ctx, cancel := context.WithTimeout(context.Background(), actionTime)
	defer cancel()
	self, err := install.Self()
	var output []byte
	if err == nil {
		command := exec.CommandContext(ctx, self, "jump", "--host="+r.routes.Host, "--", r.notice.Row.ID)
		command.Args[0] = "seance"
		command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		command.WaitDelay = time.Second
		output, err = command.CombinedOutput()
	}
	if told := strings.TrimSpace(string(output)); told != "" {
		r.report("Where "+r.name+" is", strings.TrimPrefix(told, "seance: "))
	} else if err != nil {
		r.report("Cannot jump to "+r.name, err.Error())
	}
}

// report tells the user, who has just clicked, what came of it.
func (r *reactions) report(title, body string) {
	defer contain()
	ctx, cancel := context.WithTimeout(context.Background(), reportTime)
	defer cancel()
	_ = r.screen.show(ctx, message{title: title, body: text.Line(body)}, r.click) // There is no other way to say it.
}

var errNoDesktop = errors.New("there is no desktop in this session")

// Destination says where this terminal's notifications would go.
func Destination() string { return thisDesktop().destination() }

func (d desktop) destination() string {
	if d.permission != "" && terminalSequence(message{}) != bell {
		return "notifications go to the terminal, which must be allowed to show them"
	}
	if err := d.check(); err != nil {
		return "notifications go to the terminal, because " + err.Error()
	}
	if d.permission != "" {
		return "notifications ring the bell, and go to the desktop only if " + d.permission
	}
	return "notifications go to the desktop"
}
