package gateway

import (
	"cmp"
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/storage"
)

const (
	// complainAfter is how long a player may try to reach its room before the log hears of it.
	complainAfter = 10 * time.Second
	// lateLoginWait is how long a late login gives a room to notice that the other connection has died with its node.
	lateLoginWait = 2500 * time.Millisecond
	// seatWidth is how many players may ask the store for a seat before all other work has its turn.
	seatWidth = 8
)

// Dismiss implements link.Client.
func (s *session) Dismiss(l *link.Link, why link.Dismissal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link == l && s.ending == link.Open {
		s.dismissed(why)
	}
}

// follow gives up a link to a node that does not own its room.
func (s *session) follow(owners map[storage.RoomID]string, asOf time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.link != nil && s.ending == link.Open && s.linkedAt.Before(asOf) && owners[s.seat.Room] != s.seat.Owner.Node {
		s.dismissed(link.Moved)
	}
}

// dismissed forgets only what it must of the seat, so that lost messages cost the database nothing. The caller holds the lock.
func (s *session) dismissed(why link.Dismissal) {
	switch why {
	case link.Lost:
	case link.Moved:
		s.seat.Owner = storage.Owner{}
	case link.Unseated:
		s.seat = storage.Seat{}
	default:
		s.sendAway(why)
		return
	}
	s.relink()
}

// relink ends the session's link, if it has one, and starts making another. The caller holds the lock.
func (s *session) relink() {
	if !s.gateway.config.Cluster.Serving() {
		s.sendAway(reconnect)
		return
	}
	if s.link != nil {
		s.link.End(link.Superseded)
	}
	who, seat, failed := s.visitor, s.seat, s.attempts
	s.link, s.attempts = nil, failed+1
	if failed == 0 {
		s.seekingSince = time.Now()
	} else if time.Since(s.seekingSince) >= complainAfter {
		s.gateway.complaints.Do(func() {
			s.gateway.config.Log.Warn("a player cannot reach its room, and keeps trying", zap.Int64("character", seat.Character), zap.Stringer("room", seat.Room))
		})
	}
	isLate := s.late != 0 && failed == 0 && !s.playing.Load()
	s.gateway.spawn(func() {
		if isLate {
			s.gateway.config.Clock.Sleep(s.gateway.ctx, lateLoginWait)
		}
		if s.gateway.config.Clock.BackOff(s.gateway.ctx, failed) {
			s.seek(who, seat)
		}
	})
}

// seek completes what is known of the seat, and links to its room.
func (s *session) seek(who visitor, seat storage.Seat) {
	g := s.gateway
	var err error
	if seat.Character == 0 {
		seat, err = s.findSeat(who)
	}
	if err == nil && seat.Owner.Node == "" {
		seat.Owner, err = g.assign(seat.Room)
	}
	if l := s.settle(seat, err); l != nil {
		g.config.Cluster.Attach(seat.Owner.Node, l)
	}
}

// findSeat tries for as long as the connection lasts.
func (s *session) findSeat(who visitor) (seat storage.Seat, err error) {
	g := s.gateway
	ctx, giveUp := context.WithCancel(g.ctx)
	defer giveUp()
	err = g.config.Retrier.Do(ctx, "seat", func() (err error) {
		if !g.seating.Pass(ctx) || s.isOver() {
			giveUp()
			return ctx.Err()
		}
		if who.arrival.Login == 0 { // the database was away when it connected
			if err := g.number(ctx, &who); err != nil {
				return err
			}
			s.mu.Lock()
			s.visitor = who
			s.mu.Unlock()
		}
		seat, err = g.config.Store.Seat(ctx, who.arrival)
		if errors.Is(err, storage.ErrNoCharacter) {
			return s.explainLoss(ctx)
		}
		return err
	})
	return seat, err
}

// explainLoss tells a character that was deleted from a guest's that has gone to an account, which is as a newer login.
func (s *session) explainLoss(ctx context.Context) error {
	s.mu.Lock()
	character := s.character
	s.mu.Unlock()
	found, err := s.gateway.config.Store.Locate(ctx, []int64{character})
	if len(found) > 0 {
		return storage.ErrReplaced
	}
	return cmp.Or[error](err, storage.ErrNoCharacter)
}

// settle returns the link to a seat that has been found, and otherwise does what the error calls for.
func (s *session) settle(seat storage.Seat, err error) *link.Link {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch _, isBanned := errors.AsType[*storage.BanError](err); {
	case s.gateway.ctx.Err() != nil, s.ending != link.Open && err != nil:
	case errors.Is(err, storage.ErrReplaced):
		s.sendAway(link.Replaced)
	case isBanned:
		s.sendAway(link.Banned)
	case errors.Is(err, storage.ErrNoCharacter):
		s.sendAway(link.Deleted)
	case errors.Is(err, storage.ErrNameTaken):
		s.sendAway(nameTaken)
	case err != nil:
		if fields := s.gateway.noteDamage(err); fields != nil {
			refusal.Damaged.Log(s.gateway.sampled, s.conn.Address(), fields...)
			s.sendAway(link.Broken)
		} else { // no node can take its room, or this one is not in the cluster just now
			s.dismissed(link.Unseated)
		}
	case s.ending == link.Open && seat.Owner.Protocol != s.protocol.Version:
		s.sendAway(reconnect)
	default:
		s.seat, s.linkedAt, s.shown = seat, time.Now(), false
		s.character, s.arrival.Known = seat.Character, true
		s.link = &link.Link{
			Claim:  link.Claim{Room: seat.Room, Character: seat.Character, Login: s.arrival.Login, Token: s.token, Late: s.late, Packed: s.packed},
			Inputs: &s.inputs, Client: s,
		}
		s.link.End(s.ending) // even if the connection is over, its seat must be taken up to be freed
		return s.link
	}
	return nil
}

func (s *session) isOver() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.ending != link.Open
}

// assign returns a room's owner.
func (g *Gateway) assign(room storage.RoomID) (storage.Owner, error) {
	owner, err, _ := g.assigning.Do(room.String(), func() (any, error) {
		var owner storage.Owner
		err := g.config.Retrier.Do(g.ctx, "assign "+room.String(), func() (err error) {
			owner, err = g.config.Store.Assign(g.ctx, room)
			return err
		})
		return owner, err
	})
	return owner.(storage.Owner), err
}
