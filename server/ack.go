package server

import (
	"bytes"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

// An Ack answers a client's event. It may be called later and from any
// goroutine. It does nothing a second time, or if the client wants no answer.
type Ack func(args ...any)

// What the callback of [Socket.EmitWithAck] gets in place of an answer.
var (
	ErrTimeout      = errors.New("server: the client did not answer in time")
	ErrDisconnected = errors.New("server: the client disconnected before it answered")
)

// NoTimeout makes [Socket.EmitWithAck] wait for as long as the socket is connected.
// If over 1,000 such calls wait for one socket, the oldest gets [ErrTimeout].
const NoTimeout time.Duration = math.MaxInt64

const maxUntimed = 1000

var errNotSent = errors.New("server: the event could not be encoded")

func (s *Socket) ack(id int, event string) Ack {
	var used atomic.Bool
	return func(args ...any) {
		m, err := values.Encode(nil, args)
		if err != nil {
			s.conn.server.edge.Log.Error("an acknowledgement was not sent", zap.String("event", refusal.Clip(event)), zap.Error(err))
			return
		}
		if !used.Swap(true) {
			s.checkAck(event, m)
			s.send(wire.Head(wire.Ack, s.namespace.name, id, len(m.Attachments)), m.JSON, m.Attachments)
		}
		m.Release()
	}
}

func noAck(...any) {}

func (s *Socket) rawReply(id int) func(args []byte) {
	if id == wire.NoID {
		return nil
	}
	var used atomic.Bool
	return func(args []byte) {
		if !used.Swap(true) && !s.ended.Load() {
			s.session.Send(wire.Head(wire.Ack, s.namespace.name, id, 0), args, nil)
		}
	}
}

// A pendingAck is a callback that waits for a client's answer.
type pendingAck struct {
	callback reflect.Value
	timer    *time.Timer // nil with NoTimeout
}

// EmitWithAck sends an event and asks for an answer. The last of args is the
// callback: a function of an error and then the answer's arguments.
//
//	s.EmitWithAck(time.Second, "ready?", round, func(err error, ready bool) { … })
//
// It runs exactly once, on the socket's loop. The error is [ErrTimeout],
// [ErrDisconnected], or says why the event or its answer did not fit.
// The timeout may be [NoTimeout]. EmitWithAck panics if the last argument is no such function.
func (s *Socket) EmitWithAck(timeout time.Duration, event any, args ...any) {
	var callback reflect.Value
	if last := len(args) - 1; last >= 0 {
		callback, args = reflect.ValueOf(args[last]), args[:last]
	}
	if callback.Kind() != reflect.Func || callback.Type().NumIn() == 0 || callback.Type().In(0) != errorType {
		panic("server: the last argument of EmitWithAck must be a func(error, …)")
	}
	m := s.conn.server.encodeEvent(event, args)
	if m == nil {
		s.post(func() { fail(callback, errNotSent) })
		return
	}
	defer m.Release()
	if err := checkCallback(callback.Type()); err != nil {
		name, _ := wire.CutEvent(m.JSON)
		s.conn.server.edge.WarnOnce(cannotWork, string(name), err)
	}
	if id, ok := s.expect(callback, timeout); ok {
		s.conn.server.checkFit(m.JSON, m.Attachments, s)
		s.send(s.namespace.head(id, len(m.Attachments)), m.JSON, m.Attachments)
	} else {
		s.post(func() { fail(callback, ErrDisconnected) })
	}
}

func (s *Socket) expect(callback reflect.Value, timeout time.Duration) (id int, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gone {
		return 0, false
	}
	if s.acks == nil {
		s.acks = map[int]pendingAck{}
	}
	id = s.nextAck
	s.nextAck++
	pending := pendingAck{callback: callback}
	if timeout != NoTimeout {
		pending.timer = s.expire(id, timeout)
	} else if s.untimed = append(s.untimed, id); len(s.untimed) > maxUntimed {
		s.conn.server.edge.Refused(refusal.Acks, s.Address())
		s.expire(s.untimed[0], 0)
		s.untimed = s.untimed[1:]
	}
	s.acks[id] = pending
	return id, true
}

func (s *Socket) expire(id int, after time.Duration) *time.Timer {
	return time.AfterFunc(after, func() {
		if callback, ok := s.takeAck(id); ok {
			s.post(func() { fail(callback, ErrTimeout) })
		}
	})
}

func (s *Socket) takeAck(id int) (callback reflect.Value, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pending, ok := s.acks[id]
	delete(s.acks, id)
	if pending.timer != nil {
		pending.timer.Stop()
	} else if i, found := slices.BinarySearch(s.untimed, id); found {
		s.untimed = slices.Delete(s.untimed, i, i+1)
	}
	return pending.callback, ok
}

// receiveAck runs on the reader.
func (s *Socket) receiveAck(p wire.Packet, attachments [][]byte) {
	callback, ok := s.takeAck(p.ID)
	if !ok {
		return // late, or never asked for
	}
	if raw, ok := callback.Interface().(rawCallback); ok {
		raw(nil, p.Data, attachments)
		return
	}
	args := wire.List(bytes.Clone(p.Data))
	s.deliver(task{size: sizeOf(p, attachments), fn: func() {
		t := callback.Type()
		in, err := values.Params([]reflect.Value{reflect.Zero(errorType)}, t, 1, t.NumIn(), args, attachments)
		if err != nil {
			fail(callback, err)
		} else {
			callback.Call(in)
		}
	}})
}

// failAcks runs on the loop, when no more can be added.
func (s *Socket) failAcks() {
	s.mu.Lock()
	ids := slices.Sorted(maps.Keys(s.acks))
	s.mu.Unlock()
	for _, id := range ids {
		if callback, ok := s.takeAck(id); ok {
			s.conn.server.safely(func() { fail(callback, ErrDisconnected) })
		}
	}
}

var errorType = reflect.TypeFor[error]()

// fail calls back with err and zero values.
func fail(callback reflect.Value, err error) {
	t := callback.Type()
	in, _ := values.Params([]reflect.Value{reflect.ValueOf(err)}, t, 1, t.NumIn(), nil, nil) // nothing to decode
	callback.Call(in)
}
