package hermes

import (
	"strings"
	"testing"
)

func TestOnlyHermessOwnWordMakesAConversationMissing(t *testing.T) {
	for output, want := range map[string]bool{
		"Session '2027_1' not found.\n":                                      true,
		"A warning.\nNo session '2027_1'. Run: hermes sessions list":         true,
		`{"id": "2027_1", "messages": ["Session '2027_1' not found."]}`:      false,
		"Migrating 2027_1\n" + `{"id": "2027_1"}` + "\n":                     false,
		"Error: Could not open session database: database is locked\n":       false,
		"hermes: error: unrecognized arguments: --session-id=2027_1 -\n":     false,
		"Error: Session '2027_1' has more than 20,000 exportable messages\n": false,
		"": false,
	} {
		if got := SaysMissing(strings.NewReader(output), "2027_1"); got != want {
			t.Errorf("%q says that it is missing: %v, want %v", output, got, want)
		}
	}
}

func TestAnIDIsToldFromATitle(t *testing.T) {
	for text, want := range map[string]bool{
		"20270104_143900_0a1b2c": true, "local-" + strings.Repeat("0a", 32): true, "local-cafe": false, "my project": false,
	} {
		if got := IsConversationID(text); got != want {
			t.Errorf("%q is an id: %v, want %v", text, got, want)
		}
	}
}
