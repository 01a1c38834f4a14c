package status

import (
	"fmt"
	"testing"
)

func TestOnlyTheLatestAreKept(t *testing.T) {
	equal(t, "a full list", bounded([]int{1, 2}, 3, 2), []int{2, 3})
	var ids recentIDs
	for i := range maxEndedIDs + 1 {
		ids.add(fmt.Sprint(i))
	}
	ids.add("")
	equal(t, "what is remembered", []bool{ids.has("0"), ids.has(fmt.Sprint(maxEndedIDs / 2)), ids.has("")}, []bool{false, true, false})
}
