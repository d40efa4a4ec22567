package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/server"
)

func TestTypedHandlers(t *testing.T) {
	type upload struct {
		Name string `json:"name"`
		File []byte `json:"file"`
	}
	s := start(t, server.Options{}).echo()
	s.OnConnection(func(socket *server.Socket) {
		socket.On("add", func(a, b float64, ack server.Ack) { ack(a + b); ack("again") })
		socket.On("upload", func(u upload) { socket.Emit("got", u) })
		socket.On("3", func() { socket.Emit(0, []int(nil), map[int]int(nil), math.NaN()) })
		socket.On("once", func() { socket.Off("once"); socket.Emit("once") })
	})
	p := s.join()
	p.send(`421["add",1,2.5,"surplus"]`, `422["add",1]`, `42["add",1,2]`, `423["add","one"]`, `42[3]`, `42["\u0033"]`, `42["once"]`, `42["once"]`)
	p.expect(`431[3.5]`, `432[1]`, `42[0,[],{},null]`, `42[0,[],{},null]`, `42["once"]`)
	p.send(`451-["upload",{"name":"é","file":{"_placeholder":true,"num":0}}]`)
	p.sendBinary("\x00\xff")
	p.expect(`451-["got",{"name":"é","file":{"_placeholder":true,"num":0}}]`, "\x00\xff")
	p.alive()
	equal(t, s.Stats().Refusals["Arguments"], 1)
}

func TestOnAnySeesEveryEvent(t *testing.T) {
	s := start(t, server.Options{})
	s.OnConnection(func(socket *server.Socket) {
		socket.OnAny(func(event string, args []json.RawMessage, ack server.Ack) { ack(event, args) })
	})
	p := s.join()
	p.send(`421[7, {"a":1} ,2]`, `422["bare"]`)
	p.expect(`431["7",[{"a":1},2]]`, `432["bare",[]]`)
}

func TestAnEventWithNoJSONFormIsLoggedAndNotSent(t *testing.T) {
	s := start(t, server.Options{}).echo()
	sockets, _ := s.watch()
	p, socket := s.join(), receive(t, sockets)
	socket.Emit("bad", make(chan int))
	socket.Emit("bad", json.RawMessage("{"))
	socket.Emit(nil)
	p.alive()
	equal(t, s.logs.FilterMessage("an event was not sent").Len(), 3)
}

func TestRawEvents(t *testing.T) {
	s := start(t, server.Options{})
	s.OnConnection(func(socket *server.Socket) {
		socket.OnRaw("3", func(arg []byte, reply func([]byte)) {
			if reply != nil {
				reply(fmt.Appendf(nil, "[%t]", arg == nil))
			} else {
				socket.EmitRaw(fmt.Appendf(nil, "[0,%s]", arg))
			}
		})
	})
	p := s.join()
	p.send(`42[3,{"0":1},2]`, `42["3","é"]`, `425[3]`)
	p.expect(`42[0,{"0":1}]`, `42[0,"é"]`, `435[true]`)
}

func TestEventsAreHandledInOrderFromTheFirstByte(t *testing.T) {
	const count = 10_000
	s := start(t, server.Options{Limits: server.Limits{EventsPerSecond: count}})
	got := make(chan int, count)
	s.OnConnection(func(socket *server.Socket) {
		time.Sleep(5 * time.Millisecond) // work before listening must lose nothing
		loops := []*server.Loop{s.Loop, s.NewLoop(), s.NewLoop()}
		socket.On("n", func(n int) {
			got <- n
			socket.MoveTo(loops[n/7%len(loops)])
		})
	})
	p := s.open("EIO=4")
	p.send("40")
	for n := range count {
		p.send(fmt.Sprintf(`42["n",%d]`, n))
	}
	for n := range count {
		equal(t, receive(t, got), n)
	}
}

func TestAThousandEventsInOneTickArriveInOrder(t *testing.T) {
	s := start(t, server.Options{}).echo()
	sockets, _ := s.watch()
	peers := []peer{s.join(), s.join()}
	receive(t, sockets)
	receive(t, sockets)
	padding := strings.Repeat("x", 500)
	s.Post(func() {
		for n := range 1000 {
			s.Emit("n", n, padding)
		}
	})
	for _, p := range peers {
		for n := range 1000 {
			p.expect(fmt.Sprintf(`42["n",%d,%q]`, n, padding))
		}
		p.alive()
	}
}

