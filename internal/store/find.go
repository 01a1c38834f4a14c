package store

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"seance/internal/text"
	"seance/status"
)

// Handle tells the session from others of its name: NAME:NUMBER, or the id of one that has no number.
func (s Session) Handle() string {
	if s.Number == 0 {
		return s.ID
	}
	return s.Name + ":" + strconv.Itoa(s.Number)
}

// ByID returns the session with exactly this id, and reads no other.
func (s Store) ByID(id string) (Session, error) {
	if !isID(id) {
		return Session{}, noMatch(id)
	}
	if session, err := s.readLive(id); err == nil {
		return session, nil
	}
	if name := s.endedName(id); name != "" {
		return s.readEnded(name)
	}
	return Session{}, noMatch(id)
}

// Find returns the session with this id, name, NAME:NUMBER or Hermes session id, or else this start
// of an id. Live sessions win, then the newest ended one.
func (s Store) Find(query string) (Session, error) {
	return s.FindPreferring(query, func(Session) bool { return true })
}

// FindAsking is Find, but of several live sessions it takes the only one that needs input.
func (s Store) FindAsking(query string) (Session, error) {
	session, err := s.Find(query)
	if several, is := errors.AsType[*AmbiguousError](err); is {
		if asking := where(several.Sessions, func(s *Session) bool { return s.State == status.NeedsInput }); len(asking) == 1 {
			return asking[0], nil
		}
	}
	return session, err
}

// FindPreferring is Find, but of several ended sessions it takes the newest that is preferred.
func (s Store) FindPreferring(query string, preferred func(Session) bool) (Session, error) {
	if query == "" {
		return Session{}, errors.New("the session's name is empty")
	}
	if isID(query) {
		if session, err := s.readLive(query); err == nil && !session.ended() {
			return session, nil
		}
	}
	exactly := func(s *Session) bool {
		return query == s.ID || query == s.Name || query == s.SessionID || strings.HasPrefix(query, s.Name) && query == s.Handle()
	}
	listing, err := s.listLive()
	if err != nil {
		return Session{}, err
	}
	found := where(listing.Sessions, exactly)
	if len(found) == 0 || found[0].ended() {
		if err := listing.addHistory(); err != nil {
			return Session{}, err
		}
		found = where(listing.Sessions, exactly)
	}
	// Last, so that a name such as "db" never lands on another session whose id starts so.
	if len(found) == 0 {
		found = where(listing.Sessions, func(s *Session) bool { return strings.HasPrefix(s.ID, query) })
	}
	switch live := where(found, func(s *Session) bool { return !s.ended() }); {
	case len(found) == 0:
		return Session{}, noMatch(query)
	case len(live) > 1:
		return Session{}, &AmbiguousError{query, live}
	case len(live) == 1:
		return live[0], nil
	}
	return found[max(0, slices.IndexFunc(found, preferred))], nil
}

// where returns the sessions that match, most urgent first.
func where(sessions []Session, matches func(*Session) bool) (found []Session) {
	for i := range sessions {
		if matches(&sessions[i]) {
			found = append(found, sessions[i])
		}
	}
	sortByUrgency(found)
	return found
}

func noMatch(query string) error {
	return fmt.Errorf("no session matches %q; `seance ps -a` lists them", query)
}

// AmbiguousError is a query that several live sessions match.
type AmbiguousError struct {
	Query    string
	Sessions []Session
}

func (a *AmbiguousError) Error() string {
	var list strings.Builder
	for _, session := range a.Sessions {
		fmt.Fprintf(&list, "\n  %s  %s  %s  %s", text.Line(session.Handle()), session.ID, session.State.Label(), text.Line(session.Cwd))
		if session.Title != "" {
			list.WriteString("  " + text.Line(session.Title))
		}
	}
	return fmt.Sprintf("%q matches %d sessions; name one of these, or its id:%s", a.Query, len(a.Sessions), list.String())
}
