//go:build unix && !race

// The race detector allocates, and empties pools at random.

package server_test

import (
	"bufio"
	"crypto/rand"
	"io"
	"net"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/server"
)

func TestTheFastPathAllocatesNothing(t *testing.T) {
	options := server.Options{Limits: server.Limits{EventsPerSecond: 1e6}}
	t.Run("plain", func(t *testing.T) { countAllocations(t, start(t, options), 0) })
	t.Run("TLS", func(t *testing.T) { countAllocations(t, startTLS(t, options, engine.UnderTLS, nil), 2) }) // crypto/tls allocates for a read, at each end
}

func countAllocations(t *testing.T, s *site, want float64) {
	s.OnConnection(func(socket *server.Socket) {
		list := []byte(`[0,{"1":812}]`)
		socket.OnRaw("3", func([]byte, func([]byte)) {
			if socket.EmitRaw(list); backlogOf(socket) > 0 {
				t.Error("the write was left to a goroutine")
			}
		})
	})
	conn := s.join().NetConn()
	input, output := []byte("\x81\x8d\x00\x00\x00\x00"+`42[3,{"0":1}]`), make([]byte, 100)
	equal(t, testing.AllocsPerRun(1000, func() {
		conn.Write(input)
		conn.Read(output)
	}), want)
	equal(t, string(output[2:17]), `42[0,{"1":812}]`)
}

func heap() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestAnIdleConnectionIsSmall(t *testing.T) {
	const count, budget = 300, 11 << 10 // with the client's end and the runtime's records
	s := start(t, server.Options{})
	s.join()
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

func TestChurnLeavesNothingBehind(t *testing.T) {
	const rounds, slack = 300, 200 << 10 // a session that stayed would be over 5 KiB
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{Limits: server.Limits{Namespaces: 10}}).echo()
		s.OnConnection(func(socket *server.Socket) {
			socket.Join("hall", socket.ID()+"'s")
			socket.MoveTo(s.NewLoop())
		})
		s.OfMatching(func(string) bool { return true }, func(n *server.Namespace) {
			if strings.HasPrefix(n.Name(), "/refused") {
				n.Use(func(*server.Socket) error { return io.EOF })
			}
		})
		// Not s.join, whose clean-up would keep each connection.
		dial := func(query string, texts ...string) peer {
			dialer := websocket.Dialer{NetDialContext: s.dial}
			conn, _, err := dialer.Dial("ws://game.test/socket.io/?transport=websocket&"+query, nil)
			must(t, err)
			go io.Copy(io.Discard, conn.NetConn())
			p := peer{conn, t}
			p.send(texts...)
			return p
		}
		churn := func() (bytes, goroutines int) {
			for range rounds {
				dial("EIO=4", "40", `42["echo"]`, "41").Close()
				dial("EIO=4", "40", "malformed")
				dial("EIO=4", "40/admitted"+rand.Text(), "40/refused"+rand.Text())
				dial("EIO=3") // falls silent, as the next two do
				dial("EIO=4&sid="+s.joinPolling().sid, "2probe", "5")
				s.joinPolling()
				time.Sleep(2 * time.Second)
			}
			time.Sleep(2 * heartbeat)
			equal(t, s.Stats().Connections, 0)
			s.logs.TakeAll()
			return heap(), runtime.NumGoroutine()
		}
		bytes, goroutines := churn()
		bytesAfter, goroutinesAfter := churn()
		if bytesAfter > bytes+slack || goroutinesAfter > goroutines+10 {
			t.Errorf("from %d to %d bytes, and from %d to %d goroutines", bytes, bytesAfter, goroutines, goroutinesAfter)
		}
	})
}
