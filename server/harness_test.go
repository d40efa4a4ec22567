package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience bounds a wait for something that must happen. It ends before a
// ping timeout could stand in for what was awaited.
const patience = 40 * time.Second

// A site is a server under test, and the means to reach it.
type site struct {
	*server.Server
	t      *testing.T
	logs   *observer.ObservedLogs
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	client *http.Client
}

// start serves on loopback.
func start(t *testing.T, options server.Options) *site {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	return startOn(t, options, usersOwn, listener, func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("tcp", listener.Addr().String())
	})
}

// startPiped serves on pipes, for a synctest bubble. A pipe has no buffer, so
// all that a client has not read is backlog.
func startPiped(t *testing.T, options server.Options) *site {
	return startPipedUnder(t, options, usersOwn)
}

func startPipedUnder(t *testing.T, options server.Options, newWeb func(http.Handler) *http.Server) *site {
	t.Cleanup(func() { time.Sleep(time.Minute) }) // for idle loops to end
	listener := pipes{make(chan net.Conn), make(chan struct{})}
	return startOn(t, options, newWeb, listener, func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		listener.conns <- far
		return near, nil
	})
}

type pipes struct {
	conns  chan net.Conn
	closed chan struct{}
}

func (pipes) Addr() net.Addr { return &net.TCPAddr{} }
func (p pipes) Close() error { close(p.closed); return nil }

func (p pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.conns:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// usersOwn is an HTTP server with no limits, such as a game may bring.
func usersOwn(h http.Handler) *http.Server { return &http.Server{Handler: h} }

func startOn(t *testing.T, options server.Options, newWeb func(http.Handler) *http.Server, listener net.Listener, dial func(context.Context, string, string) (net.Conn, error)) *site {
	core, logs := observer.New(zap.InfoLevel)
	options.Logger = zap.New(core)
	s := &site{Server: server.New(options), t: t, logs: logs, dial: dial}
	s.client = &http.Client{Transport: &http.Transport{DialContext: dial}}
	web := newWeb(s.Server)
	go web.Serve(listener)
	t.Cleanup(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		s.Shutdown(now)
		web.Close()
		s.client.CloseIdleConnections()
	})
	return s
}

// echo makes every socket send "echo" events back.
func (s *site) echo() *site {
	s.OnConnection(func(socket *server.Socket) {
		socket.On("echo", func(args ...any) { socket.Emit("echo", args...) })
	})
	return s
}

// watch reports each socket that connects, and each reason for a disconnect.
func (s *site) watch() (<-chan *server.Socket, <-chan server.Reason) {
	sockets, reasons := make(chan *server.Socket, 1000), make(chan server.Reason, 1000)
	s.OnConnection(func(socket *server.Socket) {
		socket.OnDisconnect(func(reason server.Reason) { reasons <- reason })
		sockets <- socket
	})
	return sockets, reasons
}

func (s *site) logged(text string) bool { return s.logs.FilterMessageSnippet(text).Len() > 0 }

type response struct {
	status int
	body   string
	header http.Header
}

// request takes headers as pairs. The status is 0 if there was no response.
func (s *site) request(ctx context.Context, method, path string, body io.Reader, headers ...string) response {
	r, _ := http.NewRequestWithContext(ctx, method, "http://game.test"+path, body)
	r.Header = header(headers)
	answer, err := s.client.Do(r)
	if err != nil {
		return response{body: err.Error()}
	}
	defer answer.Body.Close()
	text, _ := io.ReadAll(answer.Body)
	return response{answer.StatusCode, string(text), answer.Header}
}

func (s *site) get(path string, headers ...string) response {
	return s.request(s.t.Context(), http.MethodGet, path, nil, headers...)
}

func header(pairs []string) http.Header {
	h := http.Header{}
	for i := 0; i < len(pairs); i += 2 {
		h.Add(pairs[i], pairs[i+1])
	}
	return h
}

// A poller is a polling session.
type poller struct {
	*site
	sid, path string
}

func (s *site) poller(query string) poller {
	s.t.Helper()
	path := "/socket.io/?transport=polling&" + query
	body := s.get(path).body
	var open struct{ SID string }
	must(s.t, json.NewDecoder(strings.NewReader(body[max(strings.Index(body, "{"), 0):])).Decode(&open))
	return poller{s, open.SID, path + "&sid=" + open.SID}
}

// joinPolling connects to the default namespace over Engine.IO 4.
func (s *site) joinPolling() poller {
	s.t.Helper()
	p := s.poller("EIO=4")
	equal(s.t, p.post("40").body, "ok")
	equal(s.t, p.poll().body[:2], "40")
	return p
}

func (p poller) poll() response { return p.get(p.path) }

func (p poller) post(body string, headers ...string) response {
	return p.request(p.t.Context(), http.MethodPost, p.path, strings.NewReader(body), headers...)
}

// A peer is a WebSocket client.
type peer struct {
	*websocket.Conn
	t *testing.T
}

// tryDial returns the status of the response too.
func (s *site) tryDial(query string, headers ...string) (peer, int) {
	s.t.Helper()
	dialer := websocket.Dialer{NetDialContext: s.dial}
	conn, answer, err := dialer.Dial("ws://game.test/socket.io/?transport=websocket&"+query, header(headers))
	if answer == nil {
		s.t.Fatal(err)
	}
	if conn != nil {
		s.t.Cleanup(func() { conn.Close() })
	}
	return peer{conn, s.t}, answer.StatusCode
}

func (s *site) open(query string, headers ...string) peer {
	s.t.Helper()
	p, status := s.tryDial(query, headers...)
	equal(s.t, status, http.StatusSwitchingProtocols)
	return p
}

// join connects to the default namespace over Engine.IO 4.
func (s *site) join(headers ...string) peer {
	s.t.Helper()
	p := s.open("EIO=4", headers...)
	p.send("40")
	equal(s.t, p.read()[:1], "0")
	equal(s.t, p.read()[:2], "40")
	return p
}

func (p peer) send(texts ...string) {
	for _, text := range texts {
		p.WriteMessage(websocket.TextMessage, []byte(text))
	}
}

func (p peer) sendBinary(data string) { p.WriteMessage(websocket.BinaryMessage, []byte(data)) }

// closed is what read returns once the connection has ended.
const closed = "(closed)"

func (p peer) read() string {
	p.t.Helper()
	p.SetReadDeadline(time.Now().Add(patience))
	_, data, err := p.ReadMessage()
	if timeout, ok := err.(net.Error); ok && timeout.Timeout() { //nolint:errorlint // gorilla does not wrap it
		p.t.Fatal("nothing came")
	} else if err != nil {
		return closed
	}
	return string(data)
}

func (p peer) expect(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		equal(p.t, p.read(), text)
	}
}

// alive needs a site that echoes. It also shows that nothing else was on its way.
func (p peer) alive() {
	p.t.Helper()
	p.send(`42["echo"]`)
	p.expect(`42["echo"]`)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("got %.300s, want %.300s", fmt.Sprint(got), fmt.Sprint(want))
	}
}

func receive[T any](t *testing.T, c <-chan T) (v T) {
	t.Helper()
	select {
	case v = <-c:
	case <-time.After(patience):
		t.Fatal("nothing came")
	}
	return v
}

func eventually(t *testing.T, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the condition never held")
		}
	}
}
