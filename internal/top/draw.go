package top

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"seance/internal/control"
	"seance/internal/text"
	"seance/internal/view"
)

const help = `  ↑ ↓ j k g G   Select a session
  Enter         Jump to its terminal
  a             Answer its approval or question
  s             Send it a prompt
  u             Mark it read, or unread
  m             Mute its notifications, or unmute them
  r             Rename it
  i             Interrupt its turn
  x             Kill it
  Tab           Preview screens in place of replies, and back
  /             Filter by name, title, folder, branch, host, state or detail
  Esc           Clear the filter
  q             Quit

  Press any key to go back.`

func (m *model) View() tea.View {
	room := m.room()
	var body []string
	switch {
	case m.mode == helping:
		body = strings.Split(help, "\n")
	case m.showsPrompt():
		body = m.promptLines(room)
	default:
		body = m.table(room)
		body = append(body, m.previewLines(room-len(body))...)
	}
	body = append(body, make([]string, room)...)[:room]
	lines := slices.Concat(m.header(), body, m.footer())
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	screen := tea.NewView(strings.Join(lines, "\n"))
	screen.AltScreen = true
	return screen
}

// room is the number of lines between the header and the footer.
func (m *model) room() int {
	footer := 1 // The footer of an approval says how much is out of sight, so it cannot be asked.
	if m.mode != approving {
		footer = len(m.footer())
	}
	return max(0, m.height-len(m.header())-footer)
}

func (m *model) paint(style view.Style, s string) string {
	return style.Paint(text.Line(s), m.options.Colour)
}

func (m *model) header() []string {
	if m.showsPrompt() {
		return m.promptHeader()
	}
	title := m.paint(view.Bold, "seance") + "  " + cmp.Or(m.counts.String(), "no sessions")
	if m.filter != "" {
		title += m.paint(view.Faint, "  matching "+m.filter)
	}
	lines := []string{title}
	for _, machine := range m.options.Machines {
		if fault := m.faults[machine.Host()]; fault != nil {
			lines = append(lines, m.paint(view.Red, fault.Error()))
		}
	}
	return append(lines, "")
}

// table leaves room for the preview, and scrolls to keep the selection in sight.
func (m *model) table(room int) []string {
	if len(m.rows) == 0 {
		return []string{"Start `hermes` in another terminal, and it will appear here."}
	}
	figure := func(title string, spare int) view.Column { return view.Column{Title: title, Right: true, Spare: spare} }
	table := view.Table{Columns: []view.Column{
		{Title: " "}, view.HostColumn, view.NameColumn, view.StateColumn, view.AgeColumn,
		figure("COST", 3), figure("CTX", 4), figure("TOKENS", 7), figure("CPU", 6), figure("MEM", 6),
		{Title: "BRANCH", Least: 8, Spare: 5}, view.TitleColumn, view.DetailColumn,
	}}
	count := min(len(m.shown), max(1, room*3/5))
	first := max(0, min(m.position()-count/2, len(m.shown)-count))
	now := time.Now()
	for _, s := range m.shown[first : first+count] {
		var pointer, host view.Cell
		name := view.Cell{Text: s.handle}
		if s.key == m.selected {
			pointer = view.Cell{Text: "❯", Style: view.Bold}
			name.Style = view.Bold
		}
		if len(m.options.Machines) > 1 {
			host.Text = s.Host
		}
		cpu, memory := m.usageOf(s)
		table.Lines = append(table.Lines, []view.Cell{
			pointer, host, name, view.State(s.Row), view.Age(s.Row, now),
			{Text: view.Cost(s.CostUSD)}, {Text: view.Percent(s.ContextPercent)}, {Text: view.Tokens(s.Tokens)},
			{Text: cmp.Or(cpu, "-")}, {Text: cmp.Or(memory, "-")}, {Text: s.Branch}, {Text: s.Title}, view.Detail(s.Row),
		})
	}
	return table.Render(m.width, m.options.Colour)
}

func (m *model) usageOf(s session) (cpu, memory string) {
	used, measured := m.usage[s.host][s.id]
	if !measured {
		return "", ""
	}
	return view.Percent(&used.cpu), view.Bytes(used.memory)
}

// previewLines says what a narrow table leaves out, and then shows the start of the last reply,
// or the foot of the screen, where the prompt is.
func (m *model) previewLines(room int) []string {
	at := m.position()
	if at < 0 || room < 3 {
		return nil
	}
	s := m.shown[at]
	cpu, memory := m.usageOf(s)
	labelled := func(figure, label string) string {
		if figure == "" {
			return ""
		}
		return figure + label
	}
	facts := view.Joined(" · ", view.Folder(s.Cwd), s.Branch, view.Cost(s.CostUSD), labelled(view.Percent(s.ContextPercent), " context"),
		labelled(view.Tokens(s.Tokens), " tokens"), labelled(cpu, " CPU"), memory, s.Model)
	lines := []string{
		m.rule(view.Joined(" · ", s.handle, s.Title), fmt.Sprintf("%d of %d", at+1, len(m.shown))),
		m.paint(view.Faint, facts),
	}
	room -= len(lines)
	switch wanted := m.wantedPreview(); {
	case m.preview.key != wanted.key || m.preview.op != wanted.op:
		return lines
	case wanted.op == control.Reply:
		return append(lines, m.replyLines(room)...)
	}
	var screen []string
	for line := range strings.Lines(text.Block(m.preview.text)) {
		if strings.Trim(line, " \n│┃║─") != "" {
			screen = append(screen, ansi.Truncate(strings.TrimSuffix(line, "\n"), m.width, ""))
		}
	}
	return append(lines, screen[max(0, len(screen)-room):]...)
}

