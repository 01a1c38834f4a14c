package pty

import (
	"slices"
	"strings"
	"testing"
)

func scanAll(reads ...string) (keys []Key, byUser bool) {
	var s scanner
	for _, read := range reads {
		byUser = s.scan([]byte(read), func(key Key) { keys = append(keys, key) }) || byUser
	}
	return keys, byUser
}

var keyCases = map[string][]Key{
	"\x03": {CtrlC}, "\x1b[99;5u": {CtrlC}, "\x1b[27;5;99~": {CtrlC}, "\x1b[99;69u": {CtrlC}, "\x1b[27;133;99~": {CtrlC},
	"\x1b[99;5:1u": {CtrlC}, "\x1b[1089::99;5u": {CtrlC}, "\x1b\x03": {CtrlC}, "ab\x03\r": {CtrlC, Enter}, "\x1b[13u": {Enter},
	"\x1b[99;5:3u": nil, "\x1b[99;6u": nil, "\x1b[99u": nil, "\x1b[199;5u": nil, "\x1b[13;2u": nil, "[99;5u": nil,
	"\x1b[200~a\x03\r\x1b[99;5u\x1b[I\x1b[201~\x03": {CtrlC}, "\x1b[I\x1b[O": {focusIn, focusOut},
}

func TestKeysAreFoundWhereverAReadEnds(t *testing.T) {
	for input, want := range keyCases {
		splits := [][]string{strings.Split(input, "")}
		for at := range len(input) {
			splits = append(splits, []string{input[:at], input[at:]})
		}
		for _, reads := range splits {
			if got, _ := scanAll(reads...); !slices.Equal(got, want) {
				t.Errorf("%q gave %v, want %v", reads, got, want)
			}
		}
	}
}

func TestOnlyAPersonCountsAsTyping(t *testing.T) {
	for input, want := range map[string]bool{
		"a": true, "\x1b": true, "\x1b[A": true, "\x1bOP": true, Paste("x"): true, "\x1b[97;1u": true,
		"\x1b[12;1R": false, "\x1b[?62;4c": false, "\x1b[?1000;1$y": false, "\x1b[<35;10;4M": false, "\x1b[O": false,
		"\x1b]11;rgb:0/0/0\x1b\\": false, "\x1b]11;rgb:0/0/0\a": false, "\x1bP>|tmux 3.3\x1b\\": false, "\x1b[?1u": false,
	} {
		if _, got := scanAll(input); got != want {
			t.Errorf("%q: %v, want %v", input, got, want)
		}
	}
}

func TestTouchSaysWhatWasDoneSinceEnter(t *testing.T) {
	for input, want := range map[string]Touch{
		"": Untouched, "mine\x01\r": Untouched, "\r\x1b[12;1R\x1b[I": Untouched, "a\x1b[13u": Untouched,
		"é\x7f\x15": Typed, "\x01\rnext": Typed, Paste("one\r\x01two\r"): Typed, "\x1b[99;5u": Typed,
		"a\x01b": Moved, "a\x1b[D": Moved, "a\x1bOH": Moved, "a\x1bb": Moved, "a\x1b[1~": Moved, "a\x1b\r": Moved,
	} {
		var s scanner
		s.scan([]byte(input), func(Key) {})
		if got := Touch(s.touch.Load()); got != want {
			t.Errorf("%q: %v, want %v", input, got, want)
		}
	}
}

func FuzzKeys(f *testing.F) {
	for input := range keyCases {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		// Whatever came before, Ctrl-C outside a paste must be seen.
		if keys, _ := scanAll(input, pasteEnd+"\x03"); len(keys) == 0 || keys[len(keys)-1] != CtrlC {
			t.Fatalf("missed Ctrl-C after %q", input)
		}
	})
}
