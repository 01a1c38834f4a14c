package pty

import (
	"errors"
	"os"
	"strconv"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Setting modes at once, with no flush, keeps what was typed ahead.
const getModes, setModes = unix.TCGETS, unix.TCSETS

// readiness returns a file that is readable when fd is. Given fd itself, Go's poller would also
// wake a thread each time that there was room to write, which slows a flood by a quarter.
func readiness(fd int) (*os.File, error) {
	epoll, err := unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	if err != nil {
		return nil, err
	}
	err = errors.Join(unix.SetNonblock(epoll, true), watch(epoll, fd))
	if err != nil {
		unix.Close(epoll)
		return nil, err
	}
	return os.NewFile(uintptr(epoll), "readiness"), nil
}

func watch(epoll, fd int) error {
	return unix.EpollCtl(epoll, unix.EPOLL_CTL_ADD, fd, &unix.EpollEvent{Events: unix.EPOLLIN})
}

// unwatch removes fd. Were it only masked, unmasking might not announce what had arrived meanwhile.
func unwatch(epoll, fd int) { _ = unix.EpollCtl(epoll, unix.EPOLL_CTL_DEL, fd, nil) }

// Name returns the path of the terminal at fd, or "".
func Name(fd int) string {
	if _, err := unix.IoctlGetTermios(fd, getModes); err != nil {
		return ""
	}
	name, _ := os.Readlink("/proc/self/fd/" + strconv.Itoa(fd))
	return name
}

// await waits until fd is ready or the limit, if not negative, has passed. It returns false
// once cancel is readable.
func await(fd int, forWriting bool, cancel int, limit time.Duration) bool {
	fds := [2]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}, {Fd: int32(cancel), Events: unix.POLLIN}}
	if forWriting {
		fds[0].Events = unix.POLLOUT
	}
	_, _ = unix.Poll(fds[:], int(limit.Milliseconds())) // Callers try the descriptor, and wait again.
	return fds[1].Revents == 0
}

// read and write are for descriptors that never block. They do not tell the scheduler of the
// call, which after a pause would first wake the runtime's monitor thread.
func read(fd int, buffer []byte) (int, error) { return transfer(unix.SYS_READ, fd, buffer) }

func write(fd int, data []byte) (int, error) { return transfer(unix.SYS_WRITE, fd, data) }

func transfer(call uintptr, fd int, bytes []byte) (int, error) {
	n, _, errno := unix.RawSyscall(call, uintptr(fd), uintptr(unsafe.Pointer(unsafe.SliceData(bytes))), uintptr(len(bytes)))
	if errno != 0 {
		return -1, errno
	}
	return int(n), nil
}
