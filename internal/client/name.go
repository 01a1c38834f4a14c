package client

import "seance/internal/control"

// CheckName returns the name as a session would bear it, or why none can.
func CheckName(name string) (string, error) {
	request, err := checked(control.Request{Op: control.Rename, Text: name})
	return request.Text, err
}
