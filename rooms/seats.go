package rooms

import (
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
)

const (
	// maxAnonymousGrace is how long a seat waits for the one connection that can have it, which may have ended with its node.
	maxAnonymousGrace = time.Minute
	// lapsesAtOnce bounds what one step can cause.
	lapsesAtOnce = 64
)

// seats is who is in a room.
type seats struct {
	players  []*Player // its elements never change, so a handler can range over it
	byID     map[string]*Player
	byStream map[int64]*stay // every stream that has said hello; nil for one that has no seat

	nextLapse time.Time // no later than the end of any grace, or wait for a connection; zero if there is none
}

func (s *seats) add(p *Player) { s.players, s.byID[p.ID()] = append(s.players, p), p }

func (s *seats) remove(p *Player) {
	delete(s.byID, p.ID())
	s.players = slices.DeleteFunc(slices.Clone(s.players), func(other *Player) bool { return other == p })
}

// isLasting reports whether a new connection could come back to a player's seat.
func (r *Room) isLasting(p *Player) bool { return !p.seat.Anonymous && r.kind.grace > 0 }

// saveSeat has a new seat, or the end of one, stored at once.
func (r *Room) saveSeat(p *Player, seated bool) {
	if r.isLasting(p) {
		r.saving.noteSeat(p.ID(), seated)
	}
	r.saving.urgent = r.saving.urgent || r.kind.saves != NoSaves
}

// await gives a connection whose stream has ended a moment to make another.
func (r *Room) await(s *stay) {
	s.stream, s.awaitedUntil = 0, r.now.Add(relinkWithin)
	r.seats.nextLapse = earliest(r.seats.nextLapse, s.awaitedUntil)
}

// endStay sends a connection away, with all that it is owed.
func (r *Room) endStay(s *stay, why link.Dismissal) {
	if s.stream != 0 {
		r.endBatch(s)
		r.dismiss(s.stream, why)
	}
	s.stopAwaiting()
	seat := &s.player.seat
	seat.Stays = slices.DeleteFunc(slices.Clone(seat.Stays), func(other *stay) bool { return other == s })
}

func (p *Player) isPresent() bool { return slices.ContainsFunc(p.seat.Stays, (*stay).isPresent) }

// hangUp takes the end of a connection.
func (r *Room) hangUp(s *stay) {
	r.endStay(s, link.Unseated)
	switch p := s.player; {
	case p.isPresent():
	case p.seat.Anonymous: // nobody can come back as this player
		r.unseat(p, Gone, link.Unseated)
	default:
		r.drop(p)
	}
}

// withdraw takes a connection's wish to leave.
func (r *Room) withdraw(s *stay, how message.Leaving) {
	if how == message.Switching && slices.ContainsFunc(s.player.seat.Stays, func(other *stay) bool { return other != s && other.stream != 0 }) {
		r.endStay(s, link.Unseated)
	} else {
		r.unseat(s.player, Quit, link.Unseated)
	}
}

func (r *Room) drop(p *Player) {
	if r.kind.grace == 0 {
		r.unseat(p, Gone, link.Unseated)
		return
	}
	grace := r.kind.grace
	if p.seat.Anonymous {
		grace = min(grace, maxAnonymousGrace)
	}
	p.seat.KeptUntil = r.now.Add(grace)
	r.seats.nextLapse = earliest(r.seats.nextLapse, p.seat.KeptUntil)
	r.saving.noteChange(r.now)
	r.hook("Drop", func() { r.kind.drop(r, p) })
}

func (r *Room) unseat(p *Player, reason Reason, why link.Dismissal) {
	if r.Player(p.ID()) != p {
		return
	}
	p.reason = reason
	r.seats.remove(p)
	r.saveSeat(p, false)
	r.ledger.ExpiresAt = r.now.Add(r.kind.expiry)
	r.hook("Leave", func() { r.kind.leave(r, p) })
	for _, s := range p.seat.Stays {
		r.endStay(s, why)
	}
}

// lapse drops the players whose connections have not come back, and unseats those whose grace has ended.
func (r *Room) lapse() {
	if r.seats.nextLapse.IsZero() || r.now.Before(r.seats.nextLapse) {
		return
	}
	r.seats.nextLapse = time.Time{}
	lapsed := 0
	for _, p := range r.seats.players {
		if lapsed == lapsesAtOnce {
			r.seats.nextLapse = r.now
			return
		}
		for _, s := range p.seat.Stays {
			if s.isAwaited() && !r.now.Before(s.awaitedUntil) {
				s.stopAwaiting()
			}
			r.seats.nextLapse = earliest(r.seats.nextLapse, s.awaitedUntil)
		}
		switch {
		case r.Player(p.ID()) != p, p.isPresent():
		case p.Connected():
			lapsed++
			r.drop(p)
		case r.now.Before(p.seat.KeptUntil):
			r.seats.nextLapse = earliest(r.seats.nextLapse, p.seat.KeptUntil)
		default:
			lapsed++
			r.unseat(p, Gone, link.Unseated)
		}
		r.settle()
	}
}

// earliest takes a zero time for none.
func earliest(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
