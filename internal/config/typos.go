package config

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

var knownKeys = []string{"hermes-hooks", "desktop-notifications", "agents-may-approve", "hosts", "notify.command", "jump.command", "headroom.url"}

// Typos describes the keys that have no effect. In tables that may be the Séance app's, only
// near misses of our own keys count.
func Typos() []string {
	_, meta, err := parse()
	if err != nil {
		return nil
	}
	var typos []string
	for _, key := range meta.Undecoded() {
		if meta.Type(key...) == "Hash" {
			continue
		}
		ours := len(key) == 1 || key[0] == "notify" || key[0] == "jump" || key[0] == "headroom"
		if meant := nearest(key.String(), key[len(key)-1], ours); meant != "" {
			typos = append(typos, fmt.Sprintf("unknown setting %q; did you mean %q?", key.String(), meant))
		} else if ours {
			typos = append(typos, fmt.Sprintf("unknown setting %q", key.String()))
		}
	}
	return typos
}

// nearest returns the known key that this one is a misspelling of, or was misplaced from.
func nearest(full, leaf string, ours bool) string {
	for _, known := range knownKeys {
		if levenshtein.ComputeDistance(full, known) <= 2 {
			return known
		}
	}
	for _, known := range knownKeys {
		knownLeaf := known[strings.LastIndex(known, ".")+1:]
		distinctive := ours || strings.Contains(known, "-")
		if distinctive && levenshtein.ComputeDistance(leaf, knownLeaf) <= min(2, len(knownLeaf)/3) {
			return known
		}
	}
	return ""
}
