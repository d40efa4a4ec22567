package server

import (
	"slices"
	"sync"
	"sync/atomic"
)

const (
	// A reader waits while its socket has this much on the loop.
	maxWaiting     = 64
	maxWaitingSize = 64 << 10
	// tasksPerVisit is how much one socket does before the next has its turn.
	tasksPerVisit = 16
)

// An inbox is a socket's work for its loop. It takes one place in the loop's
// queue however full it is, and keeps its order when the socket changes loops.
type inbox struct {
	visit     func()      // the socket's method, bound once
	dismissed atomic.Bool // the game ended the socket, and wants no more events

	mu        sync.Mutex
	tasks     []task
	size      int           // bytes in tasks
	awaits    int           // calls of Await that have yet to resume; other tasks wait for them
	scheduled bool          // a visit is queued or under way
	host      *Loop         // where that visit is
	room      chan struct{} // if set, the reader waits for it to close
}

// A task is a function, or else an event.
type task struct {
	fn      func()
	event   event
	size    int
	resumes bool // it ends an Await, and goes ahead of what waits for that
}

func (in *inbox) init(s *Socket) { in.visit = s.visit }

func (s *Socket) post(fn func()) { s.enqueue(task{fn: fn}) }

// enqueue returns a channel to wait on if the inbox is now full.
func (s *Socket) enqueue(t task) (room <-chan struct{}) {
	in := &s.inbox
	in.mu.Lock()
	defer in.mu.Unlock()
	if t.fn == nil && s.ended.Load() {
		return nil // nothing may follow the disconnect
	}
	at := len(in.tasks)
	for t.resumes && at > 0 && !in.tasks[at-1].resumes {
		at--
	}
	in.tasks, in.size = slices.Insert(in.tasks, at, t), in.size+t.size
	if !in.scheduled {
		in.scheduled = true
		s.loop.Load().postVisit(s)
	}
	if t.size > 0 && in.full() {
		in.room = make(chan struct{})
		return in.room
	}
	return nil
}

// deliver is enqueue for the reader, which waits for room.
func (s *Socket) deliver(t task) {
	if room := s.enqueue(t); room != nil {
		select {
		case <-room:
		case <-s.ctx.Done():
		}
	}
}

// suspend holds tasks back until one more resumes, and returns how many must.
func (in *inbox) suspend() int {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.awaits++
	return in.awaits
}

func (in *inbox) full() bool { return len(in.tasks) >= maxWaiting || in.size >= maxWaitingSize }

// postVisit needs the inbox's lock.
func (l *Loop) postVisit(s *Socket) {
	s.inbox.host = l
	l.Post(s.inbox.visit)
}

func (s *Socket) visit() {
	for done := 0; ; done++ {
		t, ok := s.nextTask(done)
		if !ok {
			return
		}
		if t.fn != nil {
			s.conn.server.safely(t.fn)
		} else if !s.inbox.dismissed.Load() {
			s.handle(t.event)
		}
	}
}

// nextTask ends the visit if no task may run, or it belongs to another visit.
func (s *Socket) nextTask(done int) (t task, ok bool) {
	in := &s.inbox
	in.mu.Lock()
	defer in.mu.Unlock()
	if len(in.tasks) == 0 || in.awaits > 0 && !in.tasks[0].resumes {
		in.scheduled = false
		return task{}, false
	}
	if loop := s.loop.Load(); loop != in.host || done == tasksPerVisit {
		loop.postVisit(s)
		return task{}, false
	}
	if t = in.tasks[0]; t.resumes {
		in.awaits--
	}
	in.tasks, in.size = slices.Delete(in.tasks, 0, 1), in.size-t.size
	if in.room != nil && !in.full() {
		close(in.room)
		in.room = nil
	}
	return t, true
}
