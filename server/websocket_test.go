package server_test

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tilewire/tilewire/server"
)

// frame makes a client's frame with that first byte. Its mask is zero.
func frame(first byte, payload string) string {
	head := []byte{first, 0x80 | byte(len(payload))}
	if len(payload) > 125 {
		head = binary.BigEndian.AppendUint16([]byte{first, 0x80 | 126}, uint16(len(payload)))
	}
	return string(head) + "\x00\x00\x00\x00" + payload
}

func closeFrame(status uint16, reason string) string {
	return frame(0x88, string(binary.BigEndian.AppendUint16(nil, status))+reason)
}

func (p peer) sendFrames(frames string) { io.WriteString(p.NetConn(), frames) }

// closing returns the status and the reason of the server's close frame, which must come next.
func (p peer) closing() string {
	p.t.Helper()
	p.SetCloseHandler(func(int, string) error { return nil })
	p.SetReadDeadline(time.Now().Add(patience))
	_, data, err := p.ReadMessage()
	closed, ok := err.(*websocket.CloseError) //nolint:errorlint // gorilla does not wrap it
	if !ok {
		p.t.Fatalf("got %q, %v", data, err)
	}
	return strings.TrimSpace(fmt.Sprint(closed.Code, " ", closed.Text))
}

func TestAWebSocketClosesWithTheStatusOfRFC6455(t *testing.T) {
	s := start(t, server.Options{Limits: server.Limits{MessageSize: 1000, Nesting: 2}}).echo()
	half := strings.Repeat("x", 600)
	for name, c := range map[string]struct{ frames, status string }{
		"a close":                  {closeFrame(1000, ""), "1000"},
		"a close of the game's":    {closeFrame(4999, "adiós"), "4999 adiós"},
		"a close with no status":   {frame(0x88, ""), "1005"},
		"a close among fragments":  {frame(0x01, "4") + closeFrame(1001, ""), "1001"},
		"half a status":            {frame(0x88, "\x03"), "1002"},
		"a status below any":       {closeFrame(999, ""), "1002"},
		"a status that is local":   {closeFrame(1006, ""), "1002"},
		"a status that is kept":    {closeFrame(2999, ""), "1002"},
		"a status above any":       {closeFrame(5000, ""), "1002"},
		"no mask":                  {"\x81\x013", "1002"},
		"compression":              {frame(0xc1, "3"), "1002"},
		"another reserved bit":     {frame(0x91, "3"), "1002"},
		"an unknown data frame":    {frame(0x83, ""), "1002"},
		"an unknown control frame": {frame(0x8b, ""), "1002"},
		"a long ping":              {frame(0x89, half[:126]), "1002"},
		"a ping in fragments":      {frame(0x09, ""), "1002"},
		"a fragment of nothing":    {frame(0x80, "3"), "1002"},
		"a message within another": {frame(0x01, "4") + frame(0x81, "3"), "1002"},
		"Latin-1":                  {frame(0x81, "42[\"\xe9\"]"), "1007"},
		"a surrogate":              {frame(0x81, "42[\"\xed\xa0\x80\"]"), "1007"},
		"fragments that end early": {frame(0x01, "4") + frame(0x80, "\xc3"), "1007"},
		"a reason in Latin-1":      {closeFrame(1000, "\xe9"), "1007"},
		"bad JSON":                 {frame(0x81, `42["echo"`), "1008"},
		"deep JSON":                {frame(0x81, `42["echo",[[]]]`), "1008"},
		"a large message":          {frame(0x81, half+half), "1009"},
		"large fragments":          {frame(0x01, half) + frame(0x80, half), "1009"},
		"a length of 64 bits":      {"\x82\xff" + strings.Repeat("\xff", 12), "1009"},
		"large attachments":        {frame(0x81, `452-["echo"]`) + frame(0x82, half) + frame(0x82, half), "1009"},
	} {
		t.Run(name, func(t *testing.T) {
			p := s.join()
			p.t = t
			p.sendFrames(c.frames + frame(0x81, `42["echo"]`))
			equal(t, p.closing(), c.status)
		})
	}
}

