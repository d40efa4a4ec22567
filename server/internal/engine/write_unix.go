//go:build unix && (!linux || race)

package engine

import "syscall"

// write goes through package syscall, where the race detector learns that it
// comes before the peer's read.
func write(fd uintptr, data []byte) int {
	n, _ := syscall.Write(int(fd), data)
	return max(n, 0)
}
