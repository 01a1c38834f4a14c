// Package yamledit adds a name to a list in a YAML file, or takes it out, and changes no other
// byte. Each edit is checked by parsing its result.
package yamledit

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

const (
	// SizeLimit is some fifty times Hermes's fully commented template.
	SizeLimit = 4 << 20
	// nodeLimit stops a few aliases that unfold into millions of values.
	nodeLimit = 2_000_000
	bom       = "\uFEFF"
)

// Document is a parsed file.
type Document struct {
	source []byte
	lines  []int      // Where each line starts.
	root   *yaml.Node // Nil for a file with only comments.
	value  any        // Maps, lists, strings and nil, with aliases and merges unfolded.
}

// Parse reads a file as Hermes does: of two equal keys, the later wins.
func Parse(source []byte) (*Document, error) {
	if len(source) > SizeLimit {
		return nil, errors.New("it is over 4 MiB")
	} else if !utf8.Valid(source) {
		return nil, errors.New("it is not UTF-8")
	}
	doc := &Document{source: source, lines: lineStarts(source)}
	decoder := yaml.NewDecoder(bytes.NewReader(source))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return doc, nil
	} else if err != nil {
		return nil, fmt.Errorf("it is not valid YAML: %s", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if err := decoder.Decode(&second); !errors.Is(err, io.EOF) {
		return nil, errors.New("it is not one valid YAML document")
	}
	doc.root = first.Content[0]
	budget := nodeLimit
	doc.value = unfold(doc.root, &budget, 0)
	if budget < 0 {
		return nil, errors.New("its aliases refer to themselves, or unfold too far")
	}
	return doc, nil
}

func lineStarts(source []byte) []int {
	starts := []int{len(source) - len(bytes.TrimPrefix(source, []byte(bom)))}
	for at, r := range string(source) {
		// YAML 1.1 ends lines at more than newlines.
		if r == '\n' || r == 0x85 || r == 0x2028 || r == 0x2029 || r == '\r' && !bytes.HasPrefix(source[at:], []byte("\r\n")) {
			starts = append(starts, at+utf8.RuneLen(r))
		}
	}
	return starts
}

func unfold(node *yaml.Node, budget *int, depth int) any {
	const depthLimit = 200
	*budget--
	if *budget < 0 || depth > depthLimit {
		*budget = -1
		return nil
	}
	switch node.Kind {
	case yaml.AliasNode:
		return unfold(node.Alias, budget, depth+1)
	case yaml.SequenceNode:
		list := []any{}
		for _, item := range node.Content {
			list = append(list, unfold(item, budget, depth+1))
		}
		return list
	case yaml.MappingNode:
		mapping := map[string]any{}
		for pair := range slices.Chunk(node.Content, 2) {
			value := unfold(pair[1], budget, depth+1)
			if pair[0].Tag == "!!merge" {
				merge(mapping, value)
			} else {
				mapping[fmt.Sprint(unfold(pair[0], budget, depth+1))] = value
			}
		}
		return mapping
	}
	if isNull(node) {
		return nil
	}
	return node.Value
}

func merge(into map[string]any, from any) {
	switch from := from.(type) {
	case []any:
		for _, each := range from {
			merge(into, each)
		}
	case map[string]any:
		for key, value := range from {
			if _, set := into[key]; !set {
				into[key] = value
			}
		}
	}
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

// Get returns the value at a path, and whether its key is there.
func (d *Document) Get(path ...string) (value any, found bool) {
	value = d.value
	for _, key := range path {
		mapping, _ := value.(map[string]any)
		value, found = mapping[key]
		if !found {
			return nil, false
		}
	}
	return value, true
}

// Lists reports whether the list at the path holds the name.
func (d *Document) Lists(path []string, name string) bool {
	value, _ := d.Get(path...)
	list, _ := value.([]any)
	return slices.Contains(list, any(name))
}

// offset returns where a node starts. Columns count characters.
func (d *Document) offset(node *yaml.Node) int {
	at := d.lineStart(node.Line)
	for range node.Column - 1 {
		_, size := utf8.DecodeRune(d.source[at:])
		at += size
	}
	return at
}

// lineStart counts lines from 1, and returns the file's end for one past the last.
func (d *Document) lineStart(line int) int {
	if line > len(d.lines) {
		return len(d.source)
	}
	return d.lines[line-1]
}

// child returns the last key of that name in a mapping, and its value.
func child(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Kind == yaml.ScalarNode && pair[0].Value == name {
			key, value = pair[0], pair[1]
		}
	}
	return key, value
}
