//go:build unix

package turnstile

import (
	"os"
	"sync"
	"sync/atomic"
	"syscall"
)

// A bell is a pipe. Whoever rings it and then waits for the ring is woken by the scheduler's
// next poll of the network, together with the readers of all sockets that had input by then.
var bell struct {
	rings atomic.Uint64

	mu     sync.Mutex
	writer *os.File
	reader syscall.RawConn // nil until the pipe has been made
}

// awaitPoll returns once the scheduler has polled the network. Callers who overlap share one poll.
func awaitPoll() {
	before := bell.rings.Load()
	bell.mu.Lock()
	defer bell.mu.Unlock()
	if bell.rings.Load() == before && ring() == nil { // a process that has no descriptor left does without
		bell.rings.Add(1)
	}
}

// ring needs the lock.
func ring() error {
	if bell.reader == nil {
		reader, writer, err := os.Pipe()
		if err != nil {
			return err
		}
		bell.writer = writer
		bell.reader, _ = reader.SyscallConn() // it fails only for a nil file
	}
	var sound [1]byte
	rung := false
	return bell.reader.Read(func(fd uintptr) (done bool) {
		if rung {
			_, _ = syscall.Read(int(fd), sound[:]) // the byte is there
			return true
		}
		_, err := bell.writer.Write(sound[:])
		rung = true
		return err != nil
	})
}
