package lab

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Model is an OpenAI-style server whose script is the prompt: `do STEP then STEP …`, one step for
// each call of the turn, after which it says "finished".
//
//	say TEXT         reply; \n is a newline     run COMMAND      call the terminal tool
//	repeat N TEXT    reply with N lines         ask QUESTION     call the clarify tool
//	think SECONDS    stall, then reply          delegate STEP    start a subagent that does STEP
//	hold GATE        stall until Open(GATE)     tool NAME JSON   call any tool
//	http STATUS      fail                       cut              run out of tokens
//	drop             hang up                     echo             reply with the prompt, as JSON
//
// `http STATUS GATE` fails once that gate is open. In a tool's JSON, MARKER stands for the last
// Headroom marker that the model was sent.
type Model struct {
	*httptest.Server

	lock     sync.Mutex
	requests []Request
	gates    map[string]chan struct{}
	// Rulings takes the verdict that a goal's judge waits for: continue, done or wait.
	Rulings chan string
	// Priced, if set before Hermes starts, makes each call cost CallPrice.
	Priced atomic.Bool

	pondering atomic.Int64
}

// The gates at which Hermes's own calls wait, once a test has closed them.
const (
	VerdictGate = "verdict"
	ReviewGate  = "review"
	SummaryGate = "summary"
)

// Judging is the step of a goal's judge.
const Judging = "judging"

// CallPrice is what one call costs, in dollars.
const CallPrice = 0.0102

// Request is one call that Hermes made.
type Request struct {
	Messages []Message
	Stream   bool
	Tools    []struct {
		Function struct {
			Name       string
			Parameters struct{ Properties map[string]any }
		}
	}
	// Step is what the model did about it.
	Step string `json:"-"`
}

// Message is one message of a request.
type Message struct {
	Role    string
	Content any
}

// Text returns the message's text, however it is divided.
func (m Message) Text() string {
	whole, _ := m.Content.(string)
	parts, _ := m.Content.([]any)
	for _, part := range parts {
		piece, _ := part.(map[string]any)["text"].(string)
		whole += piece
	}
	return whole
}

// Last returns the text of the last message with this role.
func (r Request) Last(role string) string {
	for _, message := range slices.Backward(r.Messages) {
		if message.Role == role {
			return message.Text()
		}
	}
	return ""
}

type object = map[string]any

func newModel() *Model {
	model := &Model{gates: map[string]chan struct{}{}, Rulings: make(chan string, 16)}
	model.Open(VerdictGate)
	model.Open(ReviewGate)
	model.Open(SummaryGate)
	model.Server = httptest.NewServer(model)
	return model
}

// Requests returns the calls so far.
func (m *Model) Requests() []Request {
	m.lock.Lock()
	defer m.lock.Unlock()
	return slices.Clone(m.requests)
}

// Count returns how many calls were answered with this step.
func (m *Model) Count(step string) int {
	return len(slices.DeleteFunc(m.Requests(), func(r Request) bool { return r.Step != step }))
}

func (m *Model) gate(name string) chan struct{} {
	m.lock.Lock()
	defer m.lock.Unlock()
	if m.gates[name] == nil {
		m.gates[name] = make(chan struct{})
	}
	return m.gates[name]
}

func (m *Model) await(r *http.Request, gate string) {
	select {
	case <-m.gate(gate):
	case <-r.Context().Done():
	}
}

// Open lets the calls that wait at a gate, and later ones, through.
func (m *Model) Open(gate string) { close(m.gate(gate)) }

// Shut makes calls wait at an open gate again.
func (m *Model) Shut(gate string) {
	m.lock.Lock()
	defer m.lock.Unlock()
	delete(m.gates, gate)
}

// Ponder makes a summary and a goal's judge take this long. The judge then rules by itself.
func (m *Model) Ponder(length time.Duration) { m.pondering.Store(int64(length)) }

var (
	scriptLine = regexp.MustCompile(`(?m)^do (.*)$`)
	marker     = regexp.MustCompile(`<<ccr:[0-9a-f]+[^>]*>>|\[[^\[\]]*hash=[0-9a-f]+[^\[\]]*\]`)
)

