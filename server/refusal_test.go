package server_test

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/stall"
	"github.com/tilewire/tilewire/server"
)

const (
	secret  = "hunter2-secret"
	opening = "/socket.io/?EIO=4&transport=polling&token=" + secret
)

// A provocation has a client turned away, and then goes on as a real one would.
type provocation struct {
	cause   *refusal.Cause
	options server.Options
	do      func(s *site)
}

func getting(path string) func(*site) { return func(s *site) { s.get(path) } }

func sending(texts ...string) func(*site) { return func(s *site) { s.join().send(texts...) } }

func posting(body string) func(*site) {
	return func(s *site) {
		p := s.joinPolling()
		p.post(body)
		p.poll()
		p.post("1")
	}
}

func limits(l server.Limits) server.Options { return server.Options{Limits: l} }

// Those of the three kinds of game are in test/server-refusals.test.mjs.
var provocations = map[string]provocation{
	"no HTTP": {cause: refusal.UnreadableRequest, do: func(s *site) {
		conn, _ := s.dial(s.t.Context(), "tcp", "")
		go tls.Client(conn, &tls.Config{ServerName: "game.test"}).Handshake()
	}},
	"huge cookies": {cause: refusal.UnreadableRequest, do: func(s *site) { s.get(opening, "Cookie", strings.Repeat(secret, 5000)) }},
	"another path": {cause: refusal.WrongPath, do: getting("/game" + opening)},
	"a page's path": {cause: refusal.WrongPath, options: server.Options{Static: fstest.MapFS{"index.html": {}}},
		do: getting("/?EIO=4&transport=polling")},
	"no version":         {cause: refusal.UnknownVersion, do: func(s *site) { s.tryDial("") }},
	"a long version":     {cause: refusal.UnknownVersion, do: getting("/socket.io/?transport=polling&EIO=" + strings.Repeat("9", 5000))},
	"client 0.9":         {cause: refusal.UnknownVersion, do: getting("/socket.io/1/?t=1")},
	"JSONP":              {cause: refusal.UnknownTransport, do: getting(opening + "&j=0")},
	"WebTransport":       {cause: refusal.UnknownTransport, do: getting("/socket.io/?EIO=4&transport=webtransport")},
	"no Upgrade":         {cause: refusal.StrippedUpgrade, do: getting("/socket.io/?EIO=4&transport=websocket")},
	"no Connection":      {cause: refusal.StrippedUpgrade, do: func(s *site) { s.handshake("1.0", "Connection: close|Upgrade: websocket|Sec-WebSocket-Version: 13") }},
	"a stripped probe":   {cause: refusal.StrippedUpgrade, do: func(s *site) { s.get("/socket.io/?EIO=4&transport=websocket&sid=" + s.joinPolling().sid) }},
	"a WebSocket draft":  {cause: refusal.WebSocketHandshake, do: func(s *site) { s.handshake("1.1", "Connection: Upgrade|Upgrade: websocket") }},
	"a posted handshake": {cause: refusal.WrongMethod, do: func(s *site) { s.request(s.t.Context(), http.MethodPost, opening, nil) }},
	"a put":              {cause: refusal.WrongMethod, do: func(s *site) { s.request(s.t.Context(), http.MethodPut, s.joinPolling().path, nil) }},
	"a hidden connection": {cause: refusal.NoHijack, do: func(s *site) {
		r := httptest.NewRequest(http.MethodGet, "/socket.io/?EIO=4&transport=websocket", nil)
		r.Header = header([]string{"Connection", "Upgrade", "Upgrade", "websocket", "Sec-WebSocket-Version", "13", "Sec-WebSocket-Key", "a"})
		s.ServeHTTP(httptest.NewRecorder(), r)
	}},
	"another server's session": {cause: refusal.UnknownSession, do: getting(opening + "&sid=" + secret)},
	"two versions":             {cause: refusal.ChangedVersion, do: func(s *site) { s.tryDial("EIO=3&sid=" + s.joinPolling().sid) }},
	"a poll after the upgrade": {cause: refusal.LatePoll, do: func(s *site) {
		p := s.joinPolling()
		p.probe("EIO=4").send("5")
		synctest.Wait()
		p.poll()
	}},
	"a wrong probe": {cause: refusal.FailedUpgrade, do: func(s *site) { s.open("EIO=4&sid=" + s.joinPolling().sid).send("40") }},
	"a lost probe": {cause: refusal.FailedUpgrade, do: func(s *site) {
		s.open("EIO=4&sid=" + s.joinPolling().sid)
		time.Sleep(5 * time.Second)
	}},
	"two probes": {cause: refusal.FailedUpgrade, do: func(s *site) {
		p := s.joinPolling()
		first := p.probe("EIO=4")
		s.open("EIO=4&sid=" + p.sid)
		synctest.Wait()
		first.send("5")
	}},
	"two polls": {cause: refusal.Overlap, do: func(s *site) {
		p := s.joinPolling()
		go p.poll()
		synctest.Wait()
		p.poll()
	}},
	"a stopped server": {cause: refusal.Stopping, do: func(s *site) {
		s.Shutdown(s.t.Context())
		s.get(opening)
	}},
	"a post with no end": {cause: refusal.Stalled, do: func(s *site) {
		body, unfinished := io.Pipe()
		defer unfinished.Close()
		go s.request(s.t.Context(), http.MethodPost, s.joinPolling().path, body)
		unfinished.Write([]byte("4"))
		time.Sleep(30 * time.Second)
	}},

	"no mask":             {cause: refusal.BrokenFrame, do: func(s *site) { s.join().sendFrames("\x81\x013") }},
	"Latin-1":             {cause: refusal.BrokenText, do: sending("42[\"\xe9\"]", "\xe9")},
	"a bare WebSocket":    {cause: refusal.BrokenPayload, do: sending(`{"token":"` + secret + `"}`)},
	"a bare post":         {cause: refusal.BrokenPayload, do: posting(secret)},
	"a ping":              {cause: refusal.WrongPing, do: sending("2", "2")},
	"bad JSON":            {cause: refusal.BrokenPacket, do: sending(`42["`+secret, "42[")},
	"bad JSON in a post":  {cause: refusal.BrokenPacket, do: posting(`42["` + secret)},
	"two connects":        {cause: refusal.JoinedTwice, do: sending("40")},
	"two packed connects": {cause: refusal.JoinedTwice, do: func(s *site) { s.joinMsgpack().sendBinary(msgpackConnect) }},
	"packed, then text":   {cause: refusal.LeftMessagePack, do: func(s *site) { s.joinMsgpack().send(`42["echo"]`) }},
	"text, then packed":   {cause: refusal.CustomParser, do: func(s *site) { s.join().sendBinary(msgpackEvent("\x91\x01")) }},
	"a JSON parser":       {cause: refusal.CustomParser, do: func(s *site) { s.open("EIO=4").send(`4{"type":0,"nsp":"/"}`) }},
	"a packed 2.x client": {cause: refusal.OldCustomParser, do: func(s *site) { s.open("EIO=3").sendBinary("\x04" + msgpackConnect) }},
	"a forged attachment": {cause: refusal.BrokenMessagePack, do: func(s *site) {
		s.joinMsgpack().sendBinary(msgpackEvent("\x93\x01\xc4\x00\x82\xac_placeholder\xc3\xa3num\x05"))
	}},
	"no heartbeat": {cause: refusal.Silent, do: func(s *site) {
		p := s.joinPolling()
		time.Sleep(heartbeat + time.Second)
		p.poll()
	}},

	"no such namespace": {cause: refusal.UnknownNamespace, do: sending("40/game?token=" + secret + ",")},
	"middleware that quotes auth": {cause: refusal.Middleware, do: func(s *site) {
		s.Of("/in").Use(func(socket *server.Socket) error { return fmt.Errorf("who is %s?", socket.Auth()) })
		s.join().send(`40/in,{"user":{"password":"` + secret + `"},"padding":"` + strings.Repeat("x y ", 5000) + `"}`)
	}},
	"middleware that quotes a cookie": {cause: refusal.Middleware, do: func(s *site) {
		s.Of("/in").Authenticate(func(_ context.Context, socket *server.Socket) error { return errors.New(socket.Header().Get("Cookie")) })
		s.join("Cookie", "session="+secret).send("40/in,")
	}},

	"a large message":  {refusal.MessageSize, limits(server.Limits{MessageSize: 10}), sending(`42["` + secret + `"]`)},
	"a large post":     {refusal.MessageSize, limits(server.Limits{MessageSize: 10}), posting(`42["` + secret + `"]`)},
	"a deep message":   {refusal.Nesting, limits(server.Limits{Nesting: 1}), sending(`42["echo",[]]`)},
	"many attachments": {cause: refusal.Attachments, do: sending(`4511-["echo"]`)},
	"a quick client":   {refusal.EventsPerSecond, limits(server.Limits{EventsPerSecond: 1}), sending("6")},
	"a crowd at once":  {refusal.HandshakesPerSecond, limits(server.Limits{HandshakesPerSecond: 1}), func(s *site) { s.join(); s.join(); s.get(opening) }},
	"a crowd":          {refusal.Connections, limits(server.Limits{Connections: 1}), func(s *site) { s.join(); s.get(opening) }},
	"one address":      {refusal.ConnectionsPerAddress, limits(server.Limits{ConnectionsPerAddress: 1}), func(s *site) { s.join(); s.get(opening) }},
	"no connect":       {refusal.JoinTimeout, limits(server.Limits{JoinTimeout: time.Second}), getting(opening)},
	"a hoard": {refusal.UnfinishedInput, limits(server.Limits{UnfinishedInput: 1}), func(s *site) {
		s.join().sendFrames(frame(0x01, strings.Repeat("x", 60_000)))
	}},
	"no reading": {refusal.Backlog, limits(server.Limits{Backlog: 1000}), func(s *site) { s.echo().join().send(`42["echo","` + strings.Repeat("x", 2000) + `"]`) }},
	"many namespaces": {refusal.Namespaces, limits(server.Limits{Namespaces: 1}), func(s *site) {
		s.OfMatching(func(string) bool { return true }, func(*server.Namespace) {})
		s.join().send("40/a,", "40/b,")
	}},
	"slow work": {refusal.AwaitTimeout, limits(server.Limits{AwaitTimeout: time.Second}), func(s *site) {
		s.OnConnection(func(socket *server.Socket) {
			server.Await(socket, func(ctx context.Context) (any, error) { <-ctx.Done(); return nil, nil }, func(any, error) {})
		})
		s.join()
	}},
	"a large body": {refusal.MessageSize, limits(server.Limits{MessageSize: 1}), func(s *site) {
		s.Route(nil).ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/login?token="+secret, strings.NewReader(secret)))
	}},
}

