package proc

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
)

// The systems' formats are read here, where any system can test them.

// splitStrings splits strings that each end in a NUL.
func splitStrings(raw []byte) []string {
	if len(raw) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(raw), "\x00"), "\x00")
}

// parseProcargs reads macOS's kern.procargs2: the count of arguments, the executable's path, NULs
// for padding, the arguments, and the environment.
func parseProcargs(raw []byte) (args, variables []string) {
	const countSize = 4
	if len(raw) < countSize {
		return nil, nil
	}
	_, afterPath, _ := bytes.Cut(raw[countSize:], []byte{0})
	all := splitStrings(bytes.TrimLeft(afterPath, "\x00"))
	count := min(int(binary.NativeEndian.Uint32(raw)), len(all))
	return all[:count], all[count:]
}

// parseUsages reads lines of PID, percent of a CPU and resident KiB, as ps prints them.
func parseUsages(output string) map[int]usage {
	found := map[int]usage{}
	for line := range strings.Lines(output) {
		var pid int
		var used usage
		if _, err := fmt.Sscan(line, &pid, &used.cpu, &used.memory); err == nil {
			found[pid] = usage{used.cpu, used.memory << 10}
		}
	}
	return found
}
