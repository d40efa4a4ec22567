package rooms

import "sync"

// mailbox takes work for a room's goroutine, and never makes the sender wait.
type mailbox struct {
	wake chan struct{}

	mu      sync.Mutex
	letters []letter
	closed  bool
}

// letter is called once: with the room on its goroutine, or with nil if the room has closed.
type letter func(*room)

func (b *mailbox) post(l letter) {
	b.mu.Lock()
	closed := b.closed
	if !closed {
		b.letters = append(b.letters, l)
	}
	b.mu.Unlock()
	if closed {
		l(nil)
		return
	}
	select {
	case b.wake <- struct{}{}:
	default:
	}
}

func (b *mailbox) take() (letters []letter) {
	b.mu.Lock()
	defer b.mu.Unlock()
	letters, b.letters = b.letters, nil
	return letters
}

func (b *mailbox) close() []letter {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	return b.take()
}
