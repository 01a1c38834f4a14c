package store

import (
	"slices"
	"time"

	"seance/internal/proc"
	"seance/status"
)

const (
	// togetherTime is how far apart two ends may be, and still have one cause.
	togetherTime = time.Minute
	// rebootTime is how long a reboot may take, from the logout that closes the tabs to the next start.
	rebootTime = 5 * time.Minute
)

// LastCutOff returns the sessions that were last cut off together: each within a minute of another,
// or all by one reboot. Give it the whole history, with those that have been resumed since.
func LastCutOff(history []Session) []Session {
	return lastCutOff(history, proc.Identify(1).StartTime())
}

// lastCutOff is given the time at which the machine started.
func lastCutOff(history []Session, started time.Time) []Session {
	cutOff := where(history, func(s *Session) bool { return s.Ending == status.CutOff })
	if len(cutOff) == 0 {
		return nil
	}
	slices.SortStableFunc(cutOff, func(a, b Session) int { return b.noticed().Compare(a.noticed()) })
	origin := cutOff[0].Origin()
	cutOff = slices.DeleteFunc(cutOff, func(s Session) bool { return s.Origin().boot() != origin.boot() })
	count := 1
	if origin.fromEarlierBoot() {
		began := downBy(cutOff, started).Add(-rebootTime)
		for count < len(cutOff) && !cutOff[count].noticed().Before(began) {
			count++
		}
	}
	for count < len(cutOff) && cutOff[count-1].noticed().Sub(cutOff[count].noticed()) <= togetherTime {
		count++
	}
	sortByUrgency(cutOff[:count])
	return cutOff[:count]
}

// downBy returns when an earlier boot's last session had surely ended. Its sessions come latest first.
func downBy(sessions []Session, started time.Time) time.Time {
	noticed := sessions[0].noticed()
	clockMoved := slices.ContainsFunc(sessions, func(s Session) bool { return s.Since.After(started) })
	if started.Before(noticed) && !clockMoved {
		return started
	}
	return noticed
}

// noticed is when the session's end became known. The row of one that was found dead has only its
// last signal, which says nothing of when it ended.
func (s Session) noticed() time.Time {
	if s.foundDead.IsZero() {
		return s.Since.Time
	}
	return s.foundDead
}