// startRefusing has the web server of ListenAndServe.
func startRefusing(t *testing.T, options server.Options) *site {
	return startPipedUnder(t, options, func(h http.Handler) *http.Server { return stall.NewServer(h, server.ErrorLogOf(h)) })
}

func TestEachRefusalIsOneLine(t *testing.T) {
	for name, p := range provocations {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := startRefusing(t, p.options)
				p.do(s)
				time.Sleep(11 * time.Second)
				lines := s.logs.All()
				if len(lines) != 1 || lines[0].Message != p.cause.Message {
					t.Fatalf("got %v, want only %q", lines, p.cause.Message)
				}
				if fields := fmt.Sprint(lines[0].ContextMap()); strings.Contains(fields, "hunter2") || len(fields) > 400 {
					t.Errorf("its fields are %s", fields)
				}
				if p.cause.Limit != "" {
					equal(t, fmt.Sprint(s.Stats().Refusals), "map["+p.cause.Limit+":1]")
				}
			})
		})
	}
}

func TestAClientThatLeavesIsNotLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startRefusing(t, server.Options{})
		posting("41\x1e1")(s)
		s.join().Close()
		s.join().sendFrames(closeFrame(1001, ""))
		p := s.joinPolling()
		p.probe("EIO=4").Close()
		synctest.Wait() // or the probe could release the next poll
		abandoned, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		s.request(abandoned, http.MethodGet, p.path, nil)
		portCheck, _ := s.dial(t.Context(), "tcp", "")
		portCheck.Close()
		s.get("/favicon.ico")
		time.Sleep(5 * time.Minute)
		equal(t, fmt.Sprint(s.logs.All()), "[]")
	})
}

func TestASecondServerOnAnotherPathIsNoWrongPath(t *testing.T) {
	inner := start(t, server.Options{}).echo()
	outer := start(t, server.Options{Path: "/outer", Handler: inner.Server})
	outer.joinPolling()
	outer.join().alive()
	equal(t, outer.logs.Len(), 0)
}

func TestAFloodHidesNoOtherCause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startRefusing(t, server.Options{})
		for i := range 100 {
			s.get(fmt.Sprint(opening, "&sid=", i))
		}
		s.get("/socket.io/?EIO=4&transport=websocket")
		equal(t, s.logs.FilterMessage(refusal.UnknownSession.Message).Len(), 5)
		equal(t, s.logs.FilterMessage(refusal.StrippedUpgrade.Message).Len(), 1)
	})
}
