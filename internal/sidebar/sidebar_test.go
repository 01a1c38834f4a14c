package sidebar

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"

	"seance/status"
)

// app plays the Séance app, and passes on each call that it gets.
func app(t *testing.T) (*Pane, <-chan string) {
	folder, err := os.MkdirTemp("/tmp", "app") // Short, because the paths of sockets are.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	listener, err := net.Listen("unix", filepath.Join(folder, "socket"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	calls := make(chan string, 10)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			var call struct {
				Method string
				Params params
			}
			_ = json.NewDecoder(conn).Decode(&call)
			fmt.Fprintln(conn, `{"ok": true}`)
			conn.Close()
			calls <- fmt.Sprint(call.Method, " ", call.Params)
		}
	}()
	return &Pane{listener.Addr().String(), 1, 2}, calls
}

func TestTheSidebarCountsBackgroundJobs(t *testing.T) {
	pane, calls := app(t)
	idle := status.Activity{State: status.Idle}
	rows := []status.Row{{Activity: idle}, {Activity: idle, Background: 2}, {Activity: idle, Background: 2}, {Activity: status.Activity{State: status.Exited}}}
	changed := make(chan struct{})
	close(changed)
	pane.Mirror(func() (status.View, <-chan struct{}) {
		row := rows[0]
		rows = rows[1:]
		return status.View{Row: row}, changed
	})
	pane.Clear(true)
	for _, want := range []string{
		"workspace.set_status map[display_name:Hermes is_agent:true key:hermes-2 priority:5 value:Idle workspace_id:1]",
		"workspace.set_subagent_counts map[background:2 subagents:0 workspace_id:1]",
		"workspace.set_subagent_counts map[background:0 subagents:0 workspace_id:1]",
		"workspace.clear_status map[key:hermes-2 workspace_id:1]",
	} {
		if got := <-calls; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
