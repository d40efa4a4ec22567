package server_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/rawsocket"
	"github.com/tilewire/tilewire/server"
)

// warnings returns the event and the cause of each line that has one.
func (s *site) warnings() (lines []string) {
	for _, entry := range s.logs.FilterFieldKey("cause").All() {
		lines = append(lines, fmt.Sprint(entry.ContextMap()["event"], ": ", entry.ContextMap()["cause"]))
	}
	return lines
}

func (s *site) expectWarnings(starts ...string) {
	s.t.Helper()
	if got := s.warnings(); !slices.EqualFunc(got, starts, strings.HasPrefix) {
		s.t.Fatalf("got %q, want %q", got, starts)
	}
}

func TestAnAckMayBeAnyParameter(t *testing.T) {
	s := start(t, server.Options{})
	s.OnConnection(func(socket *server.Socket) {
		socket.On("middle", func(a int, ack server.Ack, b int) { ack(a, b) })
		socket.On("before the rest", func(a int, ack server.Ack, rest ...int) { ack(a, rest) })
		socket.On("unnamed", func(a int, ack func(...any)) { ack(a) })
	})
	p := s.join()
	p.send(`42["middle",1,2]`, `421["middle",1,2]`, `422["before the rest",1,2,3]`, `423["unnamed",1]`)
	p.expect(`431[1,2]`, `432[1,[2,3]]`, `433[1]`)
	s.expectWarnings()
}

func TestAHandlerThatCannotWorkIsLoggedOnce(t *testing.T) {
	type hidden struct{ x int }
	s := start(t, server.Options{}).echo()
	s.OnConnection(func(socket *server.Socket) {
		socket.On("callback", func(int, func(bool)) {})
		socket.On("context", func(context.Context) {})
		socket.On("hidden", func(h []hidden) { _ = h[0].x })
		socket.On("sound", func(time.Time, any, *struct{ X int }, json.RawMessage, struct{}) {})
		socket.OnRaw("disconnect", func([]byte, func([]byte)) {})
	})
	s.join().alive()
	s.join().alive()
	s.expectWarnings("callback: no argument can fill parameter 2", "context: no argument", "hidden: no argument", "disconnect: OnRaw hears no")
}

func TestOnceAndRemovingOneHandler(t *testing.T) {
	s := start(t, server.Options{}).echo()
	s.OnConnection(func(socket *server.Socket) {
		var remove func()
		socket.Once("n", func(n int) { socket.Emit("once", n); remove(); remove() })
		remove = socket.AddListener("n", func(n int) { socket.Emit("removed", n) })
		socket.Once("n", func() { socket.Emit("never") })()
		socket.On("n", func(n int) { socket.Emit("stays", n) })
	})
	p := s.join()
	p.send(`42["n","misfit"]`, `42["n",1]`, `42["n",2]`)
	p.expect(`42["once",1]`, `42["removed",1]`, `42["stays",1]`, `42["stays",2]`) // as in Node, a removal counts from the next event
	p.alive()
}

func TestEventMiddleware(t *testing.T) {
	s := start(t, server.Options{}).echo()
	s.OnConnection(func(socket *server.Socket) {
		socket.OnAny(func(string, []json.RawMessage, server.Ack) { socket.Emit("any") })
		socket.Use(func(_ string, args []json.RawMessage, ack server.Ack) error {
			switch fmt.Sprintf("%s", args) {
			case `["refuse"]`:
				ack("no")
				return errors.New("refused")
			case `["panic"]`:
				panic("in middleware")
			case `["kick"]`:
				socket.Disconnect()
			}
			return nil
		})
		socket.Use(func(event string, _ []json.RawMessage, _ server.Ack) error { socket.Emit("second", event); return nil })
		socket.On("catch", func() { socket.On("error", func(err error) { socket.Emit("caught", err.Error()) }) })
		socket.On("guarded", func() { t.Error("an event of a kicked socket was handled") })
	})
	p := s.join()
	p.send(`421["echo","refuse"]`, `42["catch"]`, `42["echo","panic"]`, `42["error","forged"]`, `42["echo"]`, `42["guarded","kick"]`)
	p.expect(`42["any"]`, `431["no"]`, `42["any"]`, `42["second","catch"]`, `42["any"]`, `42["caught","internal error"]`,
		`42["any"]`, `42["second","error"]`, `42["any"]`, `42["second","echo"]`, `42["echo"]`, `42["any"]`, "41", closed)
	must(t, s.Shutdown(t.Context()))
	equal(t, s.logs.FilterMessage("middleware refused an event").Len(), 1)
}

