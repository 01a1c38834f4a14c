package client

import (
	"fmt"
	"strings"

	"seance/internal/control"
	"seance/internal/hermes"
	"seance/internal/text"
)

const nameLimit = 64

// checked returns the request with its text cleaned, or says what is wrong with that text.
func checked(request control.Request) (control.Request, error) {
	var err error
	switch request.Op {
	case control.Rename:
		request.Text = strings.TrimSpace(request.Text)
		if request.Text == "" || request.Text != text.Clip(text.Line(request.Text), nameLimit) {
			err = control.Fail(control.ExitUsage, "a name has 1 to %d characters, and no control characters", nameLimit)
		}
	case control.Answer:
		request.Text, err = hermes.CleanText(request.Text)
	case control.Send:
		request.Text, err = hermes.CleanText(request.Text)
		if meaning := hermes.CommandIn(request.Text); meaning != "" && !request.Raw {
			err = fmt.Errorf("nothing was typed, because Hermes would act on the text: %s; `seance send --raw` does it if you mean that", meaning)
		}
	}
	return request, err
}
