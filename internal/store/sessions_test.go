package store

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"seance/status"
)

const secret = "hunter2"

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writer plays a session's loop.
type writer struct {
	*Journal
	row status.Row
}

func begin(t testing.TB, store Store, name string, origin Origin) *writer {
	t.Helper()
	w := &writer{Journal: store.NewJournal()}
	check(t, w.Publish())
	check(t, w.SetOrigin(origin))
	w.row = status.Row{ID: w.ID, Name: name, Agent: status.AgentHermes}
	w.become(status.Idle, "")
	t.Cleanup(w.die)
	return w
}

func (w *writer) become(state status.State, detail string) {
	now := status.Time{Time: time.Now()}
	w.row.Activity = status.Activity{State: state, Confirmed: true, Detail: detail, Since: now}
	w.Add(Record{At: now, Changed: true, Row: w.row})
	w.Flush()
}

// ask puts the secret in each place where a row quotes.
func (w *writer) ask() {
	w.row.Reply, w.row.Title, w.row.TitleIsPrompt = secret, secret, true
	w.row.Prompt = &status.OpenPrompt{ID: "1", Choices: []string{secret}}
	w.row.Conversations = []status.Conversation{{Activity: status.Activity{State: status.NeedsInput, Detail: "Question: " + secret}}}
	w.become(status.NeedsInput, "Pending approval: mysql "+secret)
}

func (w *writer) exit(code *int) {
	w.row.ExitCode = code
	w.become(status.Exited, "")
	w.Close()
}

// die lets go as a killed process does.
func (w *writer) die() {
	w.file.Close()
	w.dir.Close()
	w.number.release()
}

// everything describes each file under a folder, with its content.
func everything(t *testing.T, root string) string {
	var all strings.Builder
	check(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path)
			fmt.Fprintln(&all, path, info.Mode(), info.ModTime(), string(content))
		}
		return err
	}))
	return all.String()
}

func retireDead(t *testing.T, store Store) {
	listing, err := store.List(false)
	check(t, err)
	listing.RetireDead()
}
