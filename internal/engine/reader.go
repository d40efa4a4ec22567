package engine

import (
	"time"

	"github.com/tilewire/tilewire/internal/wire"
)

// Handling a message grows a reader's stack to 4 KB or more, and Go never shrinks one back to the 2 KB
// that waiting needs. So a reader then hands over to a new goroutine. Growing again takes some
// microseconds, so a client that sends more often than renewEvery keeps its stack for most messages.
const (
	renewEvery = time.Second
	renewBurst = 8 // enough for the messages of a join
)

// startReading delivers the client's messages until the connection ends. The caller's stack, and what it holds, are left behind.
func (s *Session) startReading(ws *webSocket) {
	ws.frames.Hold = s.buffer
	ws.read = func() { s.read(ws) }
	go func() {
		s.reading <- struct{}{} // a post may still hold it
		ws.read()
	}()
}

// read needs s.reading, and passes it on or gives it up.
func (s *Session) read(ws *webSocket) {
	for {
		op, data, err := ws.frames.Next()
		if err == nil {
			err = s.handleFrame(op, data)
		}
		if err != nil {
			s.endReading(ws, err)
			return
		}
		if ws.mayRenew() {
			go ws.read()
			return
		}
	}
}

func (s *Session) handleFrame(op wire.Opcode, data []byte) error {
	return s.take(len(data), func() error { return s.receiveFrame(op, data) })
}

func (ws *webSocket) mayRenew() bool {
	now := time.Now()
	ahead := max(ws.renewedUntil.Sub(now), 0)
	if ahead >= renewBurst*renewEvery {
		return false
	}
	ws.renewedUntil = now.Add(ahead + renewEvery)
	return true
}

func (s *Session) endReading(ws *webSocket, err error) {
	defer s.stopReading()
	reason := s.judge(err)
	if status, owed := ws.statusFor(err); owed {
		s.closeWebSocket(ws, status)
	}
	carrierOf(ws.conn).sendReplies()
	s.engine.hangingUp.Pass(s.ctx)
	s.Abort(reason)
}
