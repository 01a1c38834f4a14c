package notify

import "time"

// Present reports whether someone is at a terminal, given whether it has the focus and when its
// last key was typed.
func Present(focused bool, typedAt time.Time) bool {
	return focused || time.Since(typedAt) < typingTime
}
