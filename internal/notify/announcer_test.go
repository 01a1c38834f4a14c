package notify

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"seance/status"
)

// scene is a real machine and its announcer, on a bubble's clock.
type scene struct {
	*testing.T
	lock    sync.Mutex
	machine *status.Machine
	changed chan struct{}
	start   time.Time
	present bool
	told    []string
}

func play(t *testing.T, row status.Row, script func(*scene)) {
	synctest.Test(t, func(t *testing.T) {
		s := &scene{T: t, machine: status.New(row, status.Launch{}), changed: make(chan struct{}), start: time.Now()}
		go Announcer{Watch: s.watch, Present: s.isPresent, Deliver: s.deliver}.Run()
		defer s.apply(status.Signal{Kind: status.Exit, Source: status.Process})
		script(s)
	})
}

func (s *scene) watch() (status.View, <-chan struct{}) {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.machine.View(), s.changed
}

func (s *scene) isPresent() bool {
	s.lock.Lock()
	defer s.lock.Unlock()
	return s.present
}

func (s *scene) deliver(ctx context.Context, notice Notice) {
	said := notice.message("api", time.Now())
	s.note(fmt.Sprintf("%v %s | %s", time.Since(s.start), said.title, strings.Split(said.oneLine(), " · (")[0]))
	<-ctx.Done()
	s.note("withdrawn")
}

func (s *scene) note(line string) {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.told = append(s.told, line)
}

func (s *scene) apply(signals ...status.Signal) {
	for _, signal := range signals {
		s.lock.Lock()
		signal.At = time.Now()
		s.machine.Apply(signal)
		close(s.changed)
		s.changed = make(chan struct{})
		s.lock.Unlock()
		synctest.Wait()
	}
}

// after lets time pass, and checks all that has been told since the last check.
func (s *scene) after(pause time.Duration, want ...string) {
	s.Helper()
	time.Sleep(pause)
	synctest.Wait()
	s.lock.Lock()
	defer s.lock.Unlock()
	if fmt.Sprintf("%q", s.told) != fmt.Sprintf("%q", want) {
		s.Fatalf("told %q, want %q", s.told, want)
	}
	s.told = nil
}

func hook(kind status.Kind) status.Signal { return status.Signal{Kind: kind, Source: status.Hook} }
func user(kind status.Kind) status.Signal { return status.Signal{Kind: kind, Source: status.User} }

func approval(kind status.Kind, command string) status.Signal {
	return status.Signal{Kind: kind, Source: status.Hook, Ask: status.Approval, Subject: command, Request: status.Request{Handle: command}}
}

func replied(line string) status.Signal {
	return status.Signal{Kind: status.LLMComplete, Source: status.Hook, Reply: "unmasked", ReplyLine: line}
}

func TestAStateMustLastHalfASecond(t *testing.T) {
	play(t, status.Row{}, func(s *scene) {
		s.apply(approval(status.ApprovalRequest, "a"))
		s.after(499 * time.Millisecond)
		s.apply(replied("Done"))
		s.after(499 * time.Millisecond)
		s.apply(hook(status.PromptSubmit), approval(status.ApprovalRequest, "b"))
		s.after(502*time.Millisecond, "1.498s api needs input | Pending approval: b")
		s.apply(replied("Done"))
		s.after(time.Hour, "withdrawn", "2s api finished | Done")
	})
}

func TestEachOfTwoPromptsIsAnnouncedAndWithdrawnByItself(t *testing.T) {
	play(t, status.Row{}, func(s *scene) {
		s.apply(hook(status.PromptSubmit), approval(status.ApprovalRequest, "a"))
		s.after(time.Second, "500ms api needs input | Pending approval: a")
		s.apply(approval(status.ApprovalRequest, "b"))
		s.after(time.Second, "1.5s api needs input | Pending approval: b")
		s.apply(approval(status.ApprovalResponse, "b"))
		s.after(time.Hour, "withdrawn")
		s.apply(approval(status.ApprovalResponse, "a"))
		s.after(time.Second, "withdrawn")
	})
}

func TestAPromptThatIsHeldBackKeepsHalfOfItsTime(t *testing.T) {
	for limit, want := range map[time.Duration]string{0: "10s", time.Minute: "10s", 12 * time.Second: "5.5s", time.Second: "500ms"} {
		play(t, status.Row{}, func(s *scene) {
			s.lock.Lock()
			s.present = true
			s.lock.Unlock()
			asked := approval(status.ApprovalRequest, "a")
			s.apply(hook(status.PromptSubmit), asked)
			if limit > 0 { // The plugin may learn it only afterwards.
				asked.Request.Expires = time.Now().Add(limit)
				s.apply(asked)
			}
			s.after(time.Minute, want+" api needs input | Pending approval: a")
			s.apply(replied("Seen"))
			s.after(time.Hour, "withdrawn")
		})
	}
}

