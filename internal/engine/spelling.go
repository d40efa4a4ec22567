package engine

import (
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/wire"
)

// A spelling is the form in which a session's Socket.IO packets leave.
type spelling uint8

const (
	asGiven spelling = iota
	asMessagePack
	asASCII // for a 1.0 client, which would decode any other text twice
)

// A goroutine tends to get back the repacker that it has just used, which still knows a broadcast from the last session.
var repackers = sync.Pool{New: func() any { return new(wire.Repacker) }}

// UseMessagePack makes every later Socket.IO packet leave in the format of socket.io-msgpack-parser.
// Senders go on giving the default format. The session must be of Engine.IO 4.
func (s *Session) UseMessagePack() {
	s.out.mu.Lock()
	defer s.out.mu.Unlock()
	s.out.spelling = asMessagePack
}

// respell replaces the packet that ends frames, from start on, with its form in the session's spelling.
func (s *Session) respell(frames []byte, start int) []byte {
	if s.out.spelling == asASCII {
		return append(frames[:start], wire.EscapeFrame(frames[start:])...)
	}
	r := repackers.Get().(*wire.Repacker)
	defer repackers.Put(r)
	message, err := r.Repack(frames[start:])
	if err != nil {
		s.engine.cfg.Logger.Error("a packet was not sent to a MessagePack client: ready JSON, as for EmitRaw, must be valid", zap.Error(err))
		return frames[:start]
	}
	return wire.AppendFrame(frames[:start], wire.Binary, "", message)
}