func TestTheClosingHandshake(t *testing.T) {
	for name, c := range map[string]struct {
		close func(peer, *server.Socket)
		takes time.Duration
	}{
		"by the client":          {func(p peer, _ *server.Socket) { p.sendFrames(closeFrame(1000, "")) }, 0},
		"after its close packet": {func(p peer, _ *server.Socket) { p.sendFrames(frame(0x81, "1") + closeFrame(1000, "")) }, 0},
		"with no answer":         {func(_ peer, s *server.Socket) { s.Close() }, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := startPiped(t, server.Options{})
				sockets, _ := s.watch()
				p, socket, began := s.join(), <-sockets, time.Now()
				socket.Emit("last") // a pipe takes nothing before it is read
				c.close(p, socket)
				p.expect(`42["last"]`)
				equal(t, p.closing(), "1000")
				rest, err := io.ReadAll(p.NetConn())
				must(t, err)
				equal(t, string(rest), "")
				equal(t, time.Since(began), c.takes)
			})
		})
	}
}

func TestFramesThatNodeTakes(t *testing.T) {
	s := start(t, server.Options{}).echo()
	const event = `42["echo","é"]`
	for name, frames := range map[string]string{
		"fragments that split a letter": frame(0x01, event[:12]) + frame(0x00, "") + frame(0x80, event[12:]),
		"control among fragments":       frame(0x01, event[:5]) + frame(0x89, "?") + frame(0x8a, "unasked") + frame(0x80, event[5:]),
		"a length spelled too long":     "\x81\xff\x00\x00\x00\x00\x00\x00\x00\x0f\x00\x00\x00\x00" + event,
		"packets that mean nothing":     frame(0x81, "0") + frame(0x81, "3") + frame(0x81, "5") + frame(0x81, "6") + frame(0x81, "43[]") + frame(0x81, event),
		"space around the data":         frame(0x81, "42 "+event[2:]+"\n"),
		"the default namespace by name": frame(0x81, "42/,"+event[2:]),
	} {
		t.Run(name, func(t *testing.T) {
			p := s.join()
			p.t = t
			p.sendFrames(frames)
			p.expect(event)
		})
	}
	equal(t, s.logs.Len(), 0)
}

// handshake sends a WebSocket's request with those headers, beside its Host and its key.
func (s *site) handshake(version, headers string) *http.Response {
	s.t.Helper()
	conn, err := s.dial(s.t.Context(), "tcp", "")
	must(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "GET /socket.io/?EIO=4&transport=websocket HTTP/%s\r\nHost: game.test\r\nSec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\n%s\r\n\r\n",
		version, strings.ReplaceAll(headers, "|", "\r\n"))
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	must(s.t, err)
	return response
}

func TestHandshakesThatNodeTakes(t *testing.T) {
	s := start(t, server.Options{})
	const usual = "Connection: Upgrade|Upgrade: websocket|Sec-WebSocket-Version: 13"
	for _, c := range []struct{ version, headers, protocol string }{
		{"1.1", "connection: keep-alive, upgrade|upgrade: WebSocket|sec-websocket-version: 13", ""},
		{"1.1", "Connection: Upgrade|Upgrade: websocket|Sec-WebSocket-Version: 8", ""},
		{"1.0", usual, ""},
		{"1.1", usual + "|Sec-WebSocket-Extensions: permessage-deflate; client_max_window_bits", ""},
		{"1.1", usual + "|Sec-WebSocket-Protocol: arduino , chat", "arduino"},
	} {
		got := s.handshake(c.version, c.headers)
		equal(t, got.StatusCode, http.StatusSwitchingProtocols)
		equal(t, got.Header.Get("Sec-WebSocket-Accept"), "s3pPLMBiTxaQ9kYGzzhZRbK+xOo=")
		equal(t, got.Header.Get("Sec-WebSocket-Protocol"), c.protocol)
		equal(t, got.Header.Get("Sec-WebSocket-Extensions"), "")
	}
	unknown := s.handshake("1.1", "Connection: Upgrade|Upgrade: websocket|Sec-WebSocket-Version: 25")
	equal(t, unknown.StatusCode, http.StatusBadRequest)
	equal(t, unknown.Header.Get("Sec-WebSocket-Version"), "13, 8")
}
