package hermes

import "path/filepath"

// WorktreeOption makes Hermes work in a new worktree of the folder's repository.
const WorktreeOption = "--worktree"

// IsWorktree reports whether Hermes made this folder. It mostly removes one as it exits, and has no
// way to take one up again: the classic UI moves back to where the conversation began.
func IsWorktree(folder string) bool {
	made, _ := filepath.Match("hermes-*", filepath.Base(folder))
	return made && filepath.Base(filepath.Dir(folder)) == ".worktrees"
}
