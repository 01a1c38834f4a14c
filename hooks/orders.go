package hooks

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"seance/status"
)

// What an order says, unless it is a question's answer.
const (
	OrderAllow  = "once" // Hermes's own word, which its hook repeats.
	OrderDeny   = "deny"
	OrderStop   = "stop"
	OrderRepeat = "repeat" // Report again all that the turn has open.
)

// Refusal is the event for an order that the plugin did not apply.
const Refusal status.Kind = "refusal"

// RefusedLate is a refusal's kind if the prompt or turn was over.
const RefusedLate = "late"

// listenTime is how long the plugin may take to open its pipe, after the event that asks for an order.
const listenTime = 2 * time.Second

// ErrNotListening means that nothing reads a pipe for orders.
var ErrNotListening = errors.New("the plugin in Hermes is not listening")

// Orders is the way back to the plugin: a line of JSON on a named pipe, which it reads only during a
// turn or a prompt. An order names its target by a random handle, so it applies to that or to nothing.
type Orders struct {
	receivers sync.Map // By the order's id.
}

// Give sends an order. Until forget is called, receive gets each event that tells what came of it.
func (o *Orders) Give(to status.Request, text string, receive func(Event)) (forget func(), err error) {
	id := rand.Text()
	line, _ := json.Marshal(map[string]string{"order": id, "handle": to.Handle, "turn_id": to.Turn, "text": text})
	o.receivers.Store(id, receive)
	forget = func() { o.receivers.Delete(id) }
	pipe, err := Dial(to.Address)
	for deadline := time.Now().Add(listenTime); err != nil && time.Now().Before(deadline); pipe, err = Dial(to.Address) {
		time.Sleep(2 * time.Millisecond)
	}
	if err == nil {
		_ = pipe.file.SetWriteDeadline(time.Now().Add(listenTime))
		_, err = pipe.file.Write(fmt.Appendf(nil, "\n%s\n", line))
		pipe.Close()
	}
	if err != nil {
		forget()
		return nil, ErrNotListening
	}
	return forget, nil
}

// Hear passes an event to whoever gave the order that it names.
func (o *Orders) Hear(event Event) {
	if receive, found := o.receivers.Load(event.Order); found {
		receive.(func(Event))(event)
	}
}
