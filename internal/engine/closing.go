package engine

import (
	"errors"
	"io"
	"time"

	"github.com/tilewire/tilewire/internal/wire"
)

// The statuses of a close frame, as it spells them.
const (
	normalClosure   = "\x03\xe8" // 1000
	protocolError   = "\x03\xea" // 1002
	invalidText     = "\x03\xef" // 1007
	policyViolation = "\x03\xf0" // 1008
	messageTooBig   = "\x03\xf1" // 1009
)

// A clientsClose is the payload of a client's close frame, as the error that ends its reader.
type clientsClose string

func (clientsClose) Error() string { return "the client has closed the WebSocket" }

// statusFor is told why the reader ends, and returns what the client is still owed in a close frame.
func (ws *webSocket) statusFor(err error) (status string, owed bool) {
	switch theirs, closed := errors.AsType[clientsClose](err); {
	case closed:
		return string(theirs), !ws.countClose()
	case errors.Is(err, wire.ErrFrame):
		return protocolError, true
	case errors.Is(err, wire.ErrText):
		return invalidText, true
	case errors.Is(err, wire.ErrTooLarge):
		return messageTooBig, true
	}
	return policyViolation, errors.Is(err, wire.ErrMalformed) || errors.Is(err, wire.ErrTooDeep) || errors.Is(err, wire.ErrAttachments)
}

// countClose notes a close frame in either direction, and reports whether there has now been one in each.
func (ws *webSocket) countClose() bool { return ws.closeFrames.Add(1) == 2 }

// closeWebSocket ends the session with a close frame, after all that was sent, and returns when the connection may be cut.
// It runs on the reader, and skips what the client still sends: to cut with input unread would reset the connection,
// and the client could lose our last bytes.
func (s *Session) closeWebSocket(ws *webSocket, status string) {
	s.out.mu.Lock()
	ws.status = status
	s.out.mu.Unlock()
	s.seal(typeClose)
	s.engine.hangingUp.Pass(s.ctx)
	s.end()
	_, _ = io.Copy(io.Discard, ws.conn) // until sayGoodbye's deadline, or seal's
}

// sayGoodbye sends the close frame, and leaves the cutting to the reader.
func (ws *webSocket) sayGoodbye(closeFrame []byte) {
	_, _ = ws.sink().Write(closeFrame) // the reader sees a failure
	wait := lingerTimeout
	if ws.countClose() {
		wait = 0
	}
	_ = ws.conn.SetReadDeadline(time.Now().Add(wait))
}
