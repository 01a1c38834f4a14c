package control

import "golang.org/x/sys/unix"

func credentials(fd int) (peer, error) {
	found, err := unix.GetsockoptUcred(fd, unix.SOL_SOCKET, unix.SO_PEERCRED)
	return peer{int(found.Uid), int(found.Pid)}, err
}
