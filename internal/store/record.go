package store

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/segmentio/encoding/json"
	"golang.org/x/sys/unix"

	"seance/status"
)

// formatVersion is written in every record. A reader refuses later ones rather than guess.
const formatVersion = 1

// Record is one line of a journal: a signal, and the row after it.
type Record struct {
	Version int           `json:"v"`
	Seq     int64         `json:"seq"`
	At      status.Time   `json:"at"`
	Source  status.Source `json:"source"`
	Signal  string        `json:"signal"`
	Note    string        `json:"note,omitempty"` // Our own words on the signal, for `explain`. It quotes nothing.
	Changed bool          `json:"changed"`
	Row     status.Row    `json:"row"`
}

var (
	// ErrNewerFormat marks a journal that a later seance wrote.
	ErrNewerFormat = errors.New("a newer seance wrote it; upgrade this one")
	errNoRecord    = errors.New("the journal has no whole record")
)

func parseRecord(line []byte) (Record, error) {
	var record Record
	// Decoding is most of what `ps` does, and this decoder takes a quarter of the standard one's time.
	rest, err := json.Parse(line, &record, json.DontMatchCaseInsensitiveStructFields)
	switch {
	case record.Version > formatVersion:
		return Record{}, fmt.Errorf("its journal has format %d: %w", record.Version, ErrNewerFormat)
	case err != nil || len(rest) > 0 || record.Row.ID == "":
		return Record{}, errNoRecord
	case record.Row.Agent == "": // The first release ran nothing else.
		record.Row.Agent = status.AgentHermes
	}
	return record, nil
}

func appendRecord(lines []byte, record *Record) []byte {
	lines, _ = json.Append(lines, record, 0) // A record holds nothing that cannot be encoded.
	return append(lines, '\n')
}

// firstWindow holds the last record of nearly every journal.
const firstWindow = 4 << 10

var windows = sync.Pool{New: func() any { return new([firstWindow]byte) }}

// lastRecord reads a journal from its end, so that its length costs nothing. It also returns the
// offset after that record.
func lastRecord(fd int) (Record, int64, error) {
	size, err := unix.Seek(fd, 0, unix.SEEK_END)
	if err != nil {
		return Record{}, 0, err
	}
	pooled := windows.Get().(*[firstWindow]byte)
	defer windows.Put(pooled)
	for window := pooled[:]; ; window = make([]byte, min(size, 16*int64(len(window)))) {
		from := max(0, size-int64(len(window)))
		n, err := unix.Pread(fd, window, from)
		if err != nil {
			return Record{}, 0, err
		}
		// What follows the last newline is a line still being written, or one cut short.
		for end := bytes.LastIndexByte(window[:n], '\n'); end >= 0; {
			start := bytes.LastIndexByte(window[:end], '\n')
			if start < 0 && from > 0 {
				break
			}
			if record, err := parseRecord(window[start+1 : end]); !errors.Is(err, errNoRecord) {
				return record, from + int64(end) + 1, err
			}
			end = start
		}
		if from == 0 {
			return Record{}, 0, errNoRecord
		}
	}
}

// Records returns the last records of the session's journal, oldest first.
func (s Session) Records(limit int) ([]Record, error) {
	var records []Record
	dir := s.place()
	for _, name := range []string{previousFile, journalFile} {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil && name == journalFile {
			return nil, fmt.Errorf("cannot read the journal: %w", err)
		}
		records = slices.AppendSeq(records, recordsIn(content))
	}
	return records[max(0, len(records)-limit):], nil
}

// recordsIn yields the records in a journal's content, and skips what is none.
func recordsIn(content []byte) iter.Seq[Record] {
	return func(yield func(Record) bool) {
		for line := range bytes.Lines(content) {
			if record, err := parseRecord(line); err == nil && !yield(record) {
				return
			}
		}
	}
}
