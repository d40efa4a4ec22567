package server

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
	"github.com/tilewire/tilewire/server/internal/relay"
)

// An Audience selects sockets of one namespace to emit to. It is a value: its
// methods return a changed copy, and it selects anew each time it is used.
type Audience struct {
	namespace *Namespace
	rooms     []string
	except    []string
	narrowed  bool // To was called, so no rooms means nobody
	volatile  bool
	local     bool
}

// To narrows the audience to the sockets in any of the rooms, of this call or another.
func (a Audience) To(rooms ...string) Audience {
	a.rooms, a.narrowed = slices.Concat(a.rooms, rooms), true
	return a
}

// Except leaves out the sockets in any of the rooms.
func (a Audience) Except(rooms ...string) Audience {
	a.except = slices.Concat(a.except, rooms)
	return a
}

// Volatile leaves out the sockets that are behind: see [Socket.EmitVolatile].
func (a Audience) Volatile() Audience {
	a.volatile = true
	return a
}

// Local leaves out the sockets of other nodes.
func (a Audience) Local() Audience {
	a.local = true
	return a
}

// Sockets returns the audience on this node, in the order of connecting.
func (a Audience) Sockets() []*Socket {
	sockets := a.appendSockets(nil)
	slices.SortFunc(sockets, func(a, b *Socket) int { return cmp.Compare(a.arrival, b.arrival) })
	return sockets
}

// Emit encodes an event once, and sends it as [Socket.Emit] does.
func (a Audience) Emit(event any, args ...any) {
	srv := a.namespace.server
	if a.narrowed && len(a.rooms) == 0 {
		return
	}
	m := srv.encodeEvent(event, args)
	if m == nil {
		return
	}
	defer m.Release()
	a.send(m.JSON, m.Attachments)
	if srv.relay == nil || a.local {
		return
	}
	b := relay.Broadcast{Namespace: a.namespace.name, Rooms: a.rooms, Except: a.except, Volatile: a.volatile, JSON: bytes.Clone(m.JSON)}
	for _, data := range m.Attachments {
		b.Attachments = append(b.Attachments, append([]byte{}, data...))
	}
	srv.relay.Publish(b)
}

// relayed sends what another node has broadcast.
func (srv *Server) relayed(b relay.Broadcast) {
	if n := srv.namespace(b.Namespace); n != nil {
		n.selected(b).send(b.JSON, b.Attachments)
	}
}

// selected returns this node's part of the audience that another node has named.
func (n *Namespace) selected(b relay.Broadcast) Audience {
	return Audience{namespace: n, rooms: b.Rooms, except: b.Except, narrowed: len(b.Rooms) > 0, volatile: b.Volatile}
}

var socketLists = sync.Pool{New: func() any { return new([]*Socket) }}

func (a Audience) send(list []byte, attachments [][]byte) {
	head := a.namespace.head(wire.NoID, len(attachments))
	sockets := socketLists.Get().(*[]*Socket)
	*sockets = a.appendSockets((*sockets)[:0])
	a.namespace.server.checkFit(list, attachments, *sockets...)
	for _, s := range *sockets {
		if !a.volatile || !s.behind() {
			s.send(head, list, attachments)
		}
	}
	clear(*sockets)
	socketLists.Put(sockets)
}

func (a Audience) appendSockets(sockets []*Socket) []*Socket {
	n := a.namespace
	n.mu.RLock()
	defer n.mu.RUnlock()
	add := func(s *Socket, seen []string) {
		if s != nil && s.arrival > 0 && !s.inAny(a.except) && !s.inAny(seen) {
			sockets = append(sockets, s)
		}
	}
	if !a.narrowed {
		for _, s := range n.sockets {
			add(s, nil)
		}
	}
	for i, room := range a.rooms {
		add(n.sockets[room], a.rooms[:i])
		for s := range n.rooms[room] {
			add(s, a.rooms[:i])
		}
	}
	return sockets
}

// inAny needs the namespace's lock.
func (s *Socket) inAny(rooms []string) bool {
	return slices.ContainsFunc(rooms, func(room string) bool { return room == s.id || slices.Contains(s.rooms, room) })
}

// Join puts the socket in rooms, until it leaves them or disconnects.
func (s *Socket) Join(rooms ...string) {
	n := s.namespace
	n.mu.Lock()
	defer n.mu.Unlock()
	for i, room := range rooms {
		if s.ctx.Err() != nil || s.inAny(rooms[i:i+1]) {
			continue
		}
		if n.rooms[room] == nil {
			n.rooms[room] = map[*Socket]struct{}{}
		}
		n.rooms[room][s] = struct{}{}
		s.rooms = append(s.rooms, room)
	}
}

// Leave takes the socket out of a room.
func (s *Socket) Leave(room string) {
	n := s.namespace
	n.mu.Lock()
	defer n.mu.Unlock()
	n.leave(s, room)
	s.rooms = slices.DeleteFunc(s.rooms, func(other string) bool { return other == room })
}

// Rooms returns those that the socket has joined. After a disconnect, it
// returns those that it was in.
func (s *Socket) Rooms() []string {
	s.namespace.mu.RLock()
	defer s.namespace.mu.RUnlock()
	return slices.Clone(s.rooms)
}

// Broadcast selects every other socket of the namespace.
func (s *Socket) Broadcast() Audience { return s.namespace.All().Except(s.id) }

// To selects the other sockets in any of the rooms.
func (s *Socket) To(rooms ...string) Audience { return s.Broadcast().To(rooms...) }

// head returns what precedes an event's list.
func (n *Namespace) head(id, attachments int) string {
	if id == wire.NoID && attachments == 0 {
		return n.eventHead
	}
	return wire.Head(wire.Event, n.name, id, attachments)
}

// encodeEvent logs and returns nil if the event cannot be sent.
func (srv *Server) encodeEvent(event any, args []any) *values.Message {
	m, err := values.Encode([]any{event}, args)
	if err == nil && !wire.IsEvent(m.JSON) {
		err = errEventName
	}
	if err != nil {
		srv.edge.Log.Error("an event was not sent", zap.Any("event", event), zap.Error(err))
		return nil
	}
	if m.Loss != nil {
		srv.warnOfEvent(m.JSON, m.Loss)
	}
	return m
}
