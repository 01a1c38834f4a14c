package jump

import (
	"testing"

	"seance/internal/proc"
)

func TestTheWindowIsTheNearestAncestors(t *testing.T) {
	lineage := []proc.ID{{PID: 30}, {PID: 20}, {PID: 10}}
	for name, test := range map[string]struct {
		windowID uint32
		windows  []window
		want     uint32
	}{
		"a terminal that sets no WINDOWID":    {0, []window{{1, 99}, {2, 20}}, 2},
		"one that inherited its opener's":     {1, []window{{1, 10}, {2, 20}}, 2},
		"one of its several windows":          {3, []window{{2, 20}, {3, 20}}, 3},
		"several, and nothing to choose by":   {1, []window{{1, 10}, {2, 20}, {3, 20}}, 0},
		"a window that does not name its own": {4, []window{{1, 10}, {4, 0}}, 4},
		"a WINDOWID that is now another's":    {1, []window{{1, 99}}, 0},
	} {
		if got := windowOf(lineage, test.windowID, test.windows); got != test.want {
			t.Errorf("%s: got window %d, want %d", name, got, test.want)
		}
	}
}

func TestOnlyTheEndOfDirectionsOffersToAttach(t *testing.T) {
	for directions, want := range map[string]string{
		"api is on pts/1" + attachHint + "a1b2\n":         "a1b2",
		"api" + attachHint + "a1b2 is on pts/1, in /tmp.": "",
		"": "",
	} {
		if got := Attachable(directions); got != want {
			t.Errorf("%q offers %q, want %q", directions, got, want)
		}
	}
}
