package status

import "time"

// Kind names a signal. Those from hooks are the event names on the pipe.
type Kind string

// Signals from Hermes's hooks.
const (
	SessionStart     Kind = "session-start"
	PromptSubmit     Kind = "prompt-submit"
	PreToolUse       Kind = "pre-tool-use"
	PostToolUse      Kind = "post-tool-use"
	LLMComplete      Kind = "llm-complete"
	ApprovalRequest  Kind = "approval-request"
	ApprovalResponse Kind = "approval-response"
	SessionEnd       Kind = "session-end"
	Interrupt        Kind = "interrupt"

	TurnEnd         Kind = "turn-end" // The plugin saw a turn end for which no hook fired.
	APIResponse     Kind = "api-response"
	APIError        Kind = "api-error"
	InputRequest    Kind = "input-request"
	InputResolved   Kind = "input-resolved"
	SubagentStart   Kind = "subagent-start"
	SubagentStop    Kind = "subagent-stop"
	ConversationEnd Kind = "conversation-end"
	Resync          Kind = "resync" // Events were lost; what is still open follows.

	Ready            Kind = "ready"      // The UI is up.
	WorkStart        Kind = "work-start" // Hermes is busy with what is no turn, such as compressing.
	WorkEnd          Kind = "work-end"
	JobStart         Kind = "job-start" // A tool goes on in the background.
	JobEnd           Kind = "job-end"
	ConversationOpen Kind = "conversation-open" // The UI has moved to a conversation, with no turn.
	Titled           Kind = "title"
	Undone           Kind = "undone" // The last turn was taken back.
)

// Signals from elsewhere. Ctrl-C is an Interrupt whose source is Keys.
const (
	Enter      Kind = "enter"
	Redraw     Kind = "redraw"
	Reported   Kind = "report"
	Start      Kind = "start"
	Stop       Kind = "stop"
	Continue   Kind = "continue"
	Exit       Kind = "exit"
	WorkerGone Kind = "worker-gone" // The process whose plugin reported turns has ended.
	Timeout    Kind = "timeout"
	Rename     Kind = "rename"
	Located    Kind = "located" // The branch of the row's folder is known.
	Mute       Kind = "mute"
	Unmute     Kind = "unmute"
	Read       Kind = "read"
	Unread     Kind = "unread"
)

// Source is where a signal was seen.
type Source string

// The sources of signals.
const (
	Process Source = "process"
	Hook    Source = "hook"
	Reports Source = "report"
	Screen  Source = "screen"
	Keys    Source = "keys"
	Clock   Source = "clock"
	User    Source = "user"
)

// Signal is one observation. Each kind uses the few fields that it needs.
type Signal struct {
	Kind     Kind
	Source   Source
	At       time.Time
	Attended bool // Somebody is at the terminal.

	PID          int  // The process whose plugin reported it.
	FromPlugin   bool // Otherwise a hook came from `seance ctl`, which speaks for the whole session.
	Turn         string
	Conversation string
	OfSubagent   bool // The turn is a subagent's.
	Side         bool // The turn runs beside the conversation, and leaves the prompt free.
	Surface      string
	Habits       Habits // Of that surface.
	Model        string
	Cwd          string

	Watched bool       // The plugin will report this turn's end, however it comes.
	Key     string     // Pairs a tool, prompt, subagent, work or job with its end.
	Tool    string     // The name of a tool that starts.
	Ask     PromptKind // Set when the signal opens or closes a prompt.
	Subject string     // The command or question of a prompt that opens, as a row may show it.
	Request Request    // What the plugin says of the prompt that this opens; of one that it closes, the handle.
	Choice  string     // The answer to an approval.
	Reply   string
	Cause   string // Why a request or a turn failed, in our own words.
	Retry   string // What to show while Hermes waits to try again.
	Outcome Outcome
	Tokens  int64
	Open    []string // Resync: the turns that are still open.

	TimedOut  bool          // Nobody answered the prompt that this closes.
	Followed  bool          // A turn will follow the turn, work or job that ends.
	Delay     time.Duration // How long Hermes may take to get round to that turn, beyond the usual.
	InTurn    bool          // The work is part of a turn, which may have had no hook yet.
	Stopping  bool          // That turn was told to stop before its first hook, and ends with the work unless one comes.
	Work      string        // What Hermes is busy with, as a row shows it.
	Goal      Goal
	Title     string
	Opening   string   // The start of a turn's prompt.
	ReplyLine string   // The start of the reply, as a row shows it.
	Cost      *float64 // In US dollars, since the last one reported.
	Context   *float64 // How full the context is, in percent; negative once that is unknown.

	Branch string // Located.
	Look   Look   // Redraw.
	Report Report // Reported.
	Name   string // Rename.
	Code   *int   // Exit: nil when it could not be learned.
}