func TestAnInterceptedEventMeetsNoMiddlewareAndNeedsNoHandler(t *testing.T) {
	s := start(t, server.Options{}).echo()
	s.OnConnection(func(socket *server.Socket) {
		rawsocket.Of(socket).Intercept(func(list []byte, _ [][]byte, _ int) bool { return string(list) == `["mine"]` })
		socket.Use(func(event string, _ []json.RawMessage, _ server.Ack) error { socket.Emit("saw", event); return nil })
	})
	p := s.join()
	p.send(`42["mine"]`, `42["stray"]`, `42["echo"]`)
	p.expect(`42["saw","stray"]`, `42["saw","echo"]`, `42["echo"]`)
	s.expectWarnings("stray: the socket has no handler")
}

func TestEventsWithNoHandlerCannotFloodTheLog(t *testing.T) {
	s := start(t, server.Options{}).echo()
	p := s.join()
	p.send(`42["typo"]`, `42["typo",1]`)
	p.alive()
	s.expectWarnings("typo: the socket has no handler")
	for n := range 400 {
		p.send(fmt.Sprintf(`42[%d]`, n))
	}
	p.alive()
	equal(t, len(s.warnings()) >= 200 && len(s.warnings()) <= 210, true)
}

func TestASocketThatOnlyMiddlewareListensToMaySendAnything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.Use(func(socket *server.Socket) error { socket.OnRaw("3", func([]byte, func([]byte)) {}); return nil })
		s.join().send(`42["stray"]`)
		synctest.Wait()
		s.expectWarnings()
	})
}

func TestWhatWillNotArriveAsMeantIsLoggedOnce(t *testing.T) {
	type hidden struct{ x int }
	s := start(t, server.Options{})
	sockets, _ := s.watch()
	s.open("EIO=3")
	old := receive(t, sockets)
	old.Emit("disconnect", make([][]byte, 15))
	s.Emit("disconnect")
	s.expectWarnings()

	p, socket := s.join(), receive(t, sockets)
	socket.On("ask", func(ack server.Ack) { ack(errors.New("no")) })
	socket.On("files", func(ack server.Ack) { ack(make([][]byte, 11)) })
	p.send(`421["ask"]`, `422["files"]`)
	p.expect(`431[{}]`)
	equal(t, p.read()[:5], "4611-")
	for range 2 {
		socket.Emit("fine", struct{}{}, make([][]byte, 10), time.Time{})
		socket.Emit("failed", map[string]any{"error": fmt.Errorf("why: %w", context.Canceled)})
		s.Emit("state", []*hidden{{x: 1}})
		socket.Emit("files", make([][]byte, 15))
		s.To(socket.ID()).Emit("disconnect")
		socket.EmitWithAck(time.Minute, "connect", func(error) {})
	}
	s.expectWarnings("ask: an error", "files: it has over 10 attachments", "failed: an error (fmt.wrapError)", "state: server_test.hidden has no exported field",
		"files: it has over 10 attachments", `disconnect: the name "disconnect" is reserved`, "connect: the name")
}

func TestAnAckWithNoTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{PingInterval: 100 * time.Hour})
		sockets, _ := s.watch()
		p, socket := s.join(), <-sockets
		results := make(chan string, 2000)
		ask := func(n int) {
			socket.EmitWithAck(server.NoTimeout, "q", func(err error) { results <- fmt.Sprint(n, err) })
		}
		for n := range 1000 {
			ask(n)
		}
		time.Sleep(10 * time.Hour)
		p.send("430[]")
		equal(t, <-results, "0 <nil>")
		ask(1000)
		synctest.Wait()
		equal(t, len(results), 0)
		ask(1001)
		equal(t, <-results, fmt.Sprint(1, server.ErrTimeout))
		p.Close()
		for n := range 1000 {
			equal(t, <-results, fmt.Sprint(n+2, server.ErrDisconnected))
		}
	})
}
