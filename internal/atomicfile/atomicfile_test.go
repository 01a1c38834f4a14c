package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFailedWriteLeavesTheOldFileAndNothingElse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	if err := Write(path, []byte("old"), nil); err != nil {
		t.Fatal(err)
	}
	refusal := errors.New("refused")
	if err := Write(path, []byte("new"), func(*os.File) error { return refusal }); !errors.Is(err, refusal) {
		t.Fatalf("got %v", err)
	}
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	if string(content) != "old" || len(entries) != 1 {
		t.Fatalf("got %q among %v", content, entries)
	}
}
