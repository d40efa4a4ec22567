//go:build unix && !race

// The race detector allocates, and empties pools at random.

package server_test

import (
	"bufio"
	"net"
	"runtime"
	"testing"

	"github.com/tilewire/tilewire/server"
)

func TestTheFastPathAllocatesNothing(t *testing.T) {
	s := start(t, server.Options{Limits: server.Limits{EventsPerSecond: 1e6}})
	s.OnConnection(func(socket *server.Socket) {
		list := []byte(`[0,{"1":812}]`)
		socket.OnRaw("3", func([]byte, func([]byte)) {
			if bytes, _ := socket.Backlog(); bytes == 0 {
				socket.EmitRaw(list)
			}
		})
	})
	conn := s.join().NetConn()
	input, output := []byte("\x81\x8d\x00\x00\x00\x00"+`42[3,{"0":1}]`), make([]byte, 100)
	equal(t, testing.AllocsPerRun(1000, func() {
		conn.Write(input)
		conn.Read(output)
	}), 0)
	equal(t, string(output[2:17]), `42[0,{"1":812}]`)
}

func TestAnIdleConnectionIsSmall(t *testing.T) {
	const count, budget = 300, 11 << 10 // with the client's end and the runtime's records
	s := start(t, server.Options{})
	s.join()
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before := heap()
	conns := make([]net.Conn, count)
	for i := range conns {
		conn, err := s.dial(t.Context(), "", "")
		must(t, err)
		defer conn.Close()
		conn.Write([]byte("GET /socket.io/?EIO=3&transport=websocket HTTP/1.1\r\nHost: game.test\r\nConnection: Upgrade\r\n" +
			"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"))
		bufio.NewReader(conn).ReadString('}')
		conns[i] = conn
	}
	eventually(t, func() bool { return len(s.All().Sockets()) == 1+count })
	each := (heap() - before) / count
	if t.Logf("%d bytes of heap for each", each); each > budget {
		t.Errorf("over the budget of %d", budget)
	}
}
