package top

import (
	"context"
	"sync"
	"time"

	"seance/status"
)

// settleTime is how long a prompt must stay open to be worth a notification.
const settleTime = 500 * time.Millisecond

// announcer passes on the prompts of one other machine, whose own notifications appear over there.
type announcer struct {
	announce func(context.Context, status.Row)
	pending  *sync.WaitGroup
	open     map[string]announcement // By session.
}

type announcement struct {
	prompt   string
	withdraw context.CancelFunc
}

// promptOf names the prompt to announce, or is "". An earlier seance gave its prompts no ids.
func promptOf(row status.Row) string {
	switch {
	case row.State != status.NeedsInput || row.Muted:
		return ""
	case row.Prompt != nil:
		return row.Prompt.ID
	}
	return row.Since.String() + row.Detail
}

func (a *announcer) see(ctx context.Context, row status.Row) {
	prompt := promptOf(row)
	last, announced := a.open[row.ID]
	if prompt == last.prompt {
		return
	}
	if announced {
		last.withdraw()
		delete(a.open, row.ID)
	}
	if prompt == "" {
		return
	}
	ctx, withdraw := context.WithCancel(ctx)
	a.open[row.ID] = announcement{prompt, withdraw}
	a.pending.Go(func() {
		select {
		case <-ctx.Done():
		case <-time.After(settleTime):
			a.announce(ctx, row)
		}
	})
}
