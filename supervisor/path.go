package supervisor

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"seance/internal/install"
)

// The trail is the programs that the wrappers above this process ran. It exposes a shim that looks
// the name up on PATH again, finds us, and would do so for ever.
const (
	envTrail    = "SEANCE_TRAIL"
	envTrailEnd = "SEANCE_TRAIL_END" // The terminal session in which the last of them started, and when.

	// runsInARow allows for a program that relaunches itself, which looks just the same.
	runsInARow = 4
	maxTrail   = 24
)

// trailEnd returns the variable for a program that this process is about to start.
func trailEnd() string {
	sid, _ := unix.Getsid(0)
	return fmt.Sprintf("%s=%d %d", envTrailEnd, sid, time.Now().UnixMilli())
}

// takeTrail returns no trail to an agent's tools, which run later and in sessions of their own.
// A shim stays in its session however slow it is, or else is quick.
func takeTrail() []string {
	var sid int
	var millis int64
	_, _ = fmt.Sscan(os.Getenv(envTrailEnd), &sid, &millis)
	trail := filepath.SplitList(os.Getenv(envTrail))
	_ = os.Unsetenv(envTrailEnd)
	_ = os.Unsetenv(envTrail)
	if ours, _ := unix.Getsid(0); sid != ours && time.Since(time.UnixMilli(millis)).Abs() > time.Second {
		return nil
	}
	return trail
}

// nextOnPath returns the program of this name to run, and notes it in the trail.
func nextOnPath(name string, trail []string) (string, error) {
	runs := map[string]int{}
	for _, path := range trail {
		runs[path]++
	}
	candidates := install.AliasedHermes(os.Args, install.OnPath(name))
	slices.SortStableFunc(candidates, func(a, b string) int { return runs[a]/runsInARow - runs[b]/runsInARow })
	at := slices.IndexFunc(candidates, func(path string) bool { return !isStandIn(path) })
	switch {
	case at < 0 && name == hermesName:
		return "", fmt.Errorf("cannot find Hermes on PATH; install it as %s describes, or with `pipx install hermes-agent`", hermesSite)
	case at < 0:
		return "", fmt.Errorf("cannot find %s on PATH; install it", name)
	case len(trail) >= maxTrail:
		return "", fmt.Errorf("cannot find the real %s on PATH: %s only looks it up again; install it", name, trail[len(trail)-1])
	}
	return candidates[at], os.Setenv(envTrail, strings.Join(append(trail, candidates[at]), ":"))
}

// isStandIn reports whether the program is seance under another program's name.
func isStandIn(path string) bool { return filepath.Base(path) != "seance" && install.IsSeance(path) }
