package gateway

import (
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/server"
)

// reconnect ends a connection so that its client comes back. The wire has one word for that, whatever the cause.
const reconnect link.Dismissal = "draining"

// nameTaken ends the connection of a new character that has lost a race for its name.
const nameTaken link.Dismissal = "name is taken"

// causes has the dismissals that are logged here. An operator's kick, a drain and a broken room are logged where they start.
var causes = map[link.Dismissal]*refusal.Cause{
	link.Replaced: refusal.Replaced, link.Banned: refusal.Banned, link.Deleted: refusal.Deleted, nameTaken: refusal.NameTaken,
}

// session is one connection's stay in the game, over any number of links.
// What each frame needs comes first, so that it takes few cache lines.
type session struct {
	inputs link.Queue
	conn   Conn

	mu     sync.Mutex // guards what follows, down to seekingSince
	link   *link.Link // nil while it looks for its room
	ending link.Ending
	view

	visitor
	joined       bool
	playing      atomic.Bool  // it has had a whole view; inputs before that are dropped
	acted        atomic.Bool  // it has sent an input since
	timer        *time.Timer  // before the join, it ends the wait for that; afterwards, it watches a slow reader
	seat         storage.Seat // what is known of it: nothing, its room, or that and the room's owner
	character    int64        // from its first seat on
	linkedAt     time.Time
	attempts     int       // to reach a room since the last whole view
	seekingSince time.Time // of the first of those

	gateway  *Gateway
	protocol *Protocol
}

func (s *session) listen() {
	p := s.protocol
	s.conn.OnRaw(p.Describe.Event, func(_ []byte, ack func([]byte)) { s.reply(&p.Describe, ack) })
	s.conn.OnRaw(p.Join.Event, func(_ []byte, ack func([]byte)) {
		s.reply(&p.Join, ack)
		s.join()
	})
	s.conn.OnRaw(p.InputEvent, func(arg []byte, _ func([]byte)) {
		if s.playing.Load() {
			s.acted.Store(true)
			p.ReadInputs(arg, &s.inputs)
		}
	})
	s.limitJoining(s.gateway.config.JoinTimeout)
	s.conn.OnDisconnect(func(reason server.Reason) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if reason == server.ClientLeft {
			s.end(link.Left)
		} else {
			s.end(s.dropping())
		}
	})
}

func (s *session) reply(r *Reply, ack func([]byte)) {
	// Both replies are large, so a client that asks without end gets only what it can read.
	if bytes, _ := s.conn.Backlog(); bytes > len(s.protocol.Describe.Emit)+len(s.protocol.Join.Emit) {
		return
	}
	s.gateway.config.Monitor.Sent(r.Kind, len(r.Emit))
	if ack != nil {
		ack(r.Ack)
	} else {
		s.conn.EmitRaw(r.Emit)
	}
}

// limitJoining closes the connection unless it asks to join in time.
func (s *session) limitJoining(limit time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if limit > 0 {
		s.timer = time.AfterFunc(limit, func() {
			s.gateway.config.Monitor.Count(inspect.JoinTimedOut)
			refusal.NeverJoined.Log(s.gateway.sampled, s.conn.Address())
			s.conn.Close()
		})
	}
}

func (s *session) join() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.joined || s.ending != link.Open {
		return
	}
	if !s.gateway.countGuest(s.conn, &s.visitor) {
		s.sendAway(reconnect) // the connect error will say why
		return
	}
	s.joined = true
	s.stopTimer()
	s.gateway.register(s) // first, so that a node that stops serving meanwhile sheds it
	s.relink()
}

func (s *session) close(why link.Dismissal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sendAway(why)
}

// sendAway tells the client why, and ends the connection. The caller holds the lock.
func (s *session) sendAway(why link.Dismissal) {
	if s.ending != link.Open {
		return
	}
	if cause := causes[why]; cause != nil {
		cause.Log(s.gateway.sampled, s.conn.Address(), zap.Int64("character", s.character))
	}
	s.conn.EmitRaw(s.protocol.Farewell(s.tick, string(why)))
	s.end(link.Dropped)
	if why == reconnect {
		s.conn.Close()
	} else {
		s.conn.Disconnect()
	}
}

// end notes that the connection is over. The caller holds the lock.
func (s *session) end(how link.Ending) {
	if s.ending != link.Open {
		return
	}
	s.ending = how
	s.stopTimer()
	s.gateway.unregister(s)
	if s.link != nil {
		s.link.End(how)
	}
}

func (s *session) stopTimer() {
	if s.timer != nil {
		s.timer.Stop()
		s.timer = nil
	}
}
