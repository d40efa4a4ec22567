package engine

import (
	"errors"
	"net/http"
	"os"
	"time"

	"github.com/zishang520/engine.io-go-parser/packet"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	probeWord = "probe"
	maxProbe  = 64 // bytes that its fragments may take
)

// serveUpgrade takes a WebSocket for a polling session. If anything is amiss,
// the WebSocket closes and the session goes on.
func (s *Session) serveUpgrade(w http.ResponseWriter, r *http.Request) {
	ws, err := s.hijack(w, r)
	if err != nil {
		return
	}
	var l *link
	open := s.call(func() {
		if s.probe == nil && !s.upgraded() {
			s.probe, l = ws, newLink(s, websocket, ws)
			s.socket.MaybeUpgrade(l)
		}
	})
	if l == nil {
		if open {
			s.engine.cfg.Refused(refusal.FailedUpgrade, s.Address)
		}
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
	_ = ws.conn.SetDeadline(time.Now().Add(s.terms.UpgradeTimeout)) // fails only if closed, as reading then does
	if err := s.awaitUpgrade(ws, l); err != nil {
		open := s.call(func() { s.probe = nil; l.Emit("close") })
		s.setProbed(false)
		if open && (errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, wire.ErrMalformed) || errors.Is(err, wire.ErrTooLarge)) {
			s.engine.cfg.Refused(refusal.FailedUpgrade, s.Address)
		}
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

// awaitUpgrade reads until the client leaves polling. It need not probe first, and the C# client does not.
func (s *Session) awaitUpgrade(ws *webSocket, l *link) error {
	ws.frames.Hold = func(bytes int) error {
		if bytes > maxProbe {
			return wire.ErrTooLarge
		}
		return nil
	}
	for {
		op, data, err := ws.frames.Next()
		switch {
		case err != nil:
			return err
		case op == wire.Text && string(data) == typeUpgrade:
			return nil
		case op == wire.Text && string(data) == typePing+probeWord && !s.probed():
			if !s.call(func() { s.answerProbe(l) }) {
				return os.ErrClosed
			}
		case op == wire.Ping:
			_, _ = ws.conn.Write(wire.AppendFrame(nil, wire.Pong, "", data)) // the next read sees a failure
		case op == wire.Close:
			_, _ = ws.conn.Write(wire.AppendFrame(nil, wire.Close, "", data))
			return clientsClose(data)
		case op == wire.Text, op == wire.Binary:
			return wire.ErrMalformed
		}
		if op != wire.Text { // the probe must not wait behind a post that has used up the rate
			s.pace(len(data))
		}
	}
}

// answerProbe needs s.control.
func (s *Session) answerProbe(l *link) {
	s.setProbed(true)
	l.deliver(packet.PING, probeWord)
	s.releasePoll() // the module would, but only after 100 ms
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