// Goal is the state of a goal, which Hermes pursues over many turns.
type Goal string

// The states of a goal.
const (
	GoalActive Goal = "active"
	GoalDone   Goal = "done"
	GoalPaused Goal = "paused"
	GoalParked Goal = "parked"
)

// Habits is how a surface behaves, where surfaces differ.
type Habits struct {
	Unattended      bool // Nobody types into it, as with a gateway.
	OneConversation bool // It has one at a time, and can leave it without a hook.
	StopsAtPrompt   bool // Ctrl-C at a prompt ends the turn, besides denying the prompt.
	KeepsQueue      bool // Each prompt typed during a turn gets a turn of its own, even after Ctrl-C.
	StartsLate      bool // It shows a turn, and takes Ctrl-C, before the turn has begun and can be stopped.
}

// Report is what a program says of its own status. Whatever it prints can forge one.
type Report struct {
	State   ReportState
	Ask     PromptKind // Blocked: what for, if it says.
	Message string     // Blocked: the command or question, as a row may show it.
	App     string
}

// ReportState is a state as programs name it.
type ReportState string

// The states of a report.
const (
	ReportIdle    ReportState = "idle"
	ReportWorking ReportState = "working"
	ReportBlocked ReportState = "blocked"
	ReportDone    ReportState = "done"
	ReportError   ReportState = "error"
	ReportCleared ReportState = "clear" // No report stands any more.
)

// PromptKind is what Hermes waits for.
type PromptKind string

// The kinds of prompt.
const (
	Approval PromptKind = "approval"
	Question PromptKind = "question"
	Password PromptKind = "password"
)

// Request is what the plugin knows of a prompt. It stays in the session's memory.
type Request struct {
	Handle  string // The plugin's name for the prompt.
	Address string // Where the plugin takes an answer; "" if it cannot apply one.
	Whole   string // The command or question, unmasked.
	Choices []string
	Expires time.Time

	Turn       string   // The plugin's name for the turn.
	Exact      bool     // The row's detail is the whole text, unmasked.
	Partial    bool     // Whole is not all of it.
	RawChoices []string // The choices as Hermes takes them.
}

// Prompt is one open request for input.
type Prompt struct {
	Serial   int // Counts the session's prompts, from 1.
	Kind     PromptKind
	Text     string
	Hooked   bool // A hook opened it, so one will report the answer.
	Reported bool // Only the program's own report tells of it, so it must not be answered.
	ID       string
	Request

	pid     int
	key     string
	generic bool // From the human-input hooks, which repeat what older hooks say.
}

func (p Prompt) public() *OpenPrompt {
	open := &OpenPrompt{ID: p.ID, Kind: p.Kind, Choices: p.Choices, Answerable: p.Address != "", Exact: p.Exact}
	if !p.Expires.IsZero() {
		open.Expires = &Time{p.Expires}
	}
	return open
}

// Detail is the prompt as a row shows it.
func (p Prompt) Detail() string {
	label := "Waiting for user input"
	switch p.Kind {
	case Approval:
		label = "Pending approval"
	case Password:
		return label + ": password"
	}
	return labelled(label, p.Text)
}

// Look is what a screen of Hermes's says. The zero value says nothing.
type Look struct {
	State   State // Running, NeedsInput or Idle.
	Ask     PromptKind
	Surface string
	Habits  Habits // Of that surface.
	Draft   bool   // There is text at the prompt.
	Shell   bool   // That text is a shell command, which looks busy but is no turn.
}
