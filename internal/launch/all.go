package launch

import (
	"context"
	"errors"
	"slices"
	"sync"

	"seance/internal/store"
	"seance/status"
)

// atOnce is how many start together. Each keeps a core busy for seconds.
const atOnce = 3

// CutOff returns the sessions that were last cut off together and have not been reopened since,
// in the order in which they had started.
func CutOff(history []store.Session) []store.Session {
	return cutOff(history, store.Session.Origin)
}

func cutOff(history []store.Session, originOf func(store.Session) store.Origin) []store.Session {
	chats := slices.DeleteFunc(slices.Clone(history), func(s store.Session) bool {
		return s.Ending != status.CutOff || !wasChat(s, originOf(s))
	})
	group := slices.DeleteFunc(store.LastCutOff(chats), func(s store.Session) bool {
		return originOf(s).Reopened != "" || slices.ContainsFunc(history, func(other store.Session) bool { return carriesOn(other, s) })
	})
	slices.SortFunc(group, func(a, b store.Session) int { return a.Started.Compare(b.Started.Time) })
	return group
}

// wasChat reports whether someone could type to the session, which is not so of a one-shot or a server.
func wasChat(s store.Session, origin store.Origin) bool {
	return isHermes(s) && !isServer(s) && origin.Terminal != "" && !origin.NoChat
}

// carriesOn reports whether the user has taken up the conversation by other means. A start that
// failed ends as killed or crashed, and so does not count.
func carriesOn(other, ended store.Session) bool {
	if !holds(other, ended.SessionID) {
		return false
	}
	return isLive(other) || other.Started.After(ended.Since.Time) && (other.Ending == status.Quit || other.Ending == status.CutOff)
}

// Reopening is what came of one session.
type Reopening struct {
	Ended store.Session
	ID    string // The new session. Empty with no error if another command reopened it meanwhile.
	Err   error
}

// ResumeAll reopens the sessions, a few at a time, and reports each in turn. Each gets the context
// that limit returns.
func (l Launcher) ResumeAll(sessions []store.Session, limit func() (context.Context, context.CancelFunc), report func(Reopening)) {
	var reporting sync.Mutex
	var reopening sync.WaitGroup
	places := make(chan struct{}, atOnce)
	for _, ended := range sessions {
		places <- struct{}{}
		reopening.Go(func() {
			defer func() { <-places }()
			ctx, cancel := limit()
			defer cancel()
			id, err := l.resume(ctx, ended)
			if errors.Is(err, errReopened) {
				err = nil
			}
			reporting.Lock()
			defer reporting.Unlock()
			report(Reopening{ended, id, err})
		})
	}
	reopening.Wait()
}

func (l Launcher) resume(ctx context.Context, ended store.Session) (string, error) {
	plan := planFor(ended)
	if err := errors.Join(checkTrackable(plan.Args), checkRemains(ctx, ended)); err != nil {
		return "", err
	}
	staked := false
	id, err := l.start(ctx, plan, claim{
		check: func() error {
			if now, err := l.stored.ByID(ended.ID); err == nil && now.Origin().Reopened != "" {
				return errReopened
			}
			listing, err := l.stored.List(false)
			return errors.Join(err, stillOpen(listing.Sessions, ended.SessionID))
		},
		stake: func(id string) {
			markReopened(l.stored, ended.ID, id)
			staked = true
		},
	})
	if err != nil && staked {
		markReopened(l.stored, ended.ID, "")
	}
	return id, err
}
