package top

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"seance/internal/client"
	"seance/internal/control"
	"seance/internal/view"
	"seance/status"
)

// session is a row as the list shows it.
type session struct {
	key
	*status.Row
	handle string
}

type model struct {
	ctx     context.Context
	options Options
	mail    *mailbox

	rows     map[key]status.Row
	usage    map[string]map[string]usage
	faults   map[string]error
	counts   view.Counts
	shown    []session
	selected key
	filter   string

	mode    mode
	target  session // The session as it was when its dialog opened.
	typed   string
	unsent  map[key]string // Prompts that could not be sent, for another try.
	prompt  promptPage
	message string

	preview       preview
	peeking       bool
	screenWanted  bool // The preview shows the screen even where there is a reply.
	width, height int
}

type (
	tick    struct{}
	outcome struct {
		message string
		of      key
		unsent  string
	}
	preview struct {
		previewOf
		text string
		at   time.Time
	}
	previewOf struct {
		key
		activity status.Activity
		op       control.Op
	}
)

func newModel(ctx context.Context, options Options, mail *mailbox) *model {
	return &model{
		ctx: ctx, options: options, mail: mail, width: 80, height: 24, unsent: map[key]string{},
		rows: map[key]status.Row{}, usage: map[string]map[string]usage{}, faults: map[string]error{},
	}
}

func nextTick() tea.Cmd {
	return tea.Every(time.Second, func(time.Time) tea.Msg { return tick{} })
}

func (m *model) Init() tea.Cmd { return tea.Batch(m.mail.take, nextTick()) }

func (m *model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	var next tea.Cmd
	switch message := message.(type) {
	case news:
		m.absorb(message)
		next = m.mail.take
	case tick:
		next = nextTick()
	case preview:
		m.preview = message
		m.peeking = false
	case fetchedPrompt:
		m.prompt.receive(message, m.width)
	case outcome:
		m.message = message.message
		if message.unsent != "" {
			m.unsent[message.of] = message.unsent
		}
	case tea.WindowSizeMsg:
		m.width, m.height = message.Width, message.Height
		m.prompt.wrap(m.width)
	case tea.PasteMsg:
		m.paste(message.Content)
	case tea.KeyPressMsg:
		next = m.press(message)
	}
	if m.showsPrompt() {
		m.prompt.settle(m.room())
	}
	return m, tea.Batch(next, m.peek())
}

func (m *model) absorb(n news) {
	maps.Copy(m.rows, n.rows)
	maps.Copy(m.usage, n.usage)
	maps.Copy(m.faults, n.faults)
	maps.DeleteFunc(m.rows, func(k key, row status.Row) bool {
		// What a failed host last said may no longer be true.
		return row.State == status.Exited || n.faults[k.host] != nil
	})
	m.arrange()
}

// arrange filters and sorts. The selection is a session, not a line: it is chosen for the user
// only once, and if that session goes, nothing is selected until they move.
func (m *model) arrange() {
	keys := slices.Collect(maps.Keys(m.rows))
	entries := make([]view.Entry, len(keys))
	for i, key := range keys {
		entries[i].Row = m.rows[key]
	}
	m.counts = view.Count(entries)
	handles := view.HandlesOf(entries)
	m.shown = m.shown[:0]
	for i, key := range keys {
		row := &entries[i].Row
		if s := (session{key, row, handles.Of(row)}); s.matches(m.filter) {
			m.shown = append(m.shown, s)
		}
	}
	slices.SortFunc(m.shown, func(a, b session) int { return status.ByUrgency(*a.Row, *b.Row) })
	if m.selected == (key{}) && len(m.shown) > 0 {
		m.selected = m.shown[0].key
	}
}

func (s session) matches(filter string) bool {
	if filter == "" {
		return true
	}
	about := strings.Join([]string{s.id, s.handle, s.Title, s.Cwd, s.Branch, s.host, view.State(s.Row).Text, view.Detail(s.Row).Text}, " ")
	return strings.Contains(strings.ToLower(about), strings.ToLower(filter))
}

func (m *model) position() int {
	return slices.IndexFunc(m.shown, func(s session) bool { return s.key == m.selected })
}

func (m *model) machine(host string) client.Machine {
	machines := m.options.Machines
	return machines[slices.IndexFunc(machines, func(machine client.Machine) bool { return machine.Host() == host })]
}

// wantedPreview is the last reply of an idle session that has one, and else the screen.
func (m *model) wantedPreview() previewOf {
	row := m.rows[m.selected]
	if row.State == status.Idle && row.Reply != "" && !m.screenWanted {
		return previewOf{m.selected, row.Activity, control.Reply}
	}
	return previewOf{m.selected, row.Activity, control.Peek}
}

// peek fetches the preview when the selection or its row has changed, or a screen is stale.
func (m *model) peek() tea.Cmd {
	wanted := m.wantedPreview()
	stale := wanted.op == control.Peek && time.Since(m.preview.at) > pace(wanted.host)/3
	if m.peeking || m.preview.previewOf == wanted && !stale || m.position() < 0 {
		return nil
	}
	m.peeking = true
	machine := m.machine(wanted.host)
	return func() tea.Msg {
		ctx, cancel := client.WithTimeout(m.ctx, pace(wanted.host))
		defer cancel()
		content, err := machine.Ask(ctx, wanted.id, control.Request{Op: wanted.op})
		if err != nil {
			content = "No preview: " + err.Error()
		}
		return preview{wanted, content, time.Now()}
	}
}
