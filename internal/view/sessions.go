package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"seance/internal/proc"
	"seance/status"
)

// Entry is a row as `seance ps` prints it, with its processes if they were asked for.
type Entry struct {
	status.Row
	Processes []proc.Process `json:"processes,omitzero"`
}

// The columns that `ps` and `top` share. Together they fit 80 columns.
var (
	HostColumn   = Column{Title: "HOST", Least: 8, Spare: 1}
	NameColumn   = Column{Title: "NAME", Least: 14, Suffix: ':'}
	StateColumn  = Column{Title: "STATE"}
	AgeColumn    = Column{Title: "FOR", Right: true}
	TitleColumn  = Column{Title: "TITLE", Least: 10, Spare: essential}
	DetailColumn = Column{Title: "DETAIL", Least: 24}
)

// Sessions returns the table of `seance ps`.
func Sessions(entries []Entry, withHost bool, now time.Time) Table {
	handles := HandlesOf(entries)
	id := Column{Title: "ID", Spare: 5}
	if slices.ContainsFunc(entries, func(entry Entry) bool { return !handles.Finds(&entry.Row) }) {
		id.Spare = 1
	}
	table := Table{Lines: make([][]Cell, 0, len(entries)), Columns: []Column{
		HostColumn, id, NameColumn, StateColumn, AgeColumn,
		{Title: "FOLDER", Least: 12, KeepTail: true, Spare: 4}, {Title: "BRANCH", Least: 8, Spare: 3},
		TitleColumn, DetailColumn,
	}}
	add := func(cells ...Cell) { table.Lines = append(table.Lines, cells) }
	for i := range entries {
		row := &entries[i].Row
		var host Cell
		if withHost {
			host.Text = row.Host
		}
		add(host, Cell{row.ID, Faint}, Cell{handles.Of(row), Bold}, State(row), Age(row, now),
			Cell{Text: Folder(row.Cwd)}, Cell{Text: row.Branch}, Cell{Text: row.Title}, Detail(row))
		for _, conversation := range row.Conversations {
			chat := &status.Row{Activity: conversation.Activity, Agent: row.Agent}
			add(Cell{}, Cell{}, Cell{"└ " + conversation.SessionID, Faint}, State(chat), Age(chat, now),
				Cell{}, Cell{}, Cell{conversation.Surface, Faint}, Detail(chat))
		}
		for _, member := range entries[i].Processes {
			add(Cell{Text: processLine(member)})
		}
	}
	return table
}

func processLine(member proc.Process) string {
	return fmt.Sprintf("%9d %4.0f%% %6s  %s%s", member.PID, member.CPU, Bytes(member.Memory), strings.Repeat("  ", member.Depth), member.Command)
}

// Handles counts the live sessions of each name on each host.
type Handles map[[2]string]int

// HandlesOf returns the handles of these sessions.
func HandlesOf(entries []Entry) Handles {
	handles := make(Handles, len(entries))
	for i := range entries {
		if row := &entries[i].Row; row.State != status.Exited {
			handles[[2]string{row.Host, row.Name}]++
		}
	}
	return handles
}

func (h Handles) shared(row *status.Row) bool { return h[[2]string{row.Host, row.Name}] > 1 }

// Of returns the session's name, with its number if another live session has that name too.
func (h Handles) Of(row *status.Row) string {
	if h.shared(row) && h.Finds(row) {
		return row.Name + ":" + strconv.Itoa(row.Number)
	}
	return row.Name
}

// Finds reports whether the handle is enough for SESSION. An earlier seance gave no numbers.
func (h Handles) Finds(row *status.Row) bool {
	return row.State != status.Exited && (row.Number > 0 || !h.shared(row))
}
