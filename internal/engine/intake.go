package engine

import (
	"cmp"
	"errors"
	"io"
	"sync"

	"github.com/tilewire/tilewire/internal/refusal"
)

const (
	// freeInput is what a session may hold without counting, so that an ordinary client is never the one to be closed.
	freeInput = 16 << 10

	// Without Config.UnfinishedInput, the limit is the larger of these.
	defaultInput    = 64 << 20
	defaultMessages = 4 // of the largest size
)

var errEvicted = errors.New("closed to make room for other clients' input")

// An intake bounds the input that all sessions hold in memory together. Past its limit, it
// closes the session that holds the most, of the address that holds the most.
type intake struct {
	mu        sync.Mutex
	total     int
	counted   map[*Session]int
	addresses map[string]int // the sum of counted for each
}

// A holding is one session's part of the intake, whose lock guards it.
type holding struct {
	buffered  int    // by its reader
	kept      int    // for its handler, until the session ends
	interrupt func() // fails the reading of a post, which Abort does not reach
	ended     bool
	evicted   bool
}

// Keep counts bytes of the client's that the handler holds on to, until Release or the session's end.
// An error means that the session has been closed for holding too much. The caller must hold no lock.
func (s *Session) Keep(bytes int) error {
	return s.claim(func(h *holding) { h.kept += bytes })
}

// Release undoes Keep.
func (s *Session) Release(bytes int) {
	s.engine.intake.recount(s, func(h *holding) { h.kept -= bytes })
}

// buffer says how many bytes the holder of s.reading has now.
func (s *Session) buffer(bytes int) error {
	return s.claim(func(h *holding) { h.buffered = bytes })
}

// stopReading gives up s.reading, and what its holder has buffered.
func (s *Session) stopReading() {
	s.engine.intake.recount(s, func(h *holding) { h.buffered = 0 })
	<-s.reading
}

func (s *Session) setInterrupt(interrupt func()) {
	s.engine.intake.recount(s, func(h *holding) { h.interrupt = interrupt })
}

// claim changes a holding, and then closes sessions until all fit.
func (s *Session) claim(change func(*holding)) error {
	e := s.engine
	counts, evicted := e.intake.recount(s, change)
	for counts && !evicted {
		greediest := e.intake.evict(cmp.Or(e.cfg.UnfinishedInput, max(defaultInput, defaultMessages*s.terms.MessageSize)))
		if greediest == nil {
			break
		}
		e.cfg.Refused(refusal.UnfinishedInput, greediest.Address)
		greediest.Abort(LimitReached)
		evicted = greediest == s
	}
	if evicted {
		s.blame(LimitReached) // whoever has evicted it may not have got so far
		return errEvicted
	}
	return nil
}

// recount changes a holding, and reports whether it counts now.
func (in *intake) recount(s *Session, change func(*holding)) (counts, evicted bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	h := &s.holding
	change(h)
	bytes := h.buffered
	if !h.ended {
		bytes += h.kept
	}
	if bytes <= freeInput || h.evicted {
		bytes = 0
	}
	in.count(s, bytes)
	return bytes > 0, h.evicted
}

// count needs the lock.
func (in *intake) count(s *Session, bytes int) {
	more := bytes - in.counted[s]
	if more == 0 {
		return
	}
	in.total += more
	if in.counted[s] = bytes; bytes == 0 {
		delete(in.counted, s)
	}
	if in.addresses[s.Address] += more; in.addresses[s.Address] == 0 {
		delete(in.addresses, s.Address)
	}
}

// evict returns the session that the caller must close, or nil if all fit.
func (in *intake) evict(limit int) (greediest *Session) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.total <= limit {
		return nil
	}
	var most, mostOfAddress int
	for s, bytes := range in.counted {
		if ofAddress := in.addresses[s.Address]; cmp.Or(ofAddress-mostOfAddress, bytes-most) > 0 {
			greediest, most, mostOfAddress = s, bytes, ofAddress
		}
	}
	in.count(greediest, 0)
	if greediest.holding.evicted = true; greediest.holding.interrupt != nil {
		greediest.holding.interrupt()
	}
	return greediest
}

// A meteredBody counts what has been read of a post as its session's.
type meteredBody struct {
	io.Reader
	session *Session
	read    int
}

func (b *meteredBody) Read(into []byte) (int, error) {
	n, err := b.Reader.Read(into)
	b.read += n
	return n, cmp.Or(b.session.buffer(b.read), err)
}
