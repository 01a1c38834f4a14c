package pty

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestTheQuickSearchesFindWhatPlainOnesDo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"\x1b[", "\x1b[", "\x1b[m", "[", "\x1a", "\x1c", "\x9b", "\x00", "\xff", "Z", "\x1b", "\x1b\xdb", "]"}
	for range 10_000 {
		var output []byte
		for range random.IntN(24) {
			output = append(output, pieces[random.IntN(len(pieces))]...)
		}
		marked := bytes.ReplaceAll(output, []byte("\x1b["), []byte("--"))
		if got, want := nextRareEscape(output), bytes.IndexByte(append(marked, esc), esc); got != want {
			t.Fatalf("in %q: got %d, want %d", output, got, want)
		}
		if got, want := nextCommand(output), bytes.Index(append(output, "\x1b]"...), []byte("\x1b]")); got != want {
			t.Fatalf("in %q: the command is at %d, want %d", output, got, want)
		}
	}
}
