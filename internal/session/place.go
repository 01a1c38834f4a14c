package session

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"seance/internal/text"
	"seance/status"
)

// followPlace keeps the branch current. It looks when the row changes, and so never while idle.
func (s *Session) followPlace() {
	type moment struct {
		cwd, detail string
		state       status.State
	}
	var last moment
	branch := ""
	for {
		view, changed := s.watch()
		if view.State == status.Exited {
			return
		}
		if view.Cwd != last.cwd && last.cwd != "" && s.OnMove != nil {
			s.OnMove(view.Cwd)
		}
		if now := (moment{view.Cwd, view.Detail, view.State}); now != last {
			last = now
			if found := branchOf(view.Cwd); found != branch {
				branch = found
				s.deliver(signals(status.Signal{Kind: status.Located, Source: status.Process, Branch: branch}))
			}
		}
		<-changed
	}
}

// branchOf reads the repository's files. Running git would cost a process, and obey that repository's config.
func branchOf(folder string) string {
	const branchLimit = 100
	for filepath.IsAbs(folder) {
		repository := filepath.Join(folder, ".git")
		if elsewhere, linked := strings.CutPrefix(firstLine(repository), "gitdir: "); linked { // A worktree or a submodule.
			repository = elsewhere
			if !filepath.IsAbs(elsewhere) {
				repository = filepath.Join(folder, elsewhere)
			}
		}
		if head := firstLine(filepath.Join(repository, "HEAD")); head != "" {
			// With reftables the file is only a placeholder.
			if name, onBranch := strings.CutPrefix(head, "ref: refs/heads/"); onBranch && name != ".invalid" {
				return text.Clip(text.Line(name), branchLimit)
			}
			return ""
		}
		if folder == filepath.Dir(folder) {
			break
		}
		folder = filepath.Dir(folder)
	}
	return ""
}

func firstLine(path string) string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, 4096))
	line, _, _ := strings.Cut(string(start), "\n")
	return strings.TrimSpace(line)
}
