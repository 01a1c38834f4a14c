package jump

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// raiseInKitty uses kitty's remote control, if the user has turned that on. It names the window by
// the process that kitty started there: a terminal opened from kitty inherits KITTY_WINDOW_ID.
func (t terminal) raiseInKitty() bool {
	socket, local := strings.CutPrefix(t.occupant.Getenv("KITTY_LISTEN_ON"), "unix:")
	leader, err := unix.Getsid(t.occupant.PID)
	if !local || err != nil {
		return false
	}
	conn, err := net.DialTimeout("unix", socket, patience)
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(patience))
	const start = "\x1bP@kitty-cmd"
	fmt.Fprintf(conn, `%s{"cmd": "focus-window", "version": [0, 20, 0], "payload": {"match": "pid:%d"}}%s`, start, leader, "\x1b\\")
	replies := bufio.NewReader(conn)
	var reply struct{ OK bool }
	_, err = replies.Discard(len(start))
	return err == nil && json.NewDecoder(replies).Decode(&reply) == nil && reply.OK
}
