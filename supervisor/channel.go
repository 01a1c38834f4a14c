package supervisor

import (
	"encoding/binary"
	"io"
	"os"
)

// message passes between the wrapper and its monitor.
type message struct {
	kind  messageKind
	value uint32
}

type messageKind uint32

const (
	// From the wrapper.
	orderStart messageKind = iota
	orderForeground
	orderBackground
	orderSignal      // The value is the signal, for the program alone.
	orderSignalGroup // The value is the signal, for the program's job.
	orderLeave

	// From the monitor.
	reportStarted // The value is the PID.
	reportFailed  // The value is the errno.
	reportOrphans // Processes have outlived the program, whose end is reported next.
	reportChange  // The value is a waitStatus.
)

// channel is one end of the socket between the two. Its closing tells each of the other's death.
type channel struct{ *os.File }

func (c channel) send(kind messageKind, value uint32) {
	// A failure means that the other end is gone, which receive reports.
	_, _ = c.Write(binary.NativeEndian.AppendUint32(binary.NativeEndian.AppendUint32(nil, uint32(kind)), value))
}

func (c channel) receive() (message, bool) {
	var data [8]byte
	_, err := io.ReadFull(c, data[:])
	return message{messageKind(binary.NativeEndian.Uint32(data[:])), binary.NativeEndian.Uint32(data[4:])}, err == nil
}
