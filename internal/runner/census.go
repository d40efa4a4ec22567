package runner

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
)

// maxListed is the most event rooms that an answer names.
const maxListed = 100

// gauge is an event room's status as of its last step. Any goroutine can read it, without waking the room.
type gauge struct {
	mu     sync.Mutex
	status inspect.RoomStatus
	since  time.Time // when the last step began or, before the first, the opening
	busy   bool      // that has yet to end
}

func (g *gauge) begin(at time.Time) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.since, g.busy = at, true
}

// end takes the room's counts after a step, and returns how many of the bytes are new.
func (g *gauge) end(players int, took time.Duration, bytes int64) (newBytes int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	s := &g.status
	newBytes = bytes - s.Bytes
	s.Players, s.Tick, s.TickMicros, s.Bytes, g.busy = players, s.Tick+1, took.Microseconds(), bytes, false
	return newBytes
}

func (g *gauge) sinceStep() time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	return time.Since(g.since)
}

func (g *gauge) read(now time.Time) (status inspect.RoomStatus, recent bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	status, recent = g.status, now.Sub(g.since) < AnswerWithin
	status.Stalled = g.busy && !recent
	return status, recent
}

// census counts the event rooms by their gauges, and lists the first of those that the question seeks.
func (r *Runner) census(q inspect.Question) inspect.Answer {
	census := &inspect.Census{Types: map[string]inspect.Count{}, Bytes: r.config.sent.Load()}
	now, sought := time.Now(), strings.ToLower(q.Search)
	listed := make([]inspect.RoomStatus, 0, maxListed+1)
	var chosen []inspect.RoomStatus
	for _, open := range r.all() {
		status, recent := open.life.(*eventRoom).gauge.read(now)
		census.Add(status)
		if recent {
			census.SlowestMicros = max(census.SlowestMicros, status.TickMicros)
		}
		if q.Chosen != nil && open.id == *q.Chosen {
			chosen = append(chosen, status)
		}
		if sought != "" && !strings.Contains(strings.ToLower(open.id.String()), sought) {
			continue
		}
		if census.Found++; len(listed) < maxListed || byInterest(status, listed[maxListed-1]) < 0 {
			i, _ := slices.BinarySearchFunc(listed, status, byInterest)
			listed = slices.Insert(listed, i, status)
			listed = listed[:min(len(listed), maxListed)]
		}
	}
	if len(chosen) > 0 && !slices.Contains(listed, chosen[0]) {
		listed = append(listed, chosen[0])
	}
	return inspect.Answer{Rooms: listed, Census: census}
}

// byInterest puts stalled rooms first, and then the fullest.
func byInterest(a, b inspect.RoomStatus) int {
	switch {
	case a.Stalled == b.Stalled:
		return cmp.Or(b.Players-a.Players, a.Room.Compare(b.Room))
	case a.Stalled:
		return -1
	}
	return 1
}
