package server_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/server"
)

func TestLimitsOnAMessage(t *testing.T) {
	sized := func(n int) string { return `42["echo","` + strings.Repeat("x", n-13) + `"]` }
	nested := func(n int) string { return `42["echo",` + strings.Repeat("[", n-1) + strings.Repeat("]", n) }
	for limit, c := range map[string]struct{ within, over string }{
		"MessageSize": {sized(1_000_000), sized(1_000_001)},
		"Nesting":     {nested(32), nested(33)},
		"Attachments": {`42["echo"]`, `451000000000-["echo"]`},
	} {
		t.Run(limit, func(t *testing.T) {
			s := start(t, server.Options{Limits: server.Limits{SendBuffer: 1 << 20}}).echo()
			p := s.join()
			p.send(c.within)
			p.expect(c.within)
			p.send(c.over)
			p.expect(closed)
			equal(t, s.Stats().Refusals[limit], 1)
			equal(t, s.logged("Limits."+limit), true)
		})
	}
}

func TestEveryHandlerGetsTheAttachment(t *testing.T) {
	const packet = `451-["echo",{"_placeholder":true,"num":0}]`
	p := start(t, server.Options{}).echo().echo().join()
	p.send(packet)
	p.sendBinary("data")
	p.expect(packet, "data", packet, "data")
}

func TestTenAttachmentsAreTheMost(t *testing.T) {
	p := start(t, server.Options{}).echo().join()
	p.send(`4510-["echo"]`)
	for range 10 {
		p.sendBinary("x")
	}
	p.expect(`42["echo"]`)
	p.send(`4511-["echo"]`)
	p.expect(closed)
}

// Otherwise a game that passes arguments on would send one attachment thousands of times.
func TestAnOddlySpelledPlaceholderDoesNotMultiplyAnAttachment(t *testing.T) {
	p := start(t, server.Options{}).echo().join()
	for _, odd := range []string{`{"_placeholder":true,"num":0.0}`, `{"\u005fplaceholder":true,"num":0}`, `{"_placeholder":true,"num":0,"x":{}}`} {
		p.send(fmt.Sprintf(`451-["echo",[%[1]s,%[1]s],%[1]s]`, odd))
		p.sendBinary("once")
		equal(t, p.read()[:4], "451-")
		p.expect("once")
		p.alive()
	}
}

func TestAttachmentsCountTowardsTheSize(t *testing.T) {
	s := start(t, server.Options{Limits: server.Limits{MessageSize: 100}})
	p := s.join()
	p.send(`452-["upload"]`)
	p.sendBinary(strings.Repeat("x", 50))
	p.sendBinary(strings.Repeat("x", 50))
	p.expect(closed)
	equal(t, s.Stats().Refusals["MessageSize"], 1)
}

func TestAChunkedPostIsCapped(t *testing.T) {
	s := start(t, server.Options{})
	_, reasons := s.watch()
	p := s.joinPolling()
	eventually(t, func() bool { return len(s.All().Sockets()) == 1 })
	s.request(t.Context(), http.MethodPost, p.path, io.MultiReader(strings.NewReader(strings.Repeat("4", 20<<20))))
	equal(t, receive(t, reasons), server.TransportError)
	equal(t, s.Stats().Refusals["MessageSize"], 1)
}

func TestAFloodIsSlowedAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{}).echo()
		flooder, other, begin := s.join(), s.join(), time.Now()
		go func() {
			for n := range 1499 {
				flooder.send(fmt.Sprintf(`42["echo",%d]`, n))
			}
		}()
		for n := range 1499 {
			flooder.expect(fmt.Sprintf(`42["echo",%d]`, n))
			if n == 200 {
				equal(t, time.Since(begin), 0)
			}
			if n%100 == 0 {
				before := time.Now()
				other.alive()
				equal(t, time.Since(before), 0)
			}
		}
		equal(t, time.Since(begin).Round(100*time.Millisecond), 2*time.Second)
		equal(t, s.Stats().Refusals["EventsPerSecond"] > 0, true)
	})
}

func TestAClientCannotGrowABusyLoopsQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		release, sent := make(chan bool), make(chan bool, 400)
		s.OnConnection(func(socket *server.Socket) { socket.On("work", func() { <-release }) })
		p := s.join()
		go func() {
			for range cap(sent) {
				p.send(`42["work"]`)
				sent <- true
			}
		}()
		time.Sleep(time.Second)
		equal(t, len(sent) < 70, true)
		close(release)
		time.Sleep(time.Second)
		equal(t, len(sent), cap(sent))
	})
}

func TestLimitsOnConnections(t *testing.T) {
	for limit, limits := range map[string]server.Limits{
		"Connections":           {Connections: 2},
		"ConnectionsPerAddress": {ConnectionsPerAddress: 2},
		"HandshakesPerSecond":   {HandshakesPerSecond: 1},
	} {
		t.Run(limit, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := startPiped(t, server.Options{Limits: limits})
				first := s.join()
				s.joinPolling()
				_, status := s.tryDial("EIO=4")
				equal(t, status, http.StatusTooManyRequests)
				equal(t, s.Stats().Refusals[limit], 1)
				first.Close()
				time.Sleep(time.Second)
				s.join()
			})
		})
	}
}

func TestEachAddressHasItsOwnLimit(t *testing.T) {
	s := start(t, server.Options{TrustedProxies: []string{"127.0.0.1"}, Limits: server.Limits{ConnectionsPerAddress: 1}})
	s.join("X-Forwarded-For", "192.0.2.1")
	s.join("X-Forwarded-For", "192.0.2.2")
	_, status := s.tryDial("EIO=4", "X-Forwarded-For", "192.0.2.1")
	equal(t, status, http.StatusTooManyRequests)
}

func TestJoinTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{Limits: server.Limits{JoinTimeout: time.Second}}).echo()
		s.Of("/slow").Authenticate(func(ctx context.Context, _ *server.Socket) error { <-ctx.Done(); return nil })
		joined, silent, waiting, left := s.join(), s.open("EIO=4"), s.join(), s.join()
		silent.read()
		waiting.send("40/slow,")
		left.send("41")
		for _, p := range []peer{silent, waiting, left} {
			p.expect(closed)
		}
		joined.alive()
		equal(t, s.Stats().Refusals["JoinTimeout"], 3)
	})
}

func TestBacklogFollowsTheOldestByte(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		sockets, _ := s.watch()
		p, socket := s.join(), <-sockets
		synctest.Wait()
		for range 2 {
			socket.EmitRaw([]byte("[0,12]")) // 10 bytes as a frame
			time.Sleep(time.Second)
		}
		for _, want := range []string{"20 2s", "10 1s"} {
			equal(t, fmt.Sprint(socket.Backlog()), want)
			equal(t, fmt.Sprint(s.Stats().BacklogBytes), want[:2])
			p.read()
			synctest.Wait()
		}
		equal(t, fmt.Sprint(socket.Backlog()), "0 0s")
	})
}

func TestAClientThatStopsReadingIsClosed(t *testing.T) {
	for name, join := range map[string]func(*site){
		"websocket": func(s *site) { s.join() },
		"polling":   func(s *site) { s.joinPolling() },
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, server.Options{Limits: server.Limits{Backlog: 100_000}})
			sockets, reasons := s.watch()
			join(s)
			socket, list := receive(t, sockets), []byte(`["`+strings.Repeat("x", 1000)+`"]`)
			// Far less than an uncapped kernel buffer would swallow.
			for range 600 {
				socket.EmitRaw(list)
			}
			equal(t, receive(t, reasons), server.LimitReached)
			equal(t, s.Stats().Refusals["Backlog"], 1)
			equal(t, s.Stats().BacklogBytes, 0)
		})
	}
}
