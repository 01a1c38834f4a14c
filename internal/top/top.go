// Package top is the live view: a list of sessions, a preview of one, and keys that act on it.
package top

import (
	"context"
	"sync"
	"time"

	tea "charm.land/bubbletea/v2"

	"seance/internal/client"
	"seance/internal/view"
	"seance/status"
)

// Options say what the view shows.
type Options struct {
	Machines []client.Machine
	Colour   bool
}

const (
	// CPU, memory and screens change without an event, so they are asked for; over SSH, less often.
	localPace  = 2 * time.Second
	remotePace = 10 * time.Second
	// Measuring takes time for each session, so each makes the pause longer by this much.
	pacePerSession = 150 * time.Millisecond
	// framesPerSecond sets how long the first frame waits, and how often the renderer wakes at rest.
	framesPerSecond = 60
	// burstTime gathers changes that come together, and framePace spaces those that keep coming.
	burstTime = 2 * time.Millisecond
	framePace = 15 * time.Millisecond
	// headStart is the first frame's over the first measuring, which reads every process.
	headStart = 100 * time.Millisecond
)

type key struct{ host, id string }

type usage struct {
	cpu    float64
	memory uint64
}

// news is what has happened since the model last looked.
type news struct {
	rows   map[key]status.Row
	usage  map[string]map[string]usage // By host, then id.
	faults map[string]error            // By host; nil once it answers again.
}

type mailbox struct {
	sync.Mutex
	news
	full    chan struct{}
	takenAt time.Time
}

func emptyNews() news {
	return news{map[key]status.Row{}, map[string]map[string]usage{}, map[string]error{}}
}

func (m *mailbox) post(write func(*news)) {
	m.Lock()
	defer m.Unlock()
	write(&m.news)
	select {
	case m.full <- struct{}{}:
	default:
	}
}

func (m *mailbox) take() tea.Msg {
	<-m.full
	time.Sleep(max(burstTime, framePace-time.Since(m.takenAt)))
	m.Lock()
	defer m.Unlock()
	m.takenAt = time.Now()
	taken := m.news
	m.news = emptyNews()
	return taken
}

// Run shows the view until the user quits.
func Run(ctx context.Context, options Options) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	mail := &mailbox{news: emptyNews(), full: make(chan struct{}, 1)}
	program := tea.NewProgram(newModel(ctx, options, mail), tea.WithContext(ctx), tea.WithFPS(framesPerSecond))
	for _, machine := range options.Machines {
		go mail.follow(ctx, machine)
		go mail.measure(ctx, machine)
	}
	_, err := program.Run()
	return err
}

func pace(host string) time.Duration {
	if host == "" {
		return localPace
	}
	return remotePace
}

func (m *mailbox) follow(ctx context.Context, machine client.Machine) {
	host := machine.Host()
	for ; ctx.Err() == nil; time.Sleep(pace(host)) {
		err := machine.Follow(ctx, "", func(row status.Row) {
			m.post(func(n *news) {
				n.rows[key{host, row.ID}] = row
				n.faults[host] = nil
			})
		})
		m.post(func(n *news) { n.faults[host] = err })
	}
}

func (m *mailbox) measure(ctx context.Context, machine client.Machine) {
	host := machine.Host()
	time.Sleep(headStart)
	for ctx.Err() == nil {
		entries, err := machine.List(ctx, client.Listing{Processes: true})
		if err == nil {
			m.post(func(n *news) {
				n.usage[host] = usageOf(entries)
				n.faults[host] = nil
			})
		}
		time.Sleep(max(pace(host), time.Duration(len(entries))*pacePerSession))
	}
}

func usageOf(entries []view.Entry) map[string]usage {
	used := map[string]usage{}
	for _, entry := range entries {
		for _, member := range entry.Processes {
			used[entry.ID] = usage{used[entry.ID].cpu + member.CPU, used[entry.ID].memory + member.Memory}
		}
	}
	return used
}
