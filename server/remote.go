package server

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
	"github.com/tilewire/tilewire/server/internal/relay"
)

var errNoServerHandler = errors.New("the namespace has no handler of that name: add one with OnServerSideEmit")

// remoteHandlers are the game's part in what Node programs ask through Redis. The namespace's lock guards them.
type remoteHandlers struct {
	events map[string][]reflect.Value
	data   func(*Socket) any
}

// OnServerSideEmit adds a handler for an event that a Node program sends with serverSideEmit, through
// [Options.Redis]. It is a function as for [Socket.On], and runs on the server's loop. Node gets
// the first argument of its [Ack]. If no handler takes the event, that is logged and Node gets undefined.
func (n *Namespace) OnServerSideEmit(event string, handler any) {
	fn := handlerFunc(event, handler)
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.remote.events == nil {
		n.remote.events = map[string][]reflect.Value{}
	}
	n.remote.events[event] = append(n.remote.events[event], fn)
}

// serveRequest does what a Node program asks. It runs on the reader of Redis, so
// a broadcast that follows a socketsJoin or a disconnectSockets finds that done.
func (n *Namespace) serveRequest(q relay.Request) {
	defer n.server.rescue()
	switch q.Kind {
	case relay.ListRooms:
		q.ReplyRooms(n.roomNames())
	case relay.ServerEvent:
		n.server.Post(func() { n.handleServerEvent(q) })
	case relay.ListSockets:
		var ids []string
		for _, s := range n.selected(q.Broadcast).Sockets() {
			ids = append(ids, s.id)
		}
		q.ReplyIDs(ids)
	case relay.Join:
		for _, s := range n.selected(q.Broadcast).Sockets() {
			s.Join(q.Names...)
		}
	case relay.Leave:
		for _, s := range n.selected(q.Broadcast).Sockets() {
			for _, room := range q.Names {
				s.Leave(room)
			}
		}
	case relay.Disconnect:
		for _, s := range n.selected(q.Broadcast).Sockets() {
			if s.Disconnect(); q.Close {
				s.conn.disconnectAll()
			}
		}
	case relay.Fetch:
		n.fetch(q)
	case relay.Ask:
		n.ask(q)
	}
}

// roomNames includes each socket's id, as Node does.
func (n *Namespace) roomNames() []string {
	n.mu.RLock()
	defer n.mu.RUnlock()
	return slices.AppendSeq(slices.Collect(maps.Keys(n.rooms)), maps.Keys(n.sockets))
}

// disconnectAll tells the client to stay away from each of its namespaces, and closes the connection.
func (c *conn) disconnectAll() {
	c.mu.Lock()
	sockets := slices.Clone(c.sockets)
	c.mu.Unlock()
	for _, s := range sockets {
		s.Disconnect()
	}
	c.session.Close(string(ForcedClose))
}

// A rawCallback takes a client's answer undecoded, on the reader, and may not keep args.
type rawCallback func(err error, args wire.List, attachments [][]byte)

// ask sends an event that wants an answer to each socket. Node keeps the time, and misses those that do not come.
func (n *Namespace) ask(q relay.Request) {
	answered := reflect.ValueOf(rawCallback(func(err error, args wire.List, attachments [][]byte) {
		if err == nil {
			q.ReplyAnswer(args.Next(), attachments)
		}
	}))
	sockets, asked := n.selected(q.Broadcast).Sockets(), 0
	n.server.checkFit(q.JSON, q.Attachments, sockets...)
	for _, s := range sockets {
		if id, ok := s.expect(answered, q.Timeout); ok {
			if asked++; !q.Volatile || !s.behind() {
				s.send(n.head(id, len(q.Attachments)), q.JSON, q.Attachments)
			}
		}
	}
	q.ReplyCount(asked)
}

// handleServerEvent runs on the loop. Node waits for every server, so it must be answered even if no handler can.
func (n *Namespace) handleServerEvent(q relay.Request) {
	srv := n.server
	name, args := wire.CutEvent(q.JSON)
	event := zap.String("event", refusal.Clip(string(name)))
	var once sync.Once
	ack := func(args ...any) {
		m, err := values.Encode(nil, args)
		if err != nil {
			srv.edge.Log.Error("an acknowledgement was not sent", event, zap.Error(err))
			return
		}
		defer m.Release()
		list := wire.List(m.JSON)
		once.Do(func() { q.ReplyValue(list.Next(), m.Attachments) })
	}
	n.mu.RLock()
	handlers := n.remote.events[string(name)]
	n.mu.RUnlock()
	if len(handlers) == 0 {
		srv.edge.WarnOnce("dropped an event of serverSideEmit", string(name), errNoServerHandler)
	}
	taken := false
	for _, fn := range handlers {
		srv.safely(func() {
			in, err := params(fn.Type(), args, q.Attachments, ack)
			if err != nil {
				srv.edge.Log.Warn("dropped an event of serverSideEmit that does not fit its handler", event, zap.String("error", refusal.Clip(err.Error())))
				return
			}
			fn.Call(in)
			taken = true
		})
	}
	if !taken {
		ack()
	}
}
