package engine

import (
	"sync/atomic"
	"time"
)

// maxPause is how long one message may hold the reader before heartbeats count again.
const maxPause = 5 * time.Minute

// A standIn answers heartbeats for a client whose own wait behind its earlier messages.
// So a backlog of any size stays in the network, and needs no buffer here.
type standIn struct {
	steps atomic.Uint32 // two for each packet read, so odd while one holds the reader

	// Guarded by the session's control.
	timer   *time.Timer
	overdue bool   // the timer has fired since the last heartbeat
	seen    uint32 // steps, when the timer last fired
	seenAt  time.Time
}

// take runs receive at the client's allowed pace. The caller holds s.reading.
func (s *Session) take(size int, receive func() error) error {
	s.standIn.steps.Add(1)
	defer s.standIn.steps.Add(1)
	s.pace(size)
	return receive()
}

// expectBeat starts the wait for the next heartbeat. It needs s.control.
func (s *Session) expectBeat() {
	in, wait := &s.standIn, s.terms.PingInterval+s.terms.PingTimeout/4
	if in.overdue = false; in.timer == nil {
		in.timer = time.AfterFunc(wait, s.checkBeat)
	} else {
		in.timer.Reset(wait)
	}
}

// checkBeat runs each quarter of the timeout while a heartbeat is overdue.
func (s *Session) checkBeat() {
	in, behind := &s.standIn, false
	s.call(func() {
		steps := in.steps.Load()
		moved := steps != in.seen
		if moved {
			in.seen, in.seenAt = steps, time.Now()
		}
		behind = in.overdue && (moved || steps%2 == 1 && time.Since(in.seenAt) < maxPause)
		in.overdue = true
		in.timer.Reset(max(s.terms.PingTimeout/4, time.Millisecond))
	})
	if behind && s.Version() == 3 {
		s.beat()
	} else if behind {
		s.pong()
	}
}
