package status

import "testing"

func TestALookExpires(t *testing.T) {
	stories{
		"so a hold cannot last for ever":      {start, busy, enter, end, unreadable, 1999 * ms, "running?", 501 * ms, "idle completed"},
		"after 2 s, however often it is seen": {idle, busy, unreadable, second, unreadable, 999 * ms, "running", ms, "idle?"},
		"but not if it is read again":         {idle, busy, unreadable, second, busy, hour, "running"},
		"its turn goes on if it is shown":     {idle, busy, unreadable, hour, busy, "running", turnCount(1)},
		"and ends if it is shown idle":        {idle, busy, unreadable, hour, idle, "idle"},
		"with no plugin Idle is then a guess": {idle, unreadable, 2 * second, "idle?", idle, "idle"},
		"with one, only after Enter":          {start, end, idle, enter, busy, unreadable, 2 * second, "idle?", next, "running"},
		"a hook's turn needs no screen":       {unwatched, busy, unreadable, hour, "running", end, "idle completed"},
		"its prompt goes with it":             {start, password, unreadable, 2 * second, "running", password, promptIDs("s-2")},
		"it no longer takes Ctrl-C back":      {unwatched, busy, unreadable, ctrlC, 5 * second, "idle interrupted"},
		"nor does its draft count":            {start, with(busy, drafted), unreadable, 2 * second, ctrlC, "idle? interrupted"},
		"an unreadable one may add a draft":   {start, busy, with(unreadable, drafted), unreadable, ctrlC, "running"},
		"a screen never read says nothing":    {unreadable, hour, "idle"},
	}.check(t, AgentHermes)
}

func TestAHoldHasAReason(t *testing.T) {
	stories{
		"start-up":       {hook(SessionStart, ""), held(StartUp), start, held("")},
		"a typed prompt": {start, busy, enter, end, hour, held(TypedPrompt), idle, second, held("")},
		"a hand-over":    {start, child, childStop, end, held(HandOver)},
		"a resend":       {start, enter, end, next, nextStops, held(Resend)},
	}.check(t, AgentHermes)
}