func (m *model) replyLines(room int) []string {
	start := text.Block(text.Clip(m.preview.text, 2*room*m.width+1))
	wrapped := strings.Split(ansi.Wrap(strings.ReplaceAll(start, "\t", "    "), m.width, ""), "\n")
	lines := slices.DeleteFunc(wrapped, func(line string) bool { return strings.TrimSpace(line) == "" })
	if len(lines) > room {
		lines[room-1] += " …"
	}
	return lines[:min(len(lines), room)]
}

// rule draws a line across the screen, with words at each end. Those on the right are kept whole.
func (m *model) rule(left, right string) string {
	right = " " + right + " ──"
	left = "── " + ansi.Truncate(text.Line(left), max(1, m.width-ansi.StringWidth(right)-5), "…") + " "
	return m.paint(view.Faint, left+strings.Repeat("─", max(1, m.width-ansi.StringWidth(left+right)))+right)
}

func (m *model) promptHeader() []string {
	asks := " asks"
	if m.mode == approving {
		asks = " wants approval for"
	}
	state := "this prompt has closed"
	if now := m.rows[m.target.key]; now.Prompt != nil && now.Prompt.ID == m.prompt.id {
		state = cmp.Or(view.TimeLeft(&now, time.Now()), "waiting")
	}
	about := view.Joined(" · ", m.target.host, view.Folder(m.target.Cwd), m.target.Branch, m.target.Title)
	return []string{m.paint(view.Orange, m.target.handle+asks), m.rule(about, state)}
}

func (m *model) promptLines(room int) []string {
	switch page := &m.prompt; {
	case page.fault != nil:
		return m.wrapped(view.Red, page.fault.Error())
	case !page.fetched:
		return []string{m.paint(view.Faint, "Fetching the whole text…")}
	default:
		return slices.Clone(page.lines[page.first:min(len(page.lines), page.first+room)])
	}
}

func (m *model) wrapped(style view.Style, s string) []string {
	lines := strings.Split(ansi.Wrap(strings.TrimSpace(text.Line(s)), m.width, ""), "\n")
	for i, line := range lines {
		lines[i] = m.paint(style, line)
	}
	return lines
}

// input shows the end of the line that is being typed.
func (m *model) input(label string) []string {
	typed := text.Line(strings.ReplaceAll(m.typed, "\n", "⏎"))
	lines := strings.Split(ansi.Hardwrap(text.Line(label)+typed+"▏", m.width, true), "\n")
	return lines[max(0, len(lines)-max(1, m.height/3)):]
}

func (m *model) footer() []string {
	switch m.mode {
	case filtering:
		return m.input("Filter: ")
	case sending:
		return m.input("Send to " + m.target.handle + ": ")
	case renaming:
		return m.input("Rename " + m.target.handle + " to: ")
	case answering:
		return append(m.choices(), m.input("Answer: ")...)
	case approving:
		return []string{m.approvalKeys()}
	case interrupting:
		return m.wrapped(view.Orange, "Interrupt "+m.target.handle+"? y yes · n no")
	case killing:
		return m.wrapped(view.Orange, "Kill "+m.target.handle+"? y yes · n no")
	}
	if m.message != "" {
		lines := m.wrapped(view.Plain, m.message)
		return lines[:min(len(lines), max(1, m.height/3))]
	}
	return []string{m.paint(view.Faint, "Enter jump · a answer · s send · u read · m mute · / filter · ? help · q quit")}
}

func (m *model) choices() []string {
	keys := "Enter sends · ↑ ↓ scroll · Esc cancels"
	var lines []string
	for _, choice := range m.target.Prompt.Choices {
		lines = append(lines, m.paint(view.Plain, "  • "+choice))
	}
	if len(lines) > 0 {
		keys = "Tab picks a choice · " + keys
	}
	return append(lines[:min(len(lines), m.height/3)], m.paint(view.Faint, keys))
}

func (m *model) approvalKeys() string {
	switch {
	case !m.prompt.fetched:
		return "n deny · Esc cancel"
	case !m.prompt.seenWhole:
		return m.paint(view.Orange, fmt.Sprintf("↓ Space: %d more lines to read before allowing", m.prompt.below(m.room()))) + " · n deny · Esc cancel"
	case len(m.prompt.lines) > m.room():
		return "y allow once · n deny · ↑ ↓ scroll · Esc cancel"
	}
	return "y allow once · n deny · Esc cancel"
}
