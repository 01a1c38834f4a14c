package hooks

import (
	"errors"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Pipe is the reading end of a stream of events.
type Pipe struct {
	file *os.File
	done chan struct{}
}

// Create creates a private named pipe, unless it is there.
func Create(path string) error {
	if err := unix.Mkfifo(path, 0o600); err != nil && !errors.Is(err, unix.EEXIST) {
		return fmt.Errorf("cannot create the session's pipe: %w", err)
	}
	return nil
}

// Listen creates a named pipe, and passes its events to deliver, in batches, until Close.
func Listen(path string, deliver func([]Event)) (*Pipe, error) {
	if err := Create(path); err != nil {
		return nil, err
	}
	// As a writer too, so that the pipe does not end each time that its last writer does.
	fd, err := unix.Open(path, unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot open the event pipe: %w", err)
	}
	return Read(os.NewFile(uintptr(fd), path), deliver), nil
}

// Read passes the events of a non-blocking pipe to deliver, until its end or Close.
func Read(file *os.File, deliver func([]Event)) *Pipe {
	pipe := &Pipe{file, make(chan struct{})}
	go pipe.read(deliver)
	return pipe
}

func (p *Pipe) read(deliver func([]Event)) {
	defer close(p.done)
	var frames assembler
	buffer := make([]byte, 64<<10)
	pass := func(n int) {
		var events []Event
		frames.feed(buffer[:max(n, 0)], func(data []byte) {
			if event, err := Decode(data); err == nil {
				events = append(events, event)
			}
		})
		if len(events) > 0 {
			deliver(events)
		}
	}
	for {
		n, err := p.file.Read(buffer)
		pass(n)
		if err != nil {
			break
		}
	}
	// What Hermes wrote with its last breath is still in the pipe, which one read empties.
	if raw, err := p.file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			n, _ := unix.Read(int(fd), buffer)
			pass(n)
		})
	}
}

// Done is closed when the last event has been delivered.
func (p *Pipe) Done() <-chan struct{} { return p.done }

// Close delivers the events that were already written, and closes the pipe.
func (p *Pipe) Close() {
	if p.file.SetReadDeadline(time.Now()) == nil {
		<-p.done
	}
	p.file.Close()
}

// Writer writes to a named pipe: events to another session's, or orders to a plugin's.
type Writer struct{ file *os.File }

// Dial opens a pipe, and fails at once if nobody reads it.
func Dial(path string) (*Writer, error) {
	fd, err := unix.Open(path, unix.O_WRONLY|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOFOLLOW, 0)
	if err != nil {
		return nil, fmt.Errorf("cannot open the event pipe: %w", err)
	}
	var stat unix.Stat_t
	if unix.Fstat(fd, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFIFO {
		unix.Close(fd)
		return nil, fmt.Errorf("cannot write to %s: it is no pipe", path)
	}
	return &Writer{os.NewFile(uintptr(fd), path)}, nil
}

// Send writes one event's JSON. It waits for as long as the pipe has a reader.
func (w *Writer) Send(event []byte) error {
	for _, frame := range Frames(event) {
		if _, err := w.file.Write(frame); err != nil {
			return err
		}
	}
	return nil
}

// Close closes the pipe.
func (w *Writer) Close() { w.file.Close() }
