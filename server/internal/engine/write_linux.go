//go:build !race

package engine

import (
	"syscall"
	"unsafe"
)

// write does not tell the scheduler, which would hand the processor to another
// thread during a long run of writes. That is safe because fd never blocks.
func write(fd uintptr, data []byte) int {
	n, _, errno := syscall.RawSyscall(syscall.SYS_WRITE, fd, uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
	if errno != 0 {
		return 0
	}
	return int(n)
}
