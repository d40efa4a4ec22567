package server

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

// An event is one from a client, on its way to the loop.
type event struct {
	data        []byte
	attachments [][]byte
	id          int
}

// receiveEvent runs on the reader.
func (s *Socket) receiveEvent(p wire.Packet, attachments [][]byte) {
	if s.intercept != nil && s.intercept(p.Data, attachments, p.ID) {
		return
	}
	name, args := wire.CutEvent(p.Data)
	handlers := s.listeners()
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
	if string(name) == disconnecting {
		return // only the server may say so
	}
	ack := Ack(noAck)
	if e.id != wire.NoID {
		ack = s.ack(e.id, string(name))
	}
	s.mu.Lock()
	handlers, onAny, middleware := s.handlers, s.onAny, s.middleware
	s.mu.Unlock()
	for _, handler := range onAny {
		srv.safely(func() { handler(string(name), rawArgs(args, e.attachments), ack) })
	}
	for _, check := range middleware {
		err := errPanicked
		srv.safely(func() { err = check(string(name), rawArgs(args, e.attachments), ack) })
		if err != nil {
			s.raise(string(name), err)
		}
		if err != nil || s.inbox.dismissed.Load() {
			return
		}
		handlers = s.listeners()
	}
	if !s.dispatch(handlers, name, args, e.attachments, ack) && len(onAny) == 0 {
		s.warnOfNoHandler(string(name), handlers)
	}
}

// dispatch calls those of the handlers that take the event on the loop, and reports whether there are any.
func (s *Socket) dispatch(handlers []handler, name []byte, args wire.List, attachments [][]byte, ack Ack) (found bool) {
	srv := s.conn.server
	for _, h := range handlers {
		if h.raw != nil || h.catches || h.event != string(name) {
			continue
		}
		found = true
		srv.safely(func() {
			in, err := params(h.fn.Type(), args, attachments, ack)
			if err != nil {
				srv.edge.Refusals.Add("Arguments")
				srv.edge.Log.Warn("dropped an event that does not fit its handler",
					zap.String("event", h.event), zap.String("error", refusal.Clip(err.Error())), zap.String("address", s.Address()))
				return
			}
			s.call(h, in)
		})
	}
	return found
}

// raise passes a refusal by middleware to the handlers of "error", or else to the log.
func (s *Socket) raise(event string, err error) {
	srv, handlers := s.conn.server, s.listeners()
	if !slices.ContainsFunc(handlers, func(h handler) bool { return h.catches }) {
		srv.edge.Log.Info("middleware refused an event",
			zap.String("event", refusal.Clip(event)), zap.String("error", refusal.Clip(err.Error())), zap.String("address", s.Address()))
	}
	for _, h := range handlers {
		if h.catches {
			srv.safely(func() { s.call(h, []reflect.Value{reflect.ValueOf(err)}) })
		}
	}
}

func (s *Socket) call(h handler, in []reflect.Value) {
	if h.once {
		s.removeHandler(h.id)
	}
	h.fn.Call(in)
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

// params returns what to call a handler of type t with.
func params(t reflect.Type, args wire.List, attachments [][]byte, ack Ack) ([]reflect.Value, error) {
	in, err := values.Params(make([]reflect.Value, 0, t.NumIn()), t, 0, t.NumIn(), args, attachments)
	for i, v := range in {
		if values.IsAck(v.Type()) {
			in[i] = reflect.ValueOf(ack).Convert(v.Type())
		}
	}
	return in, err
}
