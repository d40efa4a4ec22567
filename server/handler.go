package server

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"github.com/tilewire/tilewire/internal/values"
)

// A handler listens to one event, either on the loop or raw on the reader.
type handler struct {
	event   string
	fn      reflect.Value
	raw     func(arg []byte, reply func(args []byte))
	id      uint32
	once    bool
	catches bool // it takes the errors of middleware, and no client's event
}

// On adds a handler for an event; "3" matches both 3 and "3". The handler is a
// function with a parameter for each argument, of any type that JSON can fill:
//
//	s.On("move", func(to Point, running bool) { … })
//	s.On("buy", func(item string, ack server.Ack) { ack(true) })
//	s.On("log", func(values ...any) { … })
//
// An [Ack] may be any of the parameters. Missing arguments are zero
// values, and surplus ones are dropped. If an argument does not fit, the event
// is logged and dropped, and the client stays. On panics if handler is not a
// function, or returns anything. A parameter that no argument can fill is logged.
//
// The event "disconnecting" comes from the server, with a [Reason], just before
// [Socket.OnDisconnect]. A socket that listens to it stays in its rooms until then.
func (s *Socket) On(event string, handler any) { s.listen(s.typed(event, handler)) }

// AddListener is [Socket.On], and returns a function that removes this one handler.
func (s *Socket) AddListener(event string, handler any) (remove func()) {
	id := s.listen(s.typed(event, handler))
	return func() { s.removeHandler(id) }
}

// Once is [Socket.AddListener] for a handler that is removed just before its first call.
func (s *Socket) Once(event string, handler any) (remove func()) {
	h := s.typed(event, handler)
	h.once = true
	id := s.listen(h)
	return func() { s.removeHandler(id) }
}

func (s *Socket) typed(event string, fn any) handler {
	if event == "disconnect" {
		panic(`server: use OnDisconnect in place of On("disconnect")`)
	}
	h := handler{event: event, fn: handlerFunc(event, fn)}
	t := h.fn.Type()
	if h.catches = event == "error" && t.NumIn() == 1 && t.In(0) == errorType; !h.catches {
		if err := values.CheckParams(t, 0); err != nil {
			s.conn.server.edge.WarnOnce(cannotWork, event, err)
		}
	}
	return h
}

func handlerFunc(event string, handler any) reflect.Value {
	fn := reflect.ValueOf(handler)
	if fn.Kind() != reflect.Func || fn.Type().NumOut() > 0 {
		panic(fmt.Sprintf("server: the handler of %q is a %T, not a function without results", event, handler))
	}
	return fn
}

// OnRaw adds a handler that runs on the socket's reader and not on the loop,
// in order, and with no allocation. The event then goes to no other kind of
// handler. Arg is the first argument's valid JSON, or nil, and is good only
// during the call. Reply is nil unless the client wants an acknowledgement; it
// takes a JSON list of arguments, once, and may be kept for later.
func (s *Socket) OnRaw(event string, handler func(arg []byte, reply func(args []byte))) {
	s.listen(s.raw(event, handler))
}

func (s *Socket) raw(event string, fn func([]byte, func([]byte))) handler {
	if event == "disconnect" || event == disconnecting {
		s.conn.server.edge.WarnOnce(cannotWork, event, errRawDisconnect)
	}
	return handler{event: event, raw: fn}
}

func (s *Socket) listen(h handler) (id uint32) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lastHandler++
	h.id = s.lastHandler
	s.handlers = append(s.handlers, h)
	return h.id
}

// OnAny adds a handler for every event, which runs before those of [Socket.On].
// An attachment appears in args as a base64 string.
func (s *Socket) OnAny(handler func(event string, args []json.RawMessage, ack Ack)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onAny = append(s.onAny, handler)
}

// Use adds middleware for the socket's events. It runs on the loop, after the handlers of
// [Socket.OnAny] and before those of [Socket.On]; it sees no event that [Socket.OnRaw] takes.
// An error or a panic drops the event, and the client is told nothing unless check calls ack.
// The error goes to the handlers of "error" that are a func(error), or else to the log.
func (s *Socket) Use(check func(event string, args []json.RawMessage, ack Ack) error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.middleware = append(s.middleware, check)
}

// Off removes every handler of an event.
func (s *Socket) Off(event string) {
	s.removeHandlers(func(h handler) bool { return h.event == event })
}

func (s *Socket) removeHandler(id uint32) {
	s.removeHandlers(func(h handler) bool { return h.id == id })
}

func (s *Socket) removeHandlers(which func(handler) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers = slices.DeleteFunc(slices.Clone(s.handlers), which) // a copy, because the old list may be in use
}

func (s *Socket) listeners() []handler {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.handlers
}
