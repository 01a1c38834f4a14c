package store

import (
	"bytes"
	"fmt"
	"os"
)

// machineIdentity prefers the id, which survives a change of name. Containers often have none.
func machineIdentity() []byte {
	if id, _ := os.ReadFile("/etc/machine-id"); len(bytes.TrimSpace(id)) == 32 {
		return id
	}
	name, _ := os.Hostname()
	return []byte(name)
}

const watchesCanMiss = false

// AtSocket calls use with an address of the socket in an open folder, which holds during that call.
func AtSocket(dir *os.File, use func(address string) error) error {
	return use(fmt.Sprintf("/proc/self/fd/%d/%s", dir.Fd(), SocketFile)) // Within the 108 bytes that an address has.
}
