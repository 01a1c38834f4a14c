package pty

import (
	"bytes"
	"encoding/binary"
)

// nextRareEscape returns the place of the first ESC that no [ follows, or the length. Coloured
// output has an ESC [ every few bytes, so it looks at eight at once instead of stopping at each.
func nextRareEscape(output []byte) int {
	at := bytes.IndexByte(output, esc)
	if at < 0 {
		return len(output)
	}
	const word = 8
	for ; at+word < len(output); at += word {
		these, next := binary.LittleEndian.Uint64(output[at:]), binary.LittleEndian.Uint64(output[at+1:])
		if bytesEqual(these, esc)&^bytesEqual(next, '[') != 0 {
			break
		}
	}
	for ; at < len(output); at++ {
		if output[at] == esc && (at+1 == len(output) || output[at+1] != '[') {
			break
		}
	}
	return at
}

// nextCommand returns the place of the first ESC ], or the length. It looks for the rarer byte.
func nextCommand(output []byte) int {
	for at := 1; at < len(output); at++ {
		found := bytes.IndexByte(output[at:], ']')
		if found < 0 {
			break
		}
		at += found
		if output[at-1] == esc {
			return at - 1
		}
	}
	return len(output)
}

// bytesEqual sets the top bit of each byte of the word that equals b.
func bytesEqual(word uint64, b byte) uint64 {
	const ones, lowBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	word ^= ones * uint64(b)
	return ^(word&lowBits + lowBits | word | lowBits)
}
