package rooms

import (
	"slices"
	"sync"
	"time"
)

// metronome gives a node's rooms their ticks, always in the same order. With a
// timer each they would swap places, and players would feel that as jitter.
type metronome struct {
	mu    sync.Mutex
	rooms []chan time.Time
	wake  chan struct{} // there is a room again
}

// subscribe returns a channel that gets each tick's time, unless it still holds the one before.
func (m *metronome) subscribe() (ticks <-chan time.Time, cancel func()) {
	own := make(chan time.Time, 1)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.rooms = append(m.rooms, own)
	select {
	case m.wake <- struct{}{}:
	default:
	}
	return own, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.rooms = slices.DeleteFunc(m.rooms, func(room chan time.Time) bool { return room == own })
	}
}

func (m *metronome) run(period time.Duration, done <-chan struct{}) {
	clock := newClock(period, 0)
	defer clock.stop()
	var wake <-chan struct{} // nil while the clock runs
	for {
		select {
		case <-clock.timer.C:
			if !m.beat(clock.due) {
				wake = m.wake
				continue
			}
		case <-wake:
			wake = nil
		case <-done:
			return
		}
		clock.advance()
	}
}

// beat reports whether there is any room.
func (m *metronome) beat(due time.Time) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, room := range m.rooms {
		select {
		case room <- due:
		default:
		}
	}
	return len(m.rooms) > 0
}
