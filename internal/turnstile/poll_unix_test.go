//go:build unix

package turnstile

import (
	"net"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
)

func TestInputIsReadAheadOfACrowd(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const width, crowd, inputAt = 4, 1000, 100
	listener, err := net.Listen("unix", t.TempDir()+"/s") // where a write has arrived when it returns
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	player, err := net.Dial("unix", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close()
	served, err := listener.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer served.Close()

	var all sync.WaitGroup
	var passed, sentAt, readAt atomic.Int32
	all.Go(func() {
		served.Read(make([]byte, 1))
		readAt.Store(passed.Load())
	})
	gate := New(width)
	for range crowd {
		all.Go(func() {
			if gate.Pass(t.Context()); passed.Add(1) == inputAt {
				player.Write([]byte{1})
				sentAt.Store(passed.Load())
			}
		})
	}
	all.Wait()
	if ahead := readAt.Load() - sentAt.Load(); ahead > 5*width {
		t.Errorf("%d passed while the input waited", ahead)
	}
}
