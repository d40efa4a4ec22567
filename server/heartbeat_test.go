package server_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/rawsocket"
	"github.com/tilewire/tilewire/server"
)

// These clients never get a heartbeat through, as if each waited behind their events.
func TestAClientThatIsReadSlowlyStays(t *testing.T) {
	for name, c := range map[string]struct {
		events int
		slow   func(*server.Socket)
	}{
		"over its rate": {26_000, func(*server.Socket) {}},
		"intercepted": {3, func(socket *server.Socket) {
			rawsocket.Of(socket).Intercept(func([]byte, [][]byte, int) bool { time.Sleep(time.Minute); return false })
		}},
		"awaiting": {300, func(socket *server.Socket) {
			socket.On("n", func() { server.Await(socket, slowWork(time.Second), func(int, error) {}) })
		}},
	} {
		for version, beat := range map[string]string{"3": "3", "4": "2"} {
			t.Run(name+version, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					s := startPiped(t, server.Options{})
					s.OnConnection(func(socket *server.Socket) {
						socket.On("n", func() {})
						socket.OnRaw("echo", func([]byte, func([]byte)) { socket.Emit("echo") })
						c.slow(socket)
					})
					p, begin := s.open("EIO="+version), time.Now()
					go func() {
						p.send("40")
						for range c.events {
							p.send(`42["n"]`)
						}
						p.send(`42["echo"]`)
					}()
					p.read()
					p.read()
					for got := p.read(); got != `42["echo"]`; got = p.read() { // read fails sooner than a client gives up
						equal(t, got, beat)
					}
					equal(t, time.Since(begin) > heartbeat, true)
					time.Sleep(2 * heartbeat) // now its silence counts
					equal(t, s.Stats().Disconnects[server.PingTimeout], 1)
				})
			})
		}
	}
}

func TestAStuckReaderDoesNotKeepItsClientForEver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.OnConnection(func(socket *server.Socket) {
			socket.OnRaw("n", func([]byte, func([]byte)) { <-t.Context().Done() })
		})
		s.join().send(`42["n"]`)
		time.Sleep(5 * time.Minute)
		equal(t, s.Stats().Connections, 1)
		time.Sleep(2 * heartbeat)
		equal(t, s.Stats().Disconnects[server.PingTimeout], 1)
	})
}

func TestALongPostDoesNotHoldUpAnUpgrade(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.OnConnection(func(socket *server.Socket) {
			count := 0
			socket.On("n", func(ack server.Ack) { count++; ack(count) })
		})
		p, answer := s.joinPolling(), make(chan string)
		go func() { answer <- p.post(strings.Repeat("42[\"n\"]\x1e", 7000) + `42["n"]`).body }()
		synctest.Wait()
		ws, begin := p.probe("EIO=4"), time.Now()
		equal(t, <-answer, "ok")
		equal(t, time.Since(begin) < time.Second, true)
		ws.send("5", `421["n"]`)
		ws.expect("431[7002]")
	})
}
