//go:build unix && (!linux || race || 386 || s390x)

package engine

import "syscall"

// These go through package syscall, where the race detector learns that a write comes before the peer's read.

func send(fd uintptr, data []byte) (int, error) { return syscall.Write(int(fd), data) }

func receive(fd uintptr, into []byte) (int, error) { return syscall.Read(int(fd), into) }