func (r Request) nextStep() string {
	prompt := r.Last("user")
	scripts := scriptLine.FindAllStringSubmatch(prompt, -1)
	switch {
	case len(r.Tools) == 0 && strings.Contains(r.Last("system"), "strict judge"):
		return Judging
	case len(r.Tools) == 0 && strings.Contains(prompt, "summarization agent"):
		return SummaryGate
	case len(r.Tools) == 0 && strings.Contains(fmt.Sprint(r.Messages), "APPROVE"):
		return VerdictGate
	case len(r.Tools) == 0:
		return "say A title"
	case strings.Contains(prompt, "Review the conversation above"):
		return ReviewGate
	case scripts == nil:
		return "say finished"
	}
	steps := strings.Split(strings.TrimSpace(scripts[len(scripts)-1][1]), " then ")
	for _, message := range slices.Backward(r.Messages) {
		if message.Role == "user" {
			break
		} else if message.Role == "assistant" && len(steps) > 0 {
			steps = steps[1:]
		}
	}
	return append(steps, "say finished")[0]
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request Request
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/v1/models" { // With /api/v1/models too, Hermes would take us for a server that has no prices.
		model := object{"id": "scripted", "context_length": 200000}
		if m.Priced.Load() {
			model["pricing"] = object{"prompt": "0.00001", "completion": "0.00002"}
		}
		_ = json.NewEncoder(w).Encode(object{"data": []object{model}})
		return
	} else if !strings.HasSuffix(r.URL.Path, "/chat/completions") || json.NewDecoder(r.Body).Decode(&request) != nil {
		http.NotFound(w, r) // Also for CONNECT: as Hermes's proxy, this keeps it off the network.
		return
	}
	request.Step = request.nextStep()
	m.lock.Lock()
	m.requests = append(m.requests, request)
	serial := len(m.requests)
	m.lock.Unlock()
	if length := time.Duration(m.pondering.Load()); length > 0 && (request.Step == Judging || request.Step == SummaryGate) {
		time.Sleep(length)
		if request.Step == Judging {
			m.Rulings <- []string{"continue", "done", "done", "wait", "continue"}[serial%5]
		}
	}

	verb, rest, _ := strings.Cut(request.Step, " ")
	switch verb {
	case "drop":
		panic(http.ErrAbortHandler)
	case "http":
		number, gate, held := strings.Cut(rest, " ")
		if held {
			m.await(r, gate)
		}
		code, _ := strconv.Atoi(number)
		w.WriteHeader(code)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": "scripted failure"}})
		return
	case "think":
		duration, _ := time.ParseDuration(rest + "s")
		select {
		case <-time.After(duration):
		case <-r.Context().Done():
		}
	case Judging:
		select {
		case ruling := <-m.Rulings:
			verb, rest = "say", encoded(object{"verdict": ruling, "reason": "scripted", "wait_for_seconds": 600})
		case <-r.Context().Done():
		}
	case "hold", VerdictGate, ReviewGate, SummaryGate:
		m.await(r, strings.TrimPrefix(request.Step, "hold "))
	}
	message, finish := request.reply(verb, rest)
	write(w, request.Stream, message, finish)
}

func (r Request) reply(verb, rest string) (message object, finish string) {
	content := "finished"
	switch verb {
	case VerdictGate:
		content = "APPROVE"
	case "say":
		content = strings.ReplaceAll(rest, `\n`, "\n")
	case "echo":
		content = encoded(r.Last("user"))
	case "repeat":
		times, line, _ := strings.Cut(rest, " ")
		count, _ := strconv.Atoi(times)
		content = Lines(count, line)
	case "run":
		return r.call("terminal", encoded(object{"command": rest})), "tool_calls"
	case "ask":
		return r.call("clarify", r.question(rest)), "tool_calls"
	case "delegate":
		return r.call("delegate_task", encoded(object{"goal": "do " + rest})), "tool_calls"
	case "tool":
		name, arguments, _ := strings.Cut(rest, " ")
		return r.call(name, strings.ReplaceAll(arguments, "MARKER", strings.Trim(encoded(r.lastMarker()), `"`))), "tool_calls"
	case "cut":
		return r.call("terminal", `{"command": "tr`), "length"
	}
	return object{"role": "assistant", "content": content}, "stop"
}

// Lines returns the reply to `repeat count line`.
func Lines(count int, line string) string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = fmt.Sprint(line, " ", i)
	}
	return strings.Join(lines, "\n")
}

func (r Request) lastMarker() string {
	for _, message := range slices.Backward(r.Messages) {
		if found := marker.FindString(message.Text()); found != "" && message.Role == "tool" {
			return found
		}
	}
	return "no marker"
}

// question fits the arguments to the tool, which takes a list in newer Hermes.
func (r Request) question(words string) string {
	one := object{"question": words, "choices": []string{"red", "blue"}}
	for _, tool := range r.Tools {
		if tool.Function.Name == "clarify" && tool.Function.Parameters.Properties["questions"] != nil {
			return encoded(object{"questions": []object{one}})
		}
	}
	return encoded(one)
}

func (r Request) call(name, arguments string) object {
	id := fmt.Sprint("call_", time.Now().UnixNano())
	return object{"role": "assistant", "tool_calls": []object{
		{"index": 0, "id": id, "type": "function", "function": object{"name": name, "arguments": arguments}},
	}}
}

func write(w http.ResponseWriter, stream bool, message object, finish string) {
	completion := func(kind string, choice object) object {
		choice["index"] = 0
		return object{"id": "scripted", "object": kind, "created": 0, "model": "scripted", "choices": []object{choice}}
	}
	last := completion("chat.completion", object{"message": message, "finish_reason": finish})
	if stream {
		last = completion("chat.completion.chunk", object{"delta": object{}, "finish_reason": finish})
	}
	last["usage"] = object{"prompt_tokens": 1000, "completion_tokens": 10, "total_tokens": 1010}
	if !stream {
		fmt.Fprint(w, encoded(last))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprintf(w, "data: %s\n\ndata: %s\n\ndata: [DONE]\n\n", encoded(completion("chat.completion.chunk", object{"delta": message})), encoded(last))
}

func encoded(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}
