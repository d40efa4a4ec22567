package engine

import (
	"bytes"
	"crypto/sha1"
	"crypto/tls"
	"encoding/base64"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/zishang520/engine.io-go-parser/packet"
	"golang.org/x/net/http/httpguts"

	"github.com/tilewire/tilewire/internal/wire"
)

const (
	acceptSalt    = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" // RFC 6455, section 1.3
	normalClosure = "\x03\xe8"                             // status 1000
	messageTooBig = "\x03\xf1"                             // status 1009
	probeWord     = "probe"
)

// A webSocket is a hijacked connection. One goroutine reads it.
type webSocket struct {
	conn   net.Conn
	frames *wire.FrameReader

	// Of the reader.
	read         func()    // bound once, so that a new goroutine allocates nothing
	renewedUntil time.Time // how far ahead it has spent its renewals
}

// IsWebSocket reports whether a request is a sound WebSocket handshake.
func IsWebSocket(r *http.Request) bool {
	return r.Method == http.MethodGet &&
		httpguts.HeaderValuesContainsToken(r.Header["Connection"], "upgrade") &&
		strings.EqualFold(r.Header.Get("Upgrade"), "websocket") &&
		r.Header.Get("Sec-WebSocket-Version") == "13" &&
		r.Header.Get("Sec-WebSocket-Key") != ""
}

// hijack completes the WebSocket handshake, with the headers that w has, and keeps none of net/http's buffers.
func (s *Session) hijack(w http.ResponseWriter, r *http.Request) (*webSocket, error) {
	cfg := &s.engine.cfg
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		cfg.Logger.Error("cannot open a WebSocket: a wrapper of http.ResponseWriter needs an Unwrap method")
		http.Error(w, "WebSocket is not available", http.StatusInternalServerError)
		return nil, err
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered()) // already in memory
	ws := &webSocket{conn: conn, frames: wire.NewFrameReader(readerOf(conn), early, s.terms.MessageSize)}
	if tcp, ok := ws.bare().(*net.TCPConn); ok && cfg.SendBuffer > 0 {
		_ = tcp.SetWriteBuffer(cfg.SendBuffer) // without it, lag only shows later
	}
	accept := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + acceptSalt))
	response := bytes.NewBufferString("HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n" +
		"Sec-WebSocket-Accept: " + base64.StdEncoding.EncodeToString(accept[:]) + "\r\n")
	_ = w.Header().Write(response) // to memory
	response.WriteString("\r\n")
	if _, err = response.WriteTo(conn); err != nil {
		ws.close()
		return nil, err
	}
	return ws, nil
}

// bare returns the connection under any TLS.
func (ws *webSocket) bare() net.Conn {
	if secure, ok := ws.sink().(*tls.Conn); ok {
		return secure.NetConn()
	}
	return ws.sink()
}

// sink returns the connection that takes the outbox's bytes, which a carrier's outbox has encrypted already.
func (ws *webSocket) sink() net.Conn {
	if c := carrierOf(ws.conn); c != nil {
		return c.Conn
	}
	return ws.conn
}

// close does not block, as closing TLS could. A nil ws is fine.
func (ws *webSocket) close() {
	if ws != nil {
		_ = ws.bare().Close()
	}
}

// sayGoodbye leaves the closing to the reader. To close with input unread
// would reset the connection, and the client could lose our last message.
func (ws *webSocket) sayGoodbye(closeFrame []byte) {
	_, _ = ws.sink().Write(closeFrame) // the reader sees a failure
	_ = ws.conn.SetReadDeadline(time.Now().Add(lingerTimeout))
}

// refuseSize tells the client why it is closed. The rest of its message is skipped for a while, or the connection would be reset first.
func (s *Session) refuseSize(ws *webSocket) {
	s.sendControl(wire.Close, messageTooBig, nil)
	s.end()
	_ = ws.conn.SetReadDeadline(time.Now().Add(lingerTimeout)) // fails only if closed, as reading then does
	_, _ = io.Copy(io.Discard, ws.conn)
	s.cut()
}

func (s *Session) receiveFrame(op wire.Opcode, data []byte) error {
	switch op {
	case wire.Text, wire.Binary:
		return s.receive(wire.Part{Data: data, Binary: op == wire.Binary})
	case wire.Ping:
		s.sendControl(wire.Pong, "", data)
	case wire.Close:
		s.sendControl(wire.Close, normalClosure, nil)
		return io.EOF
	}
	return nil
}

func (s *Session) sendControl(op wire.Opcode, head string, data []byte) {
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	s.push(op, head, data, nil)
	s.flush()
}

// serveUpgrade takes a WebSocket for a polling session. If anything is amiss,
// the WebSocket closes and the session goes on.
func (s *Session) serveUpgrade(w http.ResponseWriter, r *http.Request) {
	ws, err := s.hijack(w, r)
	if err != nil {
		return
	}
	var l *link
	s.call(func() {
		if s.probe == nil && !s.upgraded() {
			s.probe, l = ws, newLink(s, websocket, ws)
			s.socket.MaybeUpgrade(l)
		}
	})
	if l == nil {
		ws.close()
		return
	}
	go func() {
		if s.upgrade(ws, l) {
			s.startReading(ws)
		}
	}()
}

func (s *Session) upgrade(ws *webSocket, l *link) bool {
	ws.frames.Hold = func(int) error { return wire.ErrTooLarge }    // a probe's two words fit the small buffer
	_ = ws.conn.SetDeadline(time.Now().Add(s.terms.UpgradeTimeout)) // fails only if closed, as reading then does
	ok := ws.expect(typePing+probeWord) && s.call(func() {
		s.setProbed(true)
		l.deliver(packet.PING, probeWord)
		s.releasePoll() // the module would, but only after 100 ms
	}) && ws.expect(typeUpgrade)
	if !ok {
		s.call(func() { s.probe = nil; l.Emit("close") })
		s.setProbed(false)
		ws.close()
		return false
	}
	// The client has left polling, so even an ended session must flush here.
	_ = ws.conn.SetDeadline(time.Time{})
	s.attach(ws)
	s.notice(Upgraded)
	s.call(func() { l.deliver(packet.UPGRADE, "") })
	// An upgrade cancels the module's ping timeout, and only a beat restarts it.
	s.muted.Store(s.Version() == 3)
	s.beat()
	return true
}

func (s *Session) setProbed(probed bool) {
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	s.out.probed = probed
}

func (s *Session) probed() bool {
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	return s.out.probed
}

func (ws *webSocket) expect(text string) bool {
	op, data, err := ws.frames.Next()
	return err == nil && op == wire.Text && string(data) == text
}
