package supervisor

import (
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const lastSignal = 64

// action is the kernel's struct sigaction, whose first word is the handler.
type action [4]uintptr

var defaultAction, ignoreAction = action{0}, action{1}

// setAction goes behind the runtime's back: os/signal cannot restore a signal's default action.
func setAction(signal syscall.Signal, next action) (previous action) {
	const maskSize = 8
	_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(signal),
		uintptr(unsafe.Pointer(&next)), uintptr(unsafe.Pointer(&previous)), maskSize, 0, 0)
	return previous
}

// dieBy takes the signal's default action before it returns.
func dieBy(signal syscall.Signal) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	previous := setAction(signal, defaultAction)
	_ = unix.Tgkill(unix.Getpid(), unix.Gettid(), signal)
	setAction(signal, previous)
}

// stopBy stops this process, and the rest of its job if asked, and returns once it is continued.
// The kernel drops the stop if no shell is there to continue it.
func stopBy(signal syscall.Signal, wholeJob bool) {
	if wholeJob {
		previous := setAction(signal, ignoreAction)
		_ = unix.Kill(0, signal)
		setAction(signal, previous)
	}
	dieBy(signal)
}

// dieWithUs makes `kill -9` of the wrapper end the program, as it would have without one.
func dieWithUs() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