func TestMutingWithdrawsAndSilences(t *testing.T) {
	play(t, status.Row{}, func(s *scene) {
		s.apply(hook(status.PromptSubmit), approval(status.ApprovalRequest, "a"))
		s.after(time.Second, "500ms api needs input | Pending approval: a")
		s.apply(user(status.Mute))
		s.after(time.Second, "withdrawn")
		s.apply(user(status.Unmute))
		s.after(time.Second, "2.5s api needs input | Pending approval: a")
		s.apply(replied("One"))
		s.after(time.Second, "withdrawn", "3.5s api finished | One")
		s.apply(user(status.Mute), hook(status.PromptSubmit), replied("Two"))
		s.after(time.Second, "withdrawn")
		s.apply(user(status.Unmute))
		s.after(time.Hour)
	})
}

func TestNothingIsAnnouncedAgainAfterAStopOrOnceRead(t *testing.T) {
	play(t, status.Row{}, func(s *scene) {
		stop, resume := status.Signal{Kind: status.Stop, Source: status.Process}, status.Signal{Kind: status.Continue, Source: status.Process}
		s.apply(hook(status.PromptSubmit), approval(status.ApprovalRequest, "a"))
		s.after(time.Second, "500ms api needs input | Pending approval: a")
		s.apply(stop, resume)
		s.after(time.Second, "withdrawn")
		s.apply(replied("Done"))
		s.after(time.Second, "2.5s api finished | Done")
		s.apply(status.Signal{Kind: status.WorkStart, Source: status.Hook, Work: "Reloading"}, hook(status.WorkEnd))
		s.after(time.Second)
		s.apply(user(status.Read))
		s.after(time.Second, "withdrawn")
		s.apply(stop, resume, user(status.Unread))
		s.after(time.Hour)
	})
}

func TestWhatIsLeftUndoneIsSaid(t *testing.T) {
	missed := approval(status.ApprovalResponse, "rm x")
	missed.TimedOut = true
	round := replied("A step")
	round.Goal = status.GoalActive
	judged := func(goal status.Goal) status.Signal {
		return status.Signal{Kind: status.WorkEnd, Source: status.Hook, Key: "judge", Goal: goal, Followed: goal == status.GoalActive}
	}
	judge := status.Signal{Kind: status.WorkStart, Source: status.Hook, Key: "judge", Work: "Judging the goal"}
	for want, signals := range map[string][]status.Signal{
		"api got no answer | Missed approval: rm x · Sorry":                 {approval(status.ApprovalRequest, "rm x"), missed, replied("Sorry")},
		"api is still working in the background | 1 background job · Begun": {{Kind: status.JobStart, Source: status.Hook, Key: "j"}, replied("Begun")},
		"api stopped | Goal paused · A step":                                {round, judge, judged(status.GoalPaused)},
		"api finished | Hermes is idle":                                     {replied("")},
	} {
		play(t, status.Row{}, func(s *scene) {
			s.apply(hook(status.PromptSubmit))
			s.apply(signals...)
			s.after(time.Hour, "500ms "+want)
		})
	}
	play(t, status.Row{}, func(s *scene) {
		for _, goal := range []status.Goal{status.GoalActive, status.GoalActive, status.GoalDone} {
			s.after(time.Second)
			s.apply(hook(status.PromptSubmit), round, judge)
			s.after(2 * time.Second)
			s.apply(judged(goal))
		}
		s.after(time.Hour, "9.5s api finished | Goal done · A step")
	})
}

func TestAnotherAgentsReportsAreAnnounced(t *testing.T) {
	report := func(state status.ReportState, message string) status.Signal {
		return status.Signal{Kind: status.Reported, Source: status.Reports, Report: status.Report{State: state, Ask: status.Approval, Message: message}}
	}
	play(t, status.Row{Agent: "codex"}, func(s *scene) {
		s.apply(report(status.ReportWorking, ""), report(status.ReportBlocked, "make"))
		s.after(time.Second, "500ms api needs input | Pending approval: make")
		s.apply(report(status.ReportWorking, ""), report(status.ReportDone, ""))
		s.after(time.Second, "withdrawn", "1.5s api finished | codex is idle")
	})
}

func TestAReplyThatIsReadAtOnceIsNotAnnounced(t *testing.T) {
	play(t, status.Row{}, func(s *scene) {
		s.apply(hook(status.PromptSubmit), replied("Taken"), user(status.Read))
		s.after(time.Hour)
		s.apply(user(status.Unread))
		s.after(time.Hour)
		seen := replied("Seen")
		seen.Attended = true
		s.apply(hook(status.PromptSubmit), seen)
		s.after(time.Hour)
		s.apply(hook(status.PromptSubmit), replied("Left"))
		s.after(time.Second, "3h0m0.5s api finished | Left")
	})
}
