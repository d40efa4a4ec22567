//go:build !race && !386 && !s390x

package engine

import (
	"syscall"
	"unsafe"
)

// These do not tell the scheduler, which is safe because a socket never blocks.
// Told of a read, it would wake its monitor thread, which then polls every 20 µs
// through the next tick: a twelfth of a busy server's CPU. They also skip the
// file layer that read and write pass through.

func send(fd uintptr, data []byte) (int, error) {
	return transfer(syscall.SYS_SENDTO, fd, data, syscall.MSG_NOSIGNAL)
}

func receive(fd uintptr, into []byte) (int, error) {
	return transfer(syscall.SYS_RECVFROM, fd, into, 0)
}

func transfer(call, fd uintptr, data []byte, flags uintptr) (int, error) {
	n, _, errno := syscall.RawSyscall6(call, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)), flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
