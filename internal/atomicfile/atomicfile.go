// Package atomicfile replaces files so that a reader sees the old content or the new, never a part.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// TemporaryPattern matches what a writer that was killed may leave beside the file.
const TemporaryPattern = ".seance-*"

// Write writes a private file under another name, lets finish adjust it, and renames it. The
// folder must exist, and finish may be nil.
func Write(path string, content []byte, finish func(*os.File) error) error {
	next, err := os.CreateTemp(filepath.Dir(path), TemporaryPattern)
	if err != nil {
		return err
	}
	_, err = next.Write(content)
	if err == nil && finish != nil {
		err = finish(next)
	}
	err = errors.Join(err, next.Close())
	if err == nil {
		err = os.Rename(next.Name(), path)
	}
	if err != nil {
		_ = os.Remove(next.Name())
	}
	return err
}
