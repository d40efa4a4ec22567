package server

import (
	"context"
	"errors"
	"sync"

	"github.com/tilewire/tilewire/internal/wire"
)

// A Namespace is a set of sockets with its own middleware, handlers and rooms.
type Namespace struct {
	server    *Server
	name      string
	eventHead string // of an event with no attachment or acknowledgement
	listing   listing

	mu             sync.RWMutex
	authenticators []func(context.Context, *Socket) error
	middleware     []func(*Socket) error
	handlers       []func(*Socket)
	sockets        map[string]*Socket // the connected ones, by id
	rooms          map[string]map[*Socket]struct{}
	arrivals       uint64
	onDelete       []func()
	deleted        bool
	remote         remoteHandlers
}

var errPanicked = errors.New("internal error")

func newNamespace(srv *Server, name string) *Namespace {
	n := &Namespace{
		server:    srv,
		name:      name,
		eventHead: wire.Head(wire.Event, name, wire.NoID, 0),
		sockets:   map[string]*Socket{},
		rooms:     map[string]map[*Socket]struct{}{},
	}
	if srv.relay != nil {
		srv.relay.Serve(name, n.serveRequest)
	}
	return n
}

// Name returns the namespace's name, with its slash.
func (n *Namespace) Name() string { return n.name }

// Authenticate adds middleware that runs off the loop, and so may block. An
// error refuses the socket, and its text is the client's connect error; see also
// [ConnectError]. The context ends when the socket does: refused, hung up, or disconnected later.
func (n *Namespace) Authenticate(check func(ctx context.Context, s *Socket) error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.authenticators = append(n.authenticators, check)
}

// Use adds middleware that runs on the loop, after all of [Namespace.Authenticate].
// An error refuses the socket in the same way.
func (n *Namespace) Use(check func(*Socket) error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.middleware = append(n.middleware, check)
}

// OnConnection adds a handler for new sockets. It runs on the loop, and a
// socket's events wait until every such handler has returned.
func (n *Namespace) OnConnection(handler func(*Socket)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.handlers = append(n.handlers, handler)
}

// Socket returns this node's connected socket with that id, or nil.
func (n *Namespace) Socket(id string) *Socket {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return n.sockets[id]
}

// Emit sends an event to every socket of the namespace.
func (n *Namespace) Emit(event any, args ...any) { n.All().Emit(event, args...) }

// All selects every socket of the namespace.
func (n *Namespace) All() Audience { return Audience{namespace: n} }

// To selects the sockets in any of the rooms. A socket's id is also a room.
func (n *Namespace) To(rooms ...string) Audience { return n.All().To(rooms...) }

// admit takes a socket through the middleware, on a goroutine of its own.
func (n *Namespace) admit(s *Socket, decide func(admitted bool)) {
	n.mu.RLock()
	authenticators, middleware := n.authenticators, n.middleware
	n.mu.RUnlock()
	finish := func(err error) {
		if err != nil && s.ctx.Err() == nil {
			s.end(Kicked) // first, so that the client may ask again at once
			s.conn.refuse(n.name, err, s.secrets)
		}
		decide(err == nil && s.ctx.Err() == nil)
	}
	err := vet(s, authenticators, func(check func(context.Context, *Socket) error) error { return check(s.ctx, s) })
	if err != nil || len(middleware) == 0 {
		finish(err)
		return
	}
	s.post(func() { finish(vet(s, middleware, func(check func(*Socket) error) error { return check(s) })) })
}

// vet runs checks until one refuses or panics, or the socket ends.
func vet[Check any](s *Socket, checks []Check, run func(Check) error) (err error) {
	defer func() {
		if v := recover(); v != nil {
			s.conn.server.logPanic(v)
			err = errPanicked
		}
	}()
	for i := 0; i < len(checks) && err == nil && s.ctx.Err() == nil; i++ {
		err = run(checks[i])
	}
	return err
}

// greets reports whether the namespace has a connection handler.
func (n *Namespace) greets() bool {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return len(n.handlers) > 0
}

// connect runs on the loop, once the client knows that it is in.
func (n *Namespace) connect(s *Socket) {
	n.mu.Lock()
	if s.ctx.Err() != nil || n.deleted {
		n.mu.Unlock()
		s.Disconnect()
		return
	}
	n.arrivals++
	n.sockets[s.id], s.arrival = s, n.arrivals
	handlers := n.handlers
	n.mu.Unlock()
	for _, handler := range handlers {
		n.server.safely(func() { handler(s) })
	}
	close(s.ready)
}

// connected reports whether the socket has got as far as the connection handlers.
func (n *Namespace) connected(s *Socket) bool {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return s.arrival > 0
}

// remove takes an ended socket out of the namespace. It leaves s.rooms for the disconnect handlers to read.
func (n *Namespace) remove(s *Socket) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, room := range s.rooms {
		n.leave(s, room)
	}
	if s.arrival > 0 && n.sockets[s.id] == s { // a 2.x client keeps its id when it returns
		delete(n.sockets, s.id)
	}
}

// leave needs the lock.
func (n *Namespace) leave(s *Socket, room string) {
	if delete(n.rooms[room], s); len(n.rooms[room]) == 0 {
		delete(n.rooms, room)
	}
}
