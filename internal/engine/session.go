package engine

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	eio "github.com/zishang520/engine.io/v2/engine"
	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/wire"
)

// Why a session ends, in the words of the Node server.
const (
	TransportClose = "transport close"
	TransportError = "transport error"
	PingTimeout    = "ping timeout"
	ParseError     = "parse error"
	ForcedClose    = "forced close"
	LimitReached   = "forced server close"
	ShuttingDown   = "server shutting down"
)

// The types of Engine.IO packet.
const (
	typeOpen    = "0"
	typeClose   = "1"
	typePing    = "2"
	typePong    = "3"
	typeMessage = "4"
	typeUpgrade = "5"
	typeNoop    = "6"
)

// bytesPerEvent makes a large message count as several events.
const bytesPerEvent = 4096

// A Handler takes what happens on one session. No lock is held during a call.
type Handler interface {
	// Opened comes before the first message.
	Opened()
	// Message is called in order, and may block to slow the client. The data
	// is good only during the call. An error ends the session.
	Message(data []byte, binary bool) error
	// Closed comes once, on any goroutine, possibly during another call.
	Closed(reason string)
}

// A Lenient handler may take a client that claims Engine.IO 4 and speaks 3, as Unity's old one does.
type Lenient interface {
	// TakesPing is called as Message is, for each ping of such a client.
	TakesPing() bool
}

// A Session is one Engine.IO connection, over whichever transport. Its methods
// may be called from any goroutine.
type Session struct {
	// Of its first request.
	Host     string
	RawQuery string
	Address  string
	Secure   bool // it came over TLS
	Began    time.Time
	header   keptHeader

	engine  *Engine
	id      string
	dialect wire.Dialect
	claimed int // the version in its URL
	handler Handler
	ctx     context.Context
	cancel  context.CancelFunc
	events  *rate.Limiter
	reading chan struct{} // a lock, held by the post or the WebSocket that delivers messages
	posting atomic.Bool   // a post awaits its answer
	reason  atomic.Pointer[string]
	pinged  atomic.Bool // a ping awaits its pong
	muted   atomic.Bool // the next pong answers a ping that we made up

	// control guards each call into the modules, which check and then set.
	// It is taken before out.mu.
	control sync.Mutex
	ended   bool
	socket  eio.Socket
	probe   *webSocket  // an upgrade under way
	joining *Membership // during Join
	client  *clientConn // once the Socket.IO module knows the session

	out     outbox
	standIn standIn
	holding holding

	terms      *Terms
	supervisor Supervisor // the handler, if it is one
}

func newSession(e *Engine, id string, r *http.Request, dialect wire.Dialect) *Session {
	s := &Session{
		Host:     r.Host,
		Secure:   r.TLS != nil,
		Began:    time.Now(),
		RawQuery: r.URL.RawQuery,
		Address:  e.cfg.Address(r),
		engine:   e,
		id:       id,
		dialect:  dialect,
		claimed:  dialect.Version,
		terms:    e.terms,
		reading:  make(chan struct{}, 1),
		events:   rate.NewLimiter(rate.Limit(e.cfg.EventsPerSecond), e.cfg.EventsPerSecond),
	}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.handler = e.cfg.Accept(s)
	if s.supervisor, _ = s.handler.(Supervisor); s.supervisor == nil {
		s.header.flat = flatten(r.Header)
		if dialect.Ancient {
			s.out.spelling = asASCII
		}
	}
	return s
}

// Version is that of Engine.IO: 3 or 4.
func (s *Session) Version() int { return s.dialect.Version }

// open has the module send the handshake and start the heartbeat.
func (s *Session) open(transport string) {
	opened := s.call(func() {
		s.socket = eio.NewSocket(s.id, s.heartbeat(), newLink(s, transport, nil), s.engine.request, s.Version())
		_ = s.socket.On("close", func(args ...any) { // On cannot fail
			if args[0] == PingTimeout { // the module's timer, so control is free
				s.accuse(PingTimeout, refusal.Silent)
				s.Abort(PingTimeout)
			} else if s.ctx.Err() == nil {
				go s.Abort(TransportError)
			}
			if s.client != nil {
				s.client.onClose(args...)
			}
		})
		s.expectBeat()
	})
	if opened {
		s.handler.Opened()
	}
}

// call runs fn, which uses the modules, unless the session has ended.
func (s *Session) call(fn func()) bool {
	s.control.Lock()
	defer s.control.Unlock()
	if !s.ended {
		fn()
	}
	return !s.ended
}

