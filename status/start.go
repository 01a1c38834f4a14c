package status

// The details of a Hermes that has given no evidence yet.
const (
	starting = "Starting"
	noSignal = "No signal from Hermes"
)

// Launch is how Hermes was started. The zero value is a UI that takes prompts.
type Launch struct {
	OneShot bool // It runs one turn, and exits.
	Service bool // It was already at work when it was found, as a gateway is.
}
