package pty

import (
	"slices"
	"strings"
	"testing"
)

func drawn(writes ...string) *Screen {
	screen := NewScreen()
	screen.Resize(20, 4)
	for _, write := range writes {
		screen.Feed([]byte(write))
	}
	return screen
}

func TestATitleIsReadWholeAndNeverDrawn(t *testing.T) {
	for _, end := range []string{"\a", "\x1b\\"} {
		screen := drawn()
		for _, b := range []byte("A\x1b]0;✓ x" + end + "\x1b[6n\x1bP✓\x1b\\B") {
			screen.Feed([]byte{b})
			screen.CatchUp()
		}
		if shot := screen.Snapshot(); shot.Title != "✓ x" || shot.Lines[0] != "AB" {
			t.Errorf("got title %q and lines %q", shot.Title, shot.Lines)
		}
	}
}

func TestAFloodLosesThePictureUntilItIsRedrawnButKeepsTheTitle(t *testing.T) {
	screen := drawn(append([]string{"\x1b]2;⏳ kept\a"}, slices.Repeat([]string{strings.Repeat("flood\r\n", 500)}, 500)...)...)
	if cap(screen.backlog) > 2*backlogLimit {
		t.Fatalf("the backlog grew to %d", cap(screen.backlog))
	}
	if shot := screen.Snapshot(); !shot.Lost || shot.Title != "⏳ kept" {
		t.Fatalf("got %+v", shot)
	}
	screen.Feed([]byte("\x1b[J❯ "))
	if shot := screen.Snapshot(); shot.Lost || shot.BeforeCursor != "❯ " {
		t.Fatalf("got %+v", shot)
	}
}

func TestAFloodHoldsUpOurOwnOutputOnlyWhileItMayBeOneLongString(t *testing.T) {
	if !drawn(slices.Repeat([]string{strings.Repeat("flood\r\n", 500)}, 500)...).atBoundary() {
		t.Error("there is no boundary after a flood of lines")
	}
	image := drawn(append([]string{"\x1b]1337;File=:"}, slices.Repeat([]string{strings.Repeat("QUJD", 1000)}, 500)...)...)
	if image.atBoundary() {
		t.Error("there is a boundary in the middle of an image")
	}
	image.Feed([]byte("\a\r\n"))
	if !image.atBoundary() {
		t.Error("there is no boundary after the image")
	}
}

func TestBoundaries(t *testing.T) {
	for output, want := range map[string]bool{
		"": true, "é": true, "\x1b[1m": true, "\x1b]0;x\a": true, "\x1b(B": true,
		"\xe2\x9c": false, "\xf0\x9f\x8e": false, "\x1b": false, "\x1b[3": false, "\x1b]0;x": false, "\x1bPx\a": false, "\x1b(": false,
	} {
		if got := drawn(output).atBoundary(); got != want {
			t.Errorf("after %q: %v, want %v", output, got, want)
		}
	}
}

func TestOnlyWhatWasLeftOnIsUndone(t *testing.T) {
	for output, want := range map[string]string{
		"plain \x1b[?25l\x1b[?1049h\x1b[?1049l\x1b[?25h":       "",
		"\x1b[?1049h\x1b[?1000;25h\x1b[?25l\x1b[>1u\x1b[>4;2m": "\x1b[<u\x1b[>4m\x1b[?1000l\x1b[?1049l\x1b[?25h",
	} {
		if got := string(drawn(output).undoModes()); got != want {
			t.Errorf("after %q: %q, want %q", output, got, want)
		}
	}
}

func TestAFaultInDrawingIsReportedAndCostsOnlyThePicture(t *testing.T) {
	screen := drawn("\x1b]0;kept\a")
	screen.CatchUp()
	var faults []any
	screen.OnPanic = func(fault any) { faults = append(faults, fault) }
	screen.grid.Y = -1
	screen.Feed([]byte("x"))
	if shot := screen.Snapshot(); len(faults) != 1 || !shot.Lost || shot.Title != "kept" {
		t.Fatalf("got faults %v and %+v", faults, shot)
	}
	screen.Feed([]byte("\x1b[2Jagain"))
	if shot := screen.Snapshot(); shot.Lost || shot.Lines[0] != "again" {
		t.Fatalf("got %+v", shot)
	}
}

func FuzzScreen(f *testing.F) {
	for _, seed := range []string{
		"a\x1b[999999999b", "x\x9b2000000000b", "\x1b[2;3r\x1b[99L\x1b[99S", "\x1b[?1049h🎉\x1b[7m \x1b[?25l", "\x1b]0;",
		"\x1b[999999999I\x1b[999999999@", "\x1b[4h\x1b[?7l\x1b[19C日⚔\ufe0f\x1b[D\x1b[P\x1b7\x1b8",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, output string) {
		screen := drawn(output)
		screen.OnPanic = func(fault any) { t.Fatal(fault) }
		for _, size := range [][2]int{{20, 4}, {1, 1}, {3, 9}} {
			screen.Resize(size[0], size[1])
			screen.Feed([]byte(output))
			screen.CatchUp()
		}
		screen.Resize(20, 4)
		screen.Feed([]byte("\x18\x1b]0;title\a"))
		shot := screen.Snapshot()
		if len(shot.Lines) != 4 || shot.CursorRow < 0 || shot.CursorRow > 3 || shot.Title != "title" {
			t.Fatalf("got %+v", shot)
		}
	})
}