func TestEmitWithAck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		sockets, _ := s.watch()
		p, socket := s.join(), <-sockets
		results := make(chan string, 10)
		ask := func() {
			socket.EmitWithAck(time.Second, "q", func(err error, a, b int) { results <- fmt.Sprint(err, a, b) })
		}
		for id, c := range []struct{ answer, result string }{{"[]", "<nil> 0 0"}, {"[1,2]", "<nil> 1 2"}, {`[1,"x"]`, "argument 2"}} {
			ask()
			p.expect(fmt.Sprintf(`42%d["q"]`, id))
			p.send(fmt.Sprint("43", id, c.answer), fmt.Sprint("43", id, c.answer))
			equal(t, (<-results)[:len(c.result)], c.result)
		}
		ask()
		equal(t, <-results, fmt.Sprint(server.ErrTimeout, 0, 0))
		ask()
		p.send("434") // an acknowledgement with no list is malformed
		equal(t, <-results, fmt.Sprint(server.ErrDisconnected, 0, 0))
		ask()
		equal(t, <-results, fmt.Sprint(server.ErrDisconnected, 0, 0))
		time.Sleep(time.Minute)
		equal(t, len(results), 0)
	})
}

func TestAPanicHarmsNobody(t *testing.T) {
	s := start(t, server.Options{})
	s.OnConnection(func(socket *server.Socket) {
		socket.On("typed", func() { panic("in a handler") })
		socket.OnRaw("raw", func([]byte, func([]byte)) { panic("in a raw handler") })
		panic("in a connection handler")
	})
	s.Of("/broken").Authenticate(func(context.Context, *server.Socket) error { panic("a secret") })
	p := s.echo().join()
	p.send(`42["typed"]`, `42["raw"]`, "40/broken,")
	equal(t, strings.Contains(p.read(), `"message":"internal error"`), true)
	p.alive()
	equal(t, s.Stats().Panics, 4)
	for _, entry := range s.logs.FilterMessage("a handler panicked").All() {
		equal(t, strings.Contains(entry.ContextMap()["stack"].(string), "socket_test.go"), true)
	}
}

func TestMiddleware(t *testing.T) {
	s := start(t, server.Options{})
	s.Use(func(socket *server.Socket) error {
		if socket.Data != `{"token":"good"}` {
			return errors.New("who are you?")
		}
		return nil
	})
	s.Authenticate(func(_ context.Context, socket *server.Socket) error {
		socket.Data = string(socket.Auth())
		return nil
	})
	s.OnConnection(func(socket *server.Socket) { socket.Emit(socket.Query().Get("map"), socket.Header().Get("X-Game")) })

	p := s.open("EIO=4&map=cave", "X-Game", "yes")
	p.read()
	p.send("40")
	p.expect(`44{"message":"who are you?","data":null}`)
	p.send(`40{"token":"good"}`)
	equal(t, p.read()[:9], `40{"sid":`)
	p.expect(`42["cave","yes"]`)

	old := s.open("EIO=3")
	old.read()
	old.expect(`44"who are you?"`)
}

func TestAClientThatAsksForRecoveryStartsAfresh(t *testing.T) {
	p := start(t, server.Options{}).echo().open("EIO=4")
	p.send(`40{"pid":"earlier","offset":"3"}`)
	p.read()
	equal(t, strings.Contains(p.read(), "pid"), false)
	p.alive()
}

