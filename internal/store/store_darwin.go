package store

import "os"

// watchesCanMiss is true of kqueue, which can miss a file that is replaced, and a write just after a creation.
const watchesCanMiss = true

// machineIdentity is fixed, because a Mac changes its name with the network that it is on.
func machineIdentity() []byte { return []byte("macOS") }

// AtSocket calls use with an address of the socket in an open folder, which holds during that call.
func AtSocket(dir *os.File, use func(address string) error) error {
	const addressSize = 104
	return atShortPath(dir.Name(), addressSize, use)
}
