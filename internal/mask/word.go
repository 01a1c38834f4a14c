package mask

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word is what a program receives for one shell word, and where each of its bytes was written.
type word struct {
	text string
	// An empty place marks what no mask may cover: an expansion, or a line break.
	places []span
	// bare counts the leading bytes that were written outside quotes.
	bare int
}

// expansion stands in a word's text for whatever the shell would substitute.
const expansion = '_'

type wordBuilder struct {
	text   []byte
	places []span
}

func (b *wordBuilder) add(c byte, place span) {
	if c == '\n' {
		place = span{}
	}
	b.text = append(b.text, c)
	b.places = append(b.places, place)
}

// addText adds literal text, in which a backslash escapes the characters that escapes accepts.
func (b *wordBuilder) addText(source string, place span, escapes func(byte) bool) {
	for at := place.from; at < place.to; at++ {
		if source[at] != '\\' || at+1 == place.to || !escapes(source[at+1]) {
			b.add(source[at], span{at, at + 1})
			continue
		}
		at++
		if source[at] != '\n' {
			b.add(source[at], span{at - 1, at + 1})
		}
	}
}

func escapesAll(byte) bool              { return true }
func escapesNothing(byte) bool          { return false }
func escapesInDoubleQuotes(c byte) bool { return strings.IndexByte("\"\\$`\n", c) >= 0 }

func (b *wordBuilder) addParts(source string, parts []syntax.WordPart, escapes func(byte) bool) {
	for _, part := range parts {
		start := int(part.Pos().Offset())
		switch part := part.(type) {
		case *syntax.Lit:
			b.addText(source, written(source, start, part.Value), escapes)
		case *syntax.SglQuoted:
			b.addSingleQuoted(source, part)
		case *syntax.DblQuoted:
			b.addParts(source, part.Parts, escapesInDoubleQuotes)
		default:
			b.add(expansion, span{})
		}
	}
}

func (b *wordBuilder) addSingleQuoted(source string, part *syntax.SglQuoted) {
	start, escapes := int(part.Left.Offset())+len("'"), escapesNothing
	if part.Dollar {
		start, escapes = start+len("$"), escapesAll
	}
	place := written(source, start, part.Value)
	if part.Right.IsRecovered() { // It was never closed, and then has no value.
		place = span{start, len(source)}
	}
	b.addText(source, place, escapes)
}

// written returns as much of the source, from start on, as spells the value. The parser drops
// some bytes from a value, and within backquotes its positions can be off.
func written(source string, start int, value string) span {
	end := min(start, len(source))
	for value != "" && end < len(source) {
		switch rest := source[end:]; {
		case strings.HasPrefix(rest, "\\\n") && !strings.HasPrefix(value, "\\\n"):
			end += 2
		case rest[0] == value[0]:
			value = value[1:]
			end++
		case rest[0] == '\r' || rest[0] == 0:
			end++
		default:
			return span{}
		}
	}
	return span{start, end}
}

// parsed returns the word that the parser found in source. Nil is the empty word.
func parsed(source string, node *syntax.Word, escapes func(byte) bool) word {
	if node == nil || len(node.Parts) == 0 {
		return word{}
	}
	var b wordBuilder
	b.addParts(source, node.Parts[:1], escapes)
	bare := 0
	if _, unquoted := node.Parts[0].(*syntax.Lit); unquoted {
		bare = len(b.text)
	}
	b.addParts(source, node.Parts[1:], escapes)
	return word{string(b.text), b.places, bare}
}

// verbatim returns a word that no shell reads.
func verbatim(source string, place span) word {
	var b wordBuilder
	b.addText(source, place, escapesNothing)
	return word{string(b.text), b.places, len(b.text)}
}

// unquoted returns a word of text that could not be parsed, less its quotes.
func unquoted(source string, place span) word {
	var b wordBuilder
	for at := place.from; at < place.to; at++ {
		if !strings.ContainsRune(`"'\`, rune(source[at])) {
			b.add(source[at], span{at, at + 1})
		}
	}
	return word{text: string(b.text), places: b.places}
}

// locate turns ranges of the word's text into ranges of its source, which leave its quotes out.
func (w word) locate(ranges ...span) []span {
	var found []span
	for _, r := range ranges {
		for _, place := range w.places[r.from:r.to] {
			if last := len(found) - 1; last >= 0 && found[last].to == place.from {
				found[last].to = place.to
			} else if place.from < place.to {
				found = append(found, place)
			}
		}
	}
	return found
}

// from locates the rest of the word, which is the value of something secret.
func (w word) from(start int) []span {
	return w.locate(span{start, start + secretLength(w.text[start:])})
}
