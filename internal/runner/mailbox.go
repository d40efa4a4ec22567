package runner

import "sync"

// errand is called once: with the room on its goroutine, or with nil if the room has closed.
type errand func(*room)

// mailbox takes work for a room's goroutine, and never makes the sender wait.
type mailbox struct {
	notify func() // after each post

	mu      sync.Mutex
	errands []errand
	closed  bool
}

func (b *mailbox) post(e errand) {
	b.mu.Lock()
	closed := b.closed
	if !closed {
		b.errands = append(b.errands, e)
	}
	b.mu.Unlock()
	if closed {
		e(nil)
	} else {
		b.notify()
	}
}

// take returns the oldest errand, or nil. One at a time, so that a room that gets stuck in one holds no others.
func (b *mailbox) take() (e errand) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.errands) > 0 {
		e, b.errands[0] = b.errands[0], nil
		b.errands = b.errands[1:]
	}
	return e
}

// close answers the errands that are waiting, and all later ones, with nil.
func (b *mailbox) close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	for e := b.take(); e != nil; e = b.take() {
		e(nil)
	}
}

// signal fills a channel of one place, unless it is full.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
