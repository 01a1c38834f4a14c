// Package headroom reads back what the Headroom proxy compressed. Its errors are written for
// a model, which must decide what to do next.
package headroom

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// MarkerLimit is the most text that is searched for a marker.
const MarkerLimit = 1 << 20

// Hash returns the hash in a marker of any form, or in a bare hash, as the proxy wants it.
func Hash(marker string) (string, error) {
	if len(marker) > MarkerLimit {
		return "", errors.New("the text is over 1 MiB; pass only the marker")
	}
	marker = strings.ToLower(marker)
	// Quotes may come escaped, and a bare hash with a piece of its marker still attached.
	const stray = "[\\s\\pZ\\x{FEFF}\"'`“”‘’\\\\]*"
	labelled := regexp.MustCompile(`\b(?:ccr` + stray + `:|hash` + stray + `[=:])` + stray + `([0-9a-f]+)\b`)
	bare := regexp.MustCompile(`^` + stray + `[<\[(]*([0-9a-f]+(?:[\s,]+[0-9a-f]+)*)(?:,\w+,[\w.]+| \d+_\w+_offloaded)?[>\]).,]*` + stray + `$`)
	var hashes []string
	for _, match := range append(labelled.FindAllStringSubmatch(marker, -1), bare.FindStringSubmatch(marker)) {
		if match != nil {
			hashes = append(hashes, strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
		}
	}
	slices.Sort(hashes)
	hashes = slices.Compact(hashes)
	switch len(hashes) {
	case 0:
		return "", errors.New("there is no hash in that text; pass one marker, such as <<ccr:HASH,string,291B>>, or its hex digits")
	case 1:
		return hashes[0], nil
	}
	return "", fmt.Errorf("that text has %d different hashes, such as %.64s and %.64s; retrieve one at a time", len(hashes), hashes[0], hashes[1])
}
