package yamledit

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Edit is one replacement. Kept, it lets Remove give back the original bytes.
type Edit struct {
	At  int    `json:"at"`
	Old string `json:"old"`
	New string `json:"new"`
}

// Add returns the file with the name in the list at the path, which must not yet hold it.
func (d *Document) Add(path []string, name string) ([]byte, Edit, error) {
	candidates, err := d.additions(path, name)
	if err != nil {
		return nil, Edit{}, err
	}
	for _, edit := range candidates {
		if result, ok := d.try(edit, path, name, true); ok {
			return result, edit, nil
		}
	}
	return nil, Edit{}, fmt.Errorf("adding to %s would change other settings, as when it shares an anchor", strings.Join(path, "."))
}

// Remove returns the file without the name, undoing the edit that added it if that still fits.
func (d *Document) Remove(path []string, name string, added Edit) ([]byte, error) {
	candidates := []Edit{{added.At, added.New, added.Old}, {bytes.LastIndex(d.source, []byte(added.New)), added.New, added.Old}}
	for _, edit := range append(candidates, d.removals(path, name)...) {
		if result, ok := d.try(edit, path, name, false); ok {
			return result, nil
		}
	}
	return nil, fmt.Errorf("taking %s out of %s would change other settings", name, strings.Join(path, "."))
}

// try applies an edit, and checks that it lists the name or not and means nothing else.
func (d *Document) try(edit Edit, path []string, name string, listed bool) ([]byte, bool) {
	if edit.At < 0 || edit.At > len(d.source) || !bytes.HasPrefix(d.source[edit.At:], []byte(edit.Old)) {
		return nil, false
	}
	result := slices.Concat(d.source[:edit.At], []byte(edit.New), d.source[edit.At+len(edit.Old):])
	after, err := Parse(result)
	return result, err == nil && after.Lists(path, name) == listed &&
		reflect.DeepEqual(without(after.value, path, name), without(d.value, path, name))
}

// without returns the value less the name, and less whatever only held the name.
func without(value any, path []string, name string) any {
	switch value := value.(type) {
	case []any:
		if rest := slices.DeleteFunc(slices.Clone(value), func(item any) bool { return item == name }); len(path) > 0 {
			return value
		} else if len(rest) > 0 {
			return rest
		}
		return nil
	case map[string]any:
		rest := maps.Clone(value)
		if len(path) > 0 {
			rest[path[0]] = without(value[path[0]], path[1:], name)
			if rest[path[0]] == nil {
				delete(rest, path[0])
			}
		}
		if len(rest) > 0 {
			return rest
		}
		return nil
	}
	return value
}

func isFlow(node *yaml.Node) bool { return node.Style&yaml.FlowStyle != 0 }

// additions returns the edits that might add the name, the most natural first.
func (d *Document) additions(path []string, name string) ([]Edit, error) {
	if d.root == nil || isNull(d.root) && d.root.Value == "" {
		return []Edit{d.insertLines(len(d.source), block(path, name, 0))}, nil
	}
	node, walked := d.root, "the file"
	var key, parent *yaml.Node
	for depth := 0; ; depth++ {
		rest := path[depth:]
		switch {
		case node.Kind == yaml.AliasNode:
			return nil, fmt.Errorf("%s is an alias of a shared anchor (line %d)", walked, node.Line)
		case isNull(node) && node.Value != "":
			return []Edit{{d.offset(node), node.Value, flow(rest, name)}}, nil
		case isNull(node) && isFlow(parent):
			return d.afterNext(key, ':', " "+flow(rest, name)), nil
		case isNull(node):
			return []Edit{d.insertLines(d.lineStart(key.Line+1), block(rest, name, key.Column+1))}, nil
		case len(rest) == 0 && node.Kind == yaml.SequenceNode:
			return d.listAdditions(node, name), nil
		case len(rest) == 0:
			return nil, fmt.Errorf("%s is not a list (line %d)", walked, node.Line)
		case node.Kind != yaml.MappingNode:
			return nil, fmt.Errorf("%s is not a mapping (line %d)", walked, node.Line)
		}
		parent, walked = node, strings.Join(path[:depth+1], ".")
		key, node = child(parent, rest[0])
		if key == nil {
			return d.keyAdditions(parent, rest, name), nil
		}
	}
}

