package pty

import (
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/vt"
)

func TestWhatOutputDraws(t *testing.T) {
	for output, want := range map[string]string{
		"0123456789abcdefghijk":                     "0123456789abcdefghij|k",
		"0123456789abcdefghij\r\nk":                 "0123456789abcdefghij|k",
		"0123456789abcdefghij\x1b[K":                "0123456789abcdefghij",
		"\x1b[?7l0123456789abcdefghijkl":            "0123456789abcdefghil",
		"\x1b[20G日":                                 "|日",
		"日本\x1b[2Gx":                                " x本",
		"日本\x1b[3Gx!":                               "日x!",
		"e\u0301\x1b[2Gx":                           "e\u0301x",
		"e\x1b[1m\u0301":                            "e\u0301",
		"⚔\ufe0f\x1b[3Gx":                           "⚔\ufe0fx",
		"👩\u200d💻🇳🇴\x1b[5Gx":                        "👩\u200d💻🇳🇴x",
		"a\xff\x9b2J\u009b2Jb":                      "a2J2Jb",
		"\x1b(0lqk\x1b(Bq":                          "┌─┐q",
		"a\x1b[2Eb\x1b[Fc":                          "a|c|b",
		"ab\x1b[3b":                                 "abbbb",
		"ac\b\x1b[4hb":                              "abc",
		"main\x1b[?1049hother":                      "    other",
		"main\x1b[?1049h\r\nother\x1b[?1049l!":      "main!",
		"a\r\nb\x1bcc":                              "c",
		"\x1b[2;3r\x1b[?6ha\x1b[9Hb":                "|a|b",
		"a\x1b[?5u\x1b[>1u\x1b[2 qb\x1b[1;1;1;1$zc": "abc",
	} {
		for _, screen := range []*Screen{drawn(output), byteByByte(output)} {
			if got := strings.TrimRight(strings.Join(screen.Snapshot().Lines, "|"), "|"); got != want {
				t.Errorf("%q drew %q, want %q", output, got, want)
			}
		}
	}
}

func byteByByte(output string) *Screen {
	screen := drawn()
	for _, b := range []byte(output) {
		screen.Feed([]byte{b})
		screen.CatchUp()
	}
	return screen
}

func TestAColoursNumbersAreNoAttributes(t *testing.T) {
	for parameters, want := range map[string]uint8{
		"2;3;7": faint | italic | reverse, "2;3;7;22;27": italic, "7;0": 0,
		"38;5;7": 0, "48;2;2;3;7;3": italic, "38:2::2:3:7;7": reverse, "4:3": 0,
	} {
		screen := drawn("\x1b[" + parameters + "mx")
		screen.CatchUp()
		if got := screen.grid.at(0, 0).attributes; got != want {
			t.Errorf("%s gave %b, want %b", parameters, got, want)
		}
	}
}

func TestARowWrittenOutsideAnInputIsKnownUntilErased(t *testing.T) {
	screen := drawn("gone\r\nsaid\r\nsaid\r\nerased\r\x1b[K\x1b[?2004hpanel\r\npanel")
	if shot := screen.Snapshot(); !slices.Equal(shot.Printed, []bool{true, true, false, false}) {
		t.Fatalf("got %+v", shot)
	}
}

func TestAShorterScreenKeepsTheCursorsRow(t *testing.T) {
	screen := drawn("a\r\nb\r\nc日\r\nd")
	screen.CatchUp()
	screen.Resize(2, 2)
	if shot := screen.Snapshot(); !slices.Equal(shot.Lines, []string{"c", "d"}) || shot.CursorRow != 1 {
		t.Fatalf("got %+v", shot)
	}
}

// Each step ends short of the last column, where terminals differ among themselves. Scrolling
// regions are checked against tmux, in the system tests.
func TestTheGridDrawsAsAnotherEmulatorDoes(t *testing.T) {
	const columns, rows = 20, 6
	random := rand.New(rand.NewPCG(1, 2))
	steps := []string{
		"\r", "\n", "\b", "\t", "\x1bM", "\x1bD", "\x1b7", "\x1b8", "\x1b[#A", "\x1b[#B", "\x1b[#C", "\x1b[#D",
		"\x1b[#G", "\x1b[#d", "\x1b[#;#H", "\x1b[J", "\x1b[2J", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[#X", "\x1b[#@", "\x1b[#P",
		"\r\x1b[#L", "\r\x1b[#M", "\x1b[#S", "\x1b[#T", "\x1b[#E", "\x1b[#F", "\x1b[#Gtext", "\x1b[#G─é│", "\rlonger than the screen is wide",
	}
	for range 100 {
		screen, other := NewScreen(), vt.NewEmulator(columns, rows)
		screen.Resize(columns, rows)
		_ = other.InputPipe().(io.Closer).Close()
		var output string
		for range 40 {
			step := steps[random.IntN(len(steps))]
			for strings.Contains(step, "#") {
				step = strings.Replace(step, "#", fmt.Sprint(1+random.IntN(8)), 1)
			}
			output += step
			screen.Feed([]byte(step))
			_, _ = other.WriteString(step)
			got, want := strings.Join(screen.Snapshot().Lines, "\n"), other.String()
			if at := other.CursorPosition(); got != want || screen.grid.cursorAt() != (position{at.X, at.Y}) {
				t.Fatalf("%q drew, with the cursor at %v:\n%s\nand not, with it at %v:\n%s", output, screen.grid.cursorAt(), got, at, want)
			}
		}
	}
}

func largest() *Screen {
	screen := NewScreen()
	screen.Resize(maxColumns, maxRows)
	return screen
}

// Work in proportion to these counts would take hours.
func TestNoCountMakesDrawingSlow(t *testing.T) {
	var output []byte
	for final := '@'; final <= '~'; final++ {
		for _, opener := range []string{"\x1b[", "\x9b", "\u009b", "\x1b[4h\x1b[", "\x1b[\x00"} {
			output = fmt.Appendf(output, "\rx%s2000000000%c", opener, final)
		}
	}
	screen, began := largest(), time.Now()
	screen.Feed(slices.Repeat(output, 10))
	screen.Feed([]byte("e" + strings.Repeat("\u0301", 20_000)))
	screen.CatchUp()
	if took := time.Since(began); took > 5*time.Second {
		t.Fatalf("it took %v", took)
	}
}

func TestTheLargestScreenIsSmall(t *testing.T) {
	var before, after runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&before)
	screen := largest()
	for range maxRows {
		screen.Feed([]byte("\r\n─\x1b[999b"))
	}
	shot := screen.Snapshot()
	runtime.GC()
	runtime.ReadMemStats(&after)
	if grown := int(after.HeapAlloc) - int(before.HeapAlloc); grown > 8<<20 || shot.Lines[1] != strings.Repeat("─", maxColumns) {
		t.Fatalf("it takes %d bytes, and drew %.20q", grown, shot.Lines[1])
	}
	runtime.KeepAlive(screen)
}