// Close ends the session, and closes its transport once all that was sent has left.
func (s *Session) Close(reason string) {
	s.blame(reason)
	s.seal(typeClose)
	s.end()
}

// Abort ends the session and drops what has not left yet.
func (s *Session) Abort(reason string) {
	s.blame(reason)
	s.end()
	s.cut()
}

// blame keeps the first reason. It comes before anything that the client can
// see, because its reaction would be a second one.
func (s *Session) blame(reason string) (first bool) { return s.reason.CompareAndSwap(nil, &reason) }

// accuse is blame for a fault of the client's, which it reports unless the session is ending already.
func (s *Session) accuse(reason string, cause *refusal.Cause, fields ...zap.Field) {
	if s.blame(reason) {
		s.engine.cfg.Refused(cause, s.Address, fields...)
	}
}

func (s *Session) end() {
	first := false
	s.call(func() {
		first, s.ended = true, true
		s.cancel()
		if s.socket != nil {
			s.standIn.timer.Stop()
			s.socket.Close(true)
		}
	})
	if first {
		s.engine.intake.recount(s, func(h *holding) { h.ended = true })
		s.handler.Closed(*s.reason.Load())
	}
}

// judge returns why an error in reading, or in what was read, ends the session. It reports any that is the client's fault.
func (s *Session) judge(err error) (reason string) {
	switch known := refusal.Of(err); {
	case known != nil:
		s.accuse(ParseError, known.Cause, known.Fields...)
	case errors.Is(err, wire.ErrTooLarge):
		s.accuse(TransportError, refusal.MessageSize)
	case errors.Is(err, wire.ErrTooDeep):
		s.accuse(ParseError, refusal.Nesting)
	case errors.Is(err, wire.ErrAttachments):
		s.accuse(ParseError, refusal.Attachments)
	case errors.Is(err, wire.ErrFrame):
		s.accuse(ParseError, refusal.BrokenFrame)
	case errors.Is(err, wire.ErrText):
		s.accuse(ParseError, refusal.BrokenText)
	case errors.Is(err, wire.ErrMalformed):
		s.accuse(ParseError, refusal.BrokenPayload)
	default:
		s.blame(TransportClose)
	}
	return *s.reason.Load()
}

// pace holds the reader back while the client is over its rate. TCP then slows
// the client, so nothing is dropped or reordered.
func (s *Session) pace(size int) {
	cost := min(1+size/bytesPerEvent, s.engine.cfg.EventsPerSecond)
	if s.events.AllowN(time.Now(), cost) {
		return
	}
	if s.ctx.Err() == nil {
		s.engine.cfg.Refused(refusal.EventsPerSecond, s.Address)
	}
	_ = s.events.WaitN(s.ctx, cost) // fails only when the session has ended
}

// receive handles one packet. The caller holds s.reading.
func (s *Session) receive(part wire.Part) (err error) {
	defer func() {
		if v := recover(); v != nil {
			s.engine.cfg.Logger.Error("panic while reading from a client", zap.Any("panic", v), zap.Stack("stack"))
			s.blame(ParseError)
			err = wire.ErrMalformed
		}
	}()
	data := part.Data
	switch {
	case s.ctx.Err() != nil:
		return nil
	case part.Binary && s.Version() == 4:
		return s.handler.Message(data, true)
	case part.Binary && bytes.HasPrefix(data, []byte(wire.BinaryMark)):
		return s.handler.Message(data[len(wire.BinaryMark):], true)
	case part.Binary || len(data) == 0:
		return wire.ErrMalformed
	}
	switch kind := string(data[:1]); {
	case kind == typeMessage:
		return s.handler.Message(data[1:], false)
	case kind == typePing && s.Version() == 3:
		s.beat()
		s.notice(Pinged)
	case kind == typePing:
		if lenient, ok := s.handler.(Lenient); !ok || !lenient.TakesPing() {
			return refusal.WrongPing.Wrap(wire.ErrMalformed)
		}
		s.Send(typePong, nil, nil)
	case kind == typePong:
		s.pong()
	case kind == typeClose:
		s.blame(TransportClose)
		s.seal(typeNoop)
		s.end()
	case kind != typeNoop && kind != typeUpgrade && kind != typeOpen: // which Node ignores too
		if part, err = s.dialect.DecodeBase64(data); err != nil {
			return err
		}
		return s.receive(part)
	}
	return nil
}
