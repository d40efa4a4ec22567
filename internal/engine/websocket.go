package engine

import (
	"bytes"
	"crypto/sha1"
	"crypto/tls"
	"encoding/base64"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	acceptSalt     = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11" // RFC 6455, section 1.3
	protocolHeader = "Sec-WebSocket-Protocol"
)

// A webSocket is a hijacked connection. One goroutine reads it.
type webSocket struct {
	conn   net.Conn
	frames *wire.FrameReader

	status      string       // the payload of our close frame, guarded by the outbox
	closeFrames atomic.Int32 // sent and received

	// Of the reader.
	read         func()    // bound once, so that a new goroutine allocates nothing
	renewedUntil time.Time // how far ahead it has spent its renewals
}

// hijack completes the WebSocket handshake, with the headers that w has, and keeps none of net/http's buffers.
func (s *Session) hijack(w http.ResponseWriter, r *http.Request) (*webSocket, error) {
	cfg := &s.engine.cfg
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		cfg.Refused(refusal.NoHijack, s.Address)
		http.Error(w, "WebSocket is not available", http.StatusInternalServerError)
		return nil, err
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered()) // already in memory
	ws := &webSocket{conn: conn, status: normalClosure, frames: wire.NewFrameReader(readerOf(conn), early, s.terms.MessageSize)}
	if tcp, ok := ws.bare().(*net.TCPConn); ok && cfg.SendBuffer > 0 {
		_ = tcp.SetWriteBuffer(cfg.SendBuffer) // without it, lag only shows later
	}
	if protocol := firstProtocol(r); protocol != "" && w.Header().Get(protocolHeader) == "" {
		w.Header().Set(protocolHeader, protocol)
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

// firstProtocol returns the subprotocol that Node would choose. A browser that offers any hangs up unless one is chosen.
func firstProtocol(r *http.Request) string {
	first, _, _ := strings.Cut(r.Header.Get(protocolHeader), ",")
	return strings.TrimSpace(first)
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

func (s *Session) receiveFrame(op wire.Opcode, data []byte) error {
	switch op {
	case wire.Text:
		if s.dialect.Ancient {
			data = wire.UndoLatin1(data)
		}
		return s.receive(wire.Part{Data: data})
	case wire.Binary:
		return s.receive(wire.Part{Data: data, Binary: true})
	case wire.Ping:
		s.sendPong(data)
	case wire.Close:
		return clientsClose(data)
	}
	return nil
}

func (s *Session) sendPong(data []byte) {
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	s.push(wire.Pong, "", data, nil)
	s.flush()
}
