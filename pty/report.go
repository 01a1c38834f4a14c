package pty

import (
	"encoding/base64"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// ReportState is what a program says that it is doing.
type ReportState string

// The states of OSC 7501.
const (
	Idle    ReportState = "idle"
	Working ReportState = "working"
	Done    ReportState = "done"
	Failed  ReportState = "error"
	Blocked ReportState = "blocked"

	cleared ReportState = "clear"
)

// byUrgency ends with the most urgent. Work outranks what has ended: a program with one part done
// and another under way is not waiting for anyone.
var byUrgency = []ReportState{Idle, Done, Failed, Working, Blocked}

// The protocol's limits, in bytes but for the last.
const (
	maxReport  = 4096
	maxApp     = 32
	maxMessage = 2048
	maxTitle   = 192
	maxID      = 128
	maxRecords = 256
)

// Report is a program's own word on its status (OSC 7501). The zero value says that it has
// withdrawn every record. Whatever the program prints can forge one.
type Report struct {
	State   ReportState
	Kind    string // With Blocked: permission, question, auth, or "".
	App     string
	Message string // UTF-8 with no control character.
}

// parseReport reads what follows "7501;". A report with any fault is dropped whole.
func parseReport(body string) (id string, report Report, valid bool) {
	fields := map[string]string{}
	for field := range strings.SplitSeq(body, ":") {
		if key, value, found := strings.Cut(field, "="); found {
			fields[strings.Trim(key, " ")] = strings.Trim(value, " ")
		}
	}
	report.State = ReportState(fields["state"])
	if kind := fields["kind"]; report.State == Blocked && (kind == "permission" || kind == "question" || kind == "auth") {
		report.Kind = kind
	}
	if isName(fields["app"]) {
		report.App = fields["app"]
	}
	message, validMessage := decodeText(fields["msg"], maxMessage)
	_, validTitle := decodeText(fields["title"], maxTitle)
	report.Message = message
	known := report.State == cleared || slices.Contains(byUrgency, report.State)
	return fields["id"], report, known && validMessage && validTitle && len(fields["app"]) <= maxApp && isID(fields["id"])
}

func decodeText(encoded string, limit int) (text string, valid bool) {
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	text = string(decoded)
	return text, err == nil && len(text) <= limit && utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}

func isName(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"
	return name != "" && strings.Trim(name, allowed) == ""
}

// isID reports whether this is a path such as build/test, or "" for the root.
func isID(id string) bool {
	return id == "" || len(id) <= maxID && !slices.ContainsFunc(strings.Split(id, "/"), func(part string) bool { return !isName(part) })
}

// record is the last report with some id.
type record struct {
	id string
	Report
}

// records are a program's reports that still stand, oldest first.
type records []record

func (r *records) apply(id string, report Report) {
	*r = slices.DeleteFunc(*r, func(old record) bool {
		isUnder := id == "" || strings.HasPrefix(old.id, id+"/")
		return old.id == id || report.State == cleared && isUnder
	})
	if report.State != cleared {
		*r = append(*r, record{id, report})
	}
	if len(*r) > maxRecords {
		*r = slices.Delete(*r, 0, 1)
	}
}

// mostUrgent takes the root among equals, or else the newest. A record with no app has that of
// the nearest one above it.
func (r records) mostUrgent() Report {
	var top record
	for _, other := range r {
		lead := slices.Index(byUrgency, other.State) - slices.Index(byUrgency, top.State)
		if lead > 0 || lead == 0 && top.id != "" {
			top = other
		}
	}
	for top.App == "" && top.id != "" {
		top.id = top.id[:max(0, strings.LastIndexByte(top.id, '/'))]
		if at := slices.IndexFunc(r, func(above record) bool { return above.id == top.id }); at >= 0 {
			top.App = r[at].App
		}
	}
	return top.Report
}
