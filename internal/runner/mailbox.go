package runner

import "sync"

// letter is called once: with the room on its goroutine, or with nil if the room has closed.
type letter func(*room)

// mailbox takes work for a room's goroutine, and never makes the sender wait.
type mailbox struct {
	wake chan struct{}

	mu      sync.Mutex
	letters []letter
	closed  bool
}

func (b *mailbox) post(l letter) {
	b.mu.Lock()
	closed := b.closed
	if !closed {
		b.letters = append(b.letters, l)
	}
	b.mu.Unlock()
	if closed {
		l(nil)
	} else {
		signal(b.wake)
	}
}

// take returns the oldest letter, or nil. One at a time, so that a room that gets stuck in one holds no others.
func (b *mailbox) take() (l letter) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.letters) > 0 {
		l, b.letters[0] = b.letters[0], nil
		b.letters = b.letters[1:]
	}
	return l
}

// close answers the letters that are waiting, and all later ones, with nil.
func (b *mailbox) close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	for l := b.take(); l != nil; l = b.take() {
		l(nil)
	}
}

// signal fills a channel of one place, unless it is full.
func signal(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