func TestNamespacesShareAConnection(t *testing.T) {
	s := start(t, server.Options{}).echo()
	reasons := make(chan server.Reason, 1)
	s.Of("chat").OnConnection(func(socket *server.Socket) {
		socket.Emit("welcome")
		socket.On("kick", socket.Disconnect)
		socket.OnDisconnect(func(reason server.Reason) { reasons <- reason })
	})
	p := s.join()
	p.send("40/nowhere")
	p.expect(`44/nowhere,{"message":"Invalid namespace"}`)
	enter := func() {
		p.send("40/chat,")
		equal(t, p.read()[:8], "40/chat,")
		p.expect(`42/chat,["welcome"]`)
	}
	enter()
	p.send("41/chat,")
	enter()
	equal(t, receive(t, reasons), server.ClientLeft)
	p.send(`42/chat,["kick"]`, `42/chat,["late"]`)
	p.expect("41/chat,")
	equal(t, receive(t, reasons), server.Kicked)
	p.alive()
}

func TestHangingUpEndsAuthentication(t *testing.T) {
	s := start(t, server.Options{})
	sockets, _ := s.watch()
	steps := make(chan string, 2)
	s.Authenticate(func(ctx context.Context, socket *server.Socket) error {
		steps <- "started"
		<-ctx.Done()
		socket.OnDisconnect(func(reason server.Reason) { steps <- string(reason) })
		return nil
	})
	p := s.open("EIO=3")
	equal(t, receive(t, steps), "started")
	p.Close()
	equal(t, receive(t, steps), "transport close")
	equal(t, len(sockets), 0)
}

func TestHangingUpWhileConnectingLeavesNoGhost(t *testing.T) {
	s := start(t, server.Options{})
	var present atomic.Int64
	s.OnConnection(func(socket *server.Socket) {
		present.Add(1)
		socket.Join("hall")
		socket.OnDisconnect(func(server.Reason) { present.Add(-1) })
	})
	for n := range 600 {
		p := s.open("EIO=4")
		p.send("40")
		for range n % 3 { // before the handshake, after it, and after the answer
			p.read()
		}
		p.Close()
	}
	eventually(t, func() bool { return s.Stats().Connections == 0 })
	must(t, s.Shutdown(t.Context()))
	equal(t, present.Load(), 0)
	equal(t, len(s.All().Sockets())+len(s.To("hall").Sockets()), 0)
}

func TestDisconnectFiresOnce(t *testing.T) {
	s := start(t, server.Options{})
	sockets, reasons := s.watch()
	for range 100 {
		p, socket := s.join(), receive(t, sockets)
		var all sync.WaitGroup
		for _, end := range []func(){socket.Disconnect, socket.Disconnect, socket.Close, func() { p.Close() }} {
			all.Go(end)
		}
		all.Wait()
	}
	must(t, s.Shutdown(t.Context()))
	equal(t, len(reasons), 100)
}

func TestTheLastMessageArrives(t *testing.T) {
	last := `["last","` + strings.Repeat("x", 200_000) + `"]`
	for name, c := range map[string]struct {
		end    func(*site, *server.Socket)
		after  []string
		reason server.Reason
	}{
		"Disconnect": {func(_ *site, socket *server.Socket) { socket.Disconnect() }, []string{"41"}, server.Kicked},
		"Close":      {func(_ *site, socket *server.Socket) { socket.Close() }, nil, server.ForcedClose},
		"Shutdown":   {func(s *site, _ *server.Socket) { go s.Shutdown(s.t.Context()) }, nil, server.ShuttingDown},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := startPiped(t, server.Options{})
				sockets, reasons := s.watch()
				ws, p := s.join(), s.joinPolling()
				synctest.Wait()
				both := []*server.Socket{<-sockets, <-sockets}
				for _, socket := range both {
					socket.EmitRaw([]byte(last))
				}
				for _, socket := range both {
					c.end(s, socket)
					equal(t, <-reasons, c.reason)
				}
				packets := append([]string{"42" + last}, c.after...)
				ws.expect(append(packets, closed)...)
				equal(t, p.poll().body, strings.Join(packets, "\x1e"))
				equal(t, p.poll().body, "1")
				synctest.Wait()
				equal(t, s.Stats().Connections, 0)
			})
		})
	}
}

func TestShutdownRefusesNewcomersAndCutsTheStuck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.join()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		equal(t, s.Shutdown(ctx), context.DeadlineExceeded)
		equal(t, s.Stats().Connections, 0)
		equal(t, s.get("/socket.io/?EIO=4&transport=polling").status, http.StatusServiceUnavailable)
	})
}
