package gateway

import (
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

const (
	// wholeViewAllowance is how many times MaxLag a client may take over a whole view, and what has queued behind it.
	wholeViewAllowance = 10
	checkDrainEvery    = 50 * time.Millisecond
)

// view is what a session's client has been sent.
type view struct {
	shown   bool // a whole view has come over the present link
	behind  bool // it reads too slowly, and is sent nothing until it has caught up
	tick    int
	wholeAt time.Time      // when its last whole view was sent, until it has read that
	room    storage.RoomID // that it was last shown
}

// Deliver implements link.Client. It writes a frame, unless the client is too far behind to want it.
func (s *session) Deliver(l *link.Link, frame link.Frame) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != l || s.ending != link.Open {
		return
	}
	s.tick = frame.Tick
	switch {
	case frame.Whole && !s.shown:
		if s.room != l.Room {
			s.inputs.RefuseAll(link.WrongRoom)
		}
		s.room, s.shown, s.behind, s.attempts = l.Room, true, false, 0
		s.playing.Store(true)
	case s.behind:
		return
	case s.lagging():
		s.fallBehind()
		return
	}
	if frame.Whole {
		s.wholeAt = time.Now()
	} else {
		s.token = "" // the first frame after a whole view has told it
	}
	s.conn.Hold(frame.Data)
	frame.Batch.Add(s.conn)
}

func (s *session) lagging() bool {
	bytes, age := s.conn.Backlog()
	if bytes == 0 {
		s.wholeAt = time.Time{}
		return false
	}
	most := s.gateway.config.MaxLag
	return age > most && time.Since(s.wholeAt) > wholeViewAllowance*most
}

func (s *session) fallBehind() {
	s.behind = true
	s.gateway.config.Monitor.Count(inspect.FellBehind)
	s.stopTimer()
	s.timer = time.AfterFunc(checkDrainEvery, s.awaitDrain)
}

// awaitDrain makes a new link, which brings a whole view, once the client has read all that it was sent.
func (s *session) awaitDrain() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.behind || s.ending != link.Open || s.link == nil || !s.shown { // in the last two cases, one is on its way
		return
	}
	if bytes, _ := s.conn.Backlog(); bytes > 0 {
		s.timer.Reset(checkDrainEvery)
	} else {
		s.relink()
	}
}
