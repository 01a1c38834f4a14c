package hermes

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// Choice is one numbered line of a prompt's menu.
type Choice struct {
	Key      string
	Label    string
	Selected bool
}

var choiceLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\s│║]*([❯▸]?)\s*(\d)\. (.*?)[\s│║┃]*$`)
})

// Menu returns the choices of the open prompt. It takes the lowest list on the screen that
// counts from 1 and has one line selected, since a command or question above it may hold lists too.
func (r Reading) Menu() []Choice {
	var menu []Choice
	for _, line := range slices.Backward(r.Shot.Lines) {
		match := choiceLine().FindStringSubmatch(line)
		if match == nil {
			continue
		}
		if len(menu) > 0 && match[2][0] != menu[0].Key[0]-1 {
			return nil
		}
		menu = slices.Insert(menu, 0, Choice{Key: match[2], Label: match[3], Selected: match[1] != ""})
		if match[2] == "1" {
			break
		}
	}
	selected := slices.DeleteFunc(slices.Clone(menu), func(c Choice) bool { return !c.Selected })
	if r.Shot.Lost || len(selected) != 1 || menu[0].Key != "1" {
		return nil
	}
	return menu
}

// ApprovalKey returns the key that allows the command this once, or denies it, and the choice
// that Hermes will then report. The key is empty unless the menu is beyond doubt.
func (r Reading) ApprovalKey(allow bool) (key, choice string) {
	keys := map[string]string{}
	for _, offered := range r.Menu() {
		if _, twice := keys[offered.Label]; twice {
			return "", ""
		}
		keys[offered.Label] = offered.Key
	}
	switch {
	case keys["Allow once"] != "1" || keys["Deny"] == "":
		return "", ""
	case allow:
		return keys["Allow once"], "once"
	}
	return keys["Deny"], "deny"
}

// IsOther reports whether the choice leads to a line for the user's own answer.
func (c Choice) IsOther() bool { return strings.HasPrefix(c.Label, "Other (type") }
