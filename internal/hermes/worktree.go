package hermes

import "path/filepath"

// WorktreeOption makes Hermes work in a new worktree of the folder's repository.
const WorktreeOption = "--worktree"

// IsWorktree reports whether Hermes made this folder. It mostly removes one as it exits, and
// only the shared daemon takes one up again: the classic UI moves back to where the conversation began.
func IsWorktree(folder string) bool {
	made, _ := filepath.Match("hermes-*", filepath.Base(folder))
	return made && filepath.Base(filepath.Dir(folder)) == ".worktrees"
}

// SharesRepository reports whether the folder is in the repository of one of Hermes's worktrees.
func SharesRepository(worktree, folder string) bool {
	resolved, err := filepath.EvalSymlinks(folder) // As git has resolved the worktree.
	within, _ := filepath.Rel(filepath.Dir(filepath.Dir(worktree)), resolved)
	return err == nil && filepath.IsLocal(within)
}
