//go:build system

package e2e

import (
	"path/filepath"
	"testing"

	"seance/internal/lab"
	"seance/status"
)

func TestAWorktreeIsListedAndIsNeverResumedInTheCheckout(t *testing.T) {
	bothUIs(t, func(t *testing.T, l *lab.Lab, ui string) {
		l.Write("repository/part/file", "")
		l.Run("sh", "-c", "cd repository && git init -q && git add . && git -c user.name=test -c user.email=test@example.org commit -qm test")
		works := func(s *lab.Session) status.Row {
			s.AwaitState(status.Idle, "")
			l.Run("seance", "send", "--wait", "api", "do run pwd")
			row := s.AwaitRow("the worktree's branch", func(row status.Row) bool { return row.Branch == "hermes/"+filepath.Base(row.Cwd) })
			equal(t, "the folder's parent", filepath.Dir(row.Cwd), l.Path("repository/.worktrees"))
			contains(t, lastToolResult(l), row.Cwd)
			s.HangUp()
			s.AwaitState(status.Exited, "")
			s.Events.Stop()
			return row
		}
		first := works(l.Watch("api", "sh", "-c", "cd repository/part && exec hermes -w "+ui))
		again := works(l.Watch("api", "sh", "-c", "cd repository/part && exec seance resume"))
		equal(t, "the conversation", again.SessionID, first.SessionID)
	})
}
