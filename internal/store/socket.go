package store

import (
	"fmt"
	"os"
	"path/filepath"
)

// atShortPath calls use with a path to the folder's socket that is shorter than the limit: if need
// be, through a link in a private folder that lasts as long as the call.
func atShortPath(dir string, limit int, use func(address string) error) error {
	if address := filepath.Join(dir, SocketFile); len(address) < limit {
		return use(address)
	}
	nearby, err := os.MkdirTemp("/tmp", "seance") // TMPDIR may be as long as the path that it should shorten.
	if err != nil {
		return fmt.Errorf("cannot make a short path to the session's socket: %w", err)
	}
	defer os.Remove(nearby)
	link := filepath.Join(nearby, "s")
	if err := os.Symlink(dir, link); err != nil {
		return fmt.Errorf("cannot make a short path to the session's socket: %w", err)
	}
	defer os.Remove(link)
	return use(filepath.Join(link, SocketFile))
}