func (d *Document) keyAdditions(mapping *yaml.Node, path []string, name string) []Edit {
	if isFlow(mapping) {
		return d.afterNext(mapping, '{', path[0]+": "+flow(path[1:], name)+separator(mapping))
	}
	first := mapping.Content[0]
	lines := block(path, name, first.Column-1)
	var edits []Edit
	if mapping == d.root {
		edits = append(edits, d.insertLines(len(d.source), lines))
	}
	// Above the first key's own comments, so that they stay with it.
	line := first.Line
	for line > 1 && mapping != d.root && bytes.HasPrefix(bytes.TrimSpace(d.source[d.lineStart(line-1):d.lineStart(line)]), []byte("#")) {
		line--
	}
	return append(edits, d.insertLines(d.lineStart(line), lines))
}

func (d *Document) listAdditions(list *yaml.Node, name string) []Edit {
	if isFlow(list) {
		var edits []Edit
		if len(list.Content) > 0 {
			edits = append(edits, Edit{At: d.end(list.Content[len(list.Content)-1]), New: ", " + name})
		}
		return append(edits, d.afterNext(list, '[', name+separator(list))...)
	}
	// The dashes are on the list's own line, unless an anchor or a tag comes first.
	last := list.Content[len(list.Content)-1]
	var edits []Edit
	for _, line := range []int{list.Line, last.Line} {
		text := d.source[d.lineStart(line):d.lineStart(line+1)]
		item := []string{strings.Repeat(" ", len(text)-len(bytes.TrimLeft(text, " "))) + "- " + name}
		edits = append(edits, d.insertLines(d.lineStart(last.Line+1), item), d.insertLines(d.lineStart(line), item))
	}
	return edits
}

// removals returns the edits that might take the name out of a list that has since changed.
func (d *Document) removals(path []string, name string) []Edit {
	list := d.root
	for _, key := range path {
		if list == nil {
			return nil
		}
		_, list = child(list, key)
	}
	if list == nil {
		return nil
	}
	var edits []Edit
	cut := func(from, to int) {
		if from <= to && to <= len(d.source) {
			edits = append(edits, Edit{At: from, Old: string(d.source[from:to])})
		}
	}
	for i, item := range list.Content {
		switch {
		case item.Value != name:
		case !isFlow(list):
			cut(d.lineStart(item.Line), d.lineStart(item.Line+1))
		case i+1 < len(list.Content):
			cut(d.offset(item), d.offset(list.Content[i+1]))
		case i > 0:
			cut(d.end(list.Content[i-1]), d.end(item))
		default:
			cut(d.offset(item), d.end(item))
		}
	}
	return edits
}

// end returns where a simple scalar ends. For any other node the edit fails its check.
func (d *Document) end(node *yaml.Node) int {
	if node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
		return d.offset(node) + len(node.Value) + 2
	}
	return d.offset(node) + len(node.Value)
}

// afterNext inserts text after the first such character from the node on.
func (d *Document) afterNext(node *yaml.Node, character byte, text string) []Edit {
	at := d.offset(node)
	return []Edit{{At: at + bytes.IndexByte(d.source[at:], character) + 1, New: text}}
}

// insertLines inserts at the start of a line, or after a last line with no end, as the file ends its lines.
func (d *Document) insertLines(at int, lines []string) Edit {
	newline := "\n"
	if len(d.lines) > 1 {
		if first := d.source[:d.lines[1]]; bytes.HasSuffix(first, []byte("\r\n")) {
			newline = "\r\n"
		} else if bytes.HasSuffix(first, []byte("\r")) {
			newline = "\r"
		}
	}
	if _, startsLine := slices.BinarySearch(d.lines, at); !startsLine {
		return Edit{At: at, New: newline + strings.Join(lines, newline)}
	}
	return Edit{At: at, New: strings.Join(lines, newline) + newline}
}

func separator(collection *yaml.Node) string {
	if len(collection.Content) > 0 {
		return ", "
	}
	return ""
}

func flow(path []string, name string) string {
	if len(path) == 0 {
		return "[" + name + "]"
	}
	return "{" + path[0] + ": " + flow(path[1:], name) + "}"
}

func block(path []string, name string, indent int) []string {
	if len(path) == 0 {
		return []string{strings.Repeat(" ", indent) + "- " + name}
	}
	return append([]string{strings.Repeat(" ", indent) + path[0] + ":"}, block(path[1:], name, indent+2)...)
}
