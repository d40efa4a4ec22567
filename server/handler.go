package server

import (
	"bytes"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/edge"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

// A handler listens to one event, either on the loop or raw on the reader.
type handler struct {
	event string
	fn    reflect.Value
	raw   func(arg []byte, reply func(args []byte))
}

// An event is one from a client, on its way to the loop.
type event struct {
	data        []byte
	attachments [][]byte
	id          int
}

// On adds a handler for an event; "3" matches both 3 and "3". The handler is a
// function with a parameter for each argument, of any type that JSON can fill:
//
//	s.On("move", func(to Point, running bool) { … })
//	s.On("buy", func(item string, ack server.Ack) { ack(true) })
//	s.On("log", func(values ...any) { … })
//
// An [Ack] may be the first or the last parameter. Missing arguments are zero
// values, and surplus ones are dropped. If an argument does not fit, the event
// is logged and dropped, and the client stays. On panics if handler is not a
// function, or returns anything.
func (s *Socket) On(event string, handler any) {
	if event == "disconnect" {
		panic(`server: use OnDisconnect in place of On("disconnect")`)
	}
	fn := reflect.ValueOf(handler)
	if fn.Kind() != reflect.Func || fn.Type().NumOut() > 0 {
		panic(fmt.Sprintf("server: the handler of %q is a %T, not a function without results", event, handler))
	}
	s.listen(event, fn, nil)
}

// OnRaw adds a handler that runs on the socket's reader and not on the loop,
// in order, and with no allocation. The event then goes to no other kind of
// handler. Arg is the first argument's valid JSON, or nil, and is good only
// during the call. Reply is nil unless the client wants an acknowledgement; it
// takes a JSON list of arguments, once, and may be kept for later.
func (s *Socket) OnRaw(event string, handler func(arg []byte, reply func(args []byte))) {
	s.listen(event, reflect.Value{}, handler)
}

func (s *Socket) listen(event string, fn reflect.Value, raw func([]byte, func([]byte))) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers = append(s.handlers, handler{event, fn, raw})
}

// OnAny adds a handler for every event, which runs before those of [Socket.On].
// An attachment appears in args as a base64 string.
func (s *Socket) OnAny(handler func(event string, args []json.RawMessage, ack Ack)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onAny = append(s.onAny, handler)
}

// Off removes every handler of an event.
func (s *Socket) Off(event string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	// A copy, because the old list may be in use.
	s.handlers = slices.DeleteFunc(slices.Clone(s.handlers), func(h handler) bool { return h.event == event })
}

func (s *Socket) listeners() ([]handler, []func(string, []json.RawMessage, Ack)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.handlers, s.onAny
}

// receiveEvent runs on the reader.
func (s *Socket) receiveEvent(p wire.Packet, attachments [][]byte) {
	if s.intercept != nil && s.intercept(p.Data, attachments, p.ID) {
		return
	}
	name, args := wire.CutEvent(p.Data)
	handlers, _ := s.listeners()
	taken := false
	var arg []byte
	var reply func([]byte)
	for i := range handlers {
		h := &handlers[i]
		if h.raw == nil || h.event != string(name) {
			continue
		}
		if !taken {
			taken, arg, reply = true, args.Next(), s.rawReply(p.ID)
			if len(attachments) > 0 {
				arg = values.Inline(arg, attachments)
			}
		}
		s.conn.server.safely(func() { h.raw(arg, reply) })
	}
	if !taken {
		s.deliver(task{event: event{bytes.Clone(p.Data), attachments, p.ID}, size: sizeOf(p, attachments)})
	}
}

func sizeOf(p wire.Packet, attachments [][]byte) int {
	size := len(p.Data)
	for _, data := range attachments {
		size += len(data)
	}
	return size
}

// handle runs on the loop.
func (s *Socket) handle(e event) {
	srv := s.conn.server
	name, args := wire.CutEvent(e.data)
	ack := s.ack(e.id)
	handlers, onAny := s.listeners()
	for _, handler := range onAny {
		srv.safely(func() { handler(string(name), rawArgs(args, e.attachments), ack) })
	}
	for _, h := range handlers {
		if h.raw != nil || h.event != string(name) {
			continue
		}
		srv.safely(func() {
			if err := call(h.fn, args, e.attachments, ack); err != nil {
				srv.edge.Refusals.Add("Arguments")
				srv.edge.Log.Warn("dropped an event that does not fit its handler",
					zap.String("event", h.event), zap.String("error", edge.Clip(err.Error())), zap.String("address", s.Address()))
			}
		})
	}
}

func rawArgs(args wire.List, attachments [][]byte) (list []json.RawMessage) {
	for arg := args.Next(); arg != nil; arg = args.Next() {
		if len(attachments) > 0 {
			arg = values.Inline(arg, attachments)
		}
		list = append(list, arg)
	}
	return list
}

var ackType = reflect.TypeFor[Ack]()

func call(fn reflect.Value, args wire.List, attachments [][]byte, ack Ack) error {
	t := fn.Type()
	in, from, to := make([]reflect.Value, 0, 4), 0, t.NumIn()
	if to > 0 && t.In(0) == ackType {
		in, from = append(in, reflect.ValueOf(ack)), 1
	} else if to > 0 && t.In(to-1) == ackType {
		to--
	}
	in, err := values.Params(in, t, from, to, args, attachments)
	if err != nil {
		return err
	}
	if to < t.NumIn() {
		in = append(in, reflect.ValueOf(ack))
	}
	fn.Call(in)
	return nil
}
