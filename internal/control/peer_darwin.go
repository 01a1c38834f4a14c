package control

import (
	"errors"

	"golang.org/x/sys/unix"
)

func credentials(fd int) (peer, error) {
	user, errUser := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	pid, errProcess := unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return peer{int(user.Uid), pid}, errors.Join(errUser, errProcess)
}
