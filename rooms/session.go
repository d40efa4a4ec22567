package rooms

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// A client may take this many times MaxLag over a map init and what queued behind it.
const mapInitAllowance = 10

// client is what a session needs of a server.Socket.
type client interface {
	EmitRaw(list []byte)
	Backlog() (bytes int, age time.Duration)
	Disconnect()
	Close()
}

// session is one connection's side of the game: it finds its character's room,
// wherever that runs, passes frames on, and keeps a slow client from holding anyone up.
type session struct {
	hub    *Hub
	client client
	inputs inputQueue
	shown  atomic.Bool // it has had a map init

	mu       sync.Mutex
	arrival  host.Arrival
	token    string // a new guest's, until the client has it
	started  bool
	ended    ending
	link     *link
	attempts int // to find a room since the last map init
	room     host.Room
	tick     int
	behind   bool        // it is sent nothing until it has drained
	watch    *time.Timer // looks for that; before the join, it limits its time
	initAt   time.Time   // when its last map init was sent, until it has drained
}

// limitJoining closes the connection unless it asks for the handshake resources in time.
func (s *session) limitJoining(limit time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended == 0 {
		s.watch = time.AfterFunc(limit, func() {
			s.hub.config.Monitor.JoinTimedOut()
			s.client.Close()
		})
	}
}

func (s *session) stopWatch() {
	if s.watch != nil {
		s.watch.Stop()
		s.watch = nil
	}
}

// start begins the join, unless it has begun.
func (s *session) start() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.started || s.ended != 0 {
		return
	}
	s.started = true
	s.stopWatch()
	if s.hub.register(s) {
		s.hub.spawn(s.seek)
	} else {
		s.closeLocked(draining)
	}
}

// seek finds the character's seat and links to its room.
func (s *session) seek() {
	h := s.hub
	s.mu.Lock()
	arrival, attempt := s.arrival, s.attempts
	s.attempts++
	s.mu.Unlock()

	var seat host.Seat
	backOff(h.ctx, attempt)
	err := retry(h.ctx, func() (err error) {
		if !s.isOver() {
			seat, err = h.config.Store.Seat(h.ctx, arrival)
		}
		return err
	})

	s.mu.Lock()
	s.arrival.Login = seat.Login
	l := &link{seat: seat, token: s.token, inputs: &s.inputs, session: s}
	switch {
	case h.ctx.Err() != nil || seat.Node == "" && err == nil:
		l = nil
	case err != nil:
		l = nil
		s.closeLocked(replaced)
	default:
		// Even if the connection has ended meanwhile, its seat must be taken up to be freed.
		if seat.Node != h.config.Store.Node() {
			l.peer, l.id = h.peer(seat.Node), h.lastLink.Add(1)
		}
		l.ended.Store(s.ended)
		s.link = l
	}
	s.mu.Unlock()

	if l != nil && l.peer != nil {
		l.peer.sendJoin(l)
	} else if l != nil {
		h.admit(l)
	}
}

func (s *session) isOver() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ended != 0
}

// read queues the inputs of one event.
func (s *session) read(arg []byte) {
	if s.shown.Load() {
		s.hub.config.Dictionary.ReadInputs(arg, func(in packets.Input) { s.inputs.push(queuedInput{Input: in}) })
	}
}

// deliver writes a frame from the room, unless the client is too far behind to want it.
func (s *session) deliver(l *link, kind frameKind, tick int, frame []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != l || s.ended != 0 {
		return
	}
	s.tick = tick
	switch {
	case kind == frameMapInit && !l.shown.Load():
		if s.room != l.seat.Room {
			s.inputs.refuseAll(world.Unavailable) // they were meant for the room that it came from
		}
		s.room, s.attempts, s.behind = l.seat.Room, 0, false
		l.shown.Store(true)
		s.shown.Store(true)
	case kind == frameState && !s.behind:
		s.token = ""
	case s.behind && kind != frameMapInit:
		return
	case s.lagging():
		s.fallBehind()
		return
	}
	if kind == frameMapInit {
		s.behind, s.initAt = false, time.Now()
	}
	s.client.EmitRaw(frame)
}

func (s *session) lagging() bool {
	bytes, age := s.client.Backlog()
	if bytes == 0 {
		s.initAt = time.Time{}
		return false
	}
	most := s.hub.config.MaxLag
	return age > most && time.Since(s.initAt) > mapInitAllowance*most
}

func (s *session) fallBehind() {
	s.behind = true
	s.hub.config.Monitor.FellBehind()
	s.stopWatch()
	s.watch = time.AfterFunc(s.hub.period, s.awaitDrain)
}

// awaitDrain asks for a map init once the client has read all that it was sent.
func (s *session) awaitDrain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.behind || s.ended != 0 {
		return
	}
	again := s.hub.period
	if bytes, _ := s.client.Backlog(); bytes == 0 {
		s.inputs.push(queuedInput{Input: packets.Input{Action: actionResync}})
		again = 2 * mapInitEvery // in case its queue was full
	}
	s.watch.Reset(again)
}

// dismissed is told that a link's room has let go of it.
func (s *session) dismissed(l *link, why dismissal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != l || s.ended != 0 {
		return
	}
	s.link = nil
	switch {
	case why != moved:
		s.closeLocked(why)
	case s.hub.draining.Load():
		s.closeLocked(draining)
	default:
		s.hub.spawn(s.seek)
	}
}

func (s *session) close(why dismissal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closeLocked(why)
}

// closeLocked tells the client why, and ends the connection so that it comes back only after draining.
func (s *session) closeLocked(why dismissal) {
	if s.ended != 0 {
		return
	}
	s.client.EmitRaw(s.hub.config.Dictionary.AppendGame(nil, s.tick, &packets.Game{}, &packets.Private{Closed: string(why)}))
	s.endLocked(dropped)
	if why == draining {
		s.client.Close()
	} else {
		s.client.Disconnect()
	}
}

// end is told that the connection is over.
func (s *session) end(how ending) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endLocked(how)
}

func (s *session) endLocked(how ending) {
	if s.ended == 0 {
		s.ended = how
		s.stopWatch()
		s.hub.unregister(s)
		if s.link != nil {
			s.link.end(how)
		}
	}
}
