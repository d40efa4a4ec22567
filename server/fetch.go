package server

import (
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/tilewire/tilewire/server/internal/relay"
)

var errNoData = errors.New("each socket's data is {}: to share some, call OnFetchSockets")

// OnFetchSockets sets what a Node program's fetchSockets gets as each socket's data, through [Options.Redis].
// The function runs on the socket's loop. Without it the data is {}: [Socket.Data] never leaves the process unasked.
func (n *Namespace) OnFetchSockets(data func(*Socket) any) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.remote.data = data
}

// fetch replies once each socket's loop has given its data.
func (n *Namespace) fetch(q relay.Request) {
	sockets := n.selected(q.Broadcast).Sockets()
	details := make([]relay.Socket, len(sockets))
	for i, s := range sockets {
		details[i] = relay.Socket{ID: s.id, Handshake: s.handshake(), Rooms: append([]string{s.id}, s.Rooms()...), Data: json.RawMessage("{}")}
	}
	n.mu.RLock()
	data := n.remote.data
	n.mu.RUnlock()
	if data == nil && len(sockets) > 0 {
		n.server.edge.WarnOnce("a request from Node got less than it may expect", "fetchSockets", errNoData)
	}
	if data == nil || len(sockets) == 0 {
		q.ReplySockets(details)
		return
	}
	var done atomic.Int64
	for i, s := range sockets {
		s.onLoop(func() {
			n.server.safely(func() {
				if value := data(s); value != nil {
					if text := n.server.encodeData("fetchSockets", value); text != nil {
						details[i].Data = text
					}
				}
			})
			if done.Add(1) == int64(len(sockets)) {
				go q.ReplySockets(details) // no loop should spend time on encoding them
			}
		})
	}
}

// onLoop runs fn on the socket's loop, but not behind its events, which may be waiting for long.
func (s *Socket) onLoop(fn func()) {
	loop := s.loop.Load()
	loop.Post(func() {
		if s.loop.Load() == loop {
			fn()
		} else {
			s.onLoop(fn)
		}
	})
}

// handshake describes the connection's first request as Node does.
func (s *Socket) handshake() relay.Handshake {
	session := s.session
	h := relay.Handshake{
		Headers:     map[string]string{"host": session.Host},
		Time:        session.Began.Format("Mon Jan 02 2006 15:04:05 GMT-0700"),
		Address:     s.Address(),
		CrossDomain: s.Header().Get("Origin") != "",
		Secure:      session.Secure,
		Issued:      session.Began.UnixMilli(),
		URL:         s.conn.server.options.Path + "/?" + session.RawQuery,
		Query:       map[string]any{},
		Auth:        s.Auth(),
	}
	for name, lines := range s.Header() {
		separator := ", "
		if name == "Cookie" {
			separator = "; "
		}
		h.Headers[strings.ToLower(name)] = strings.Join(lines, separator)
	}
	for key, list := range s.Query() {
		if h.Query[key] = list; len(list) == 1 {
			h.Query[key] = list[0]
		}
	}
	return h
}
