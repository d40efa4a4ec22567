package rooms

import (
	"maps"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
)

// greet answers the first message of a stream.
func (r *Room) greet(stream int64, hello message.Hello) {
	r.seats.byStream[stream] = nil
	if r.ledger.Closed && r.kind.onDemand && hello.New != nil && !hello.New.Matched && hello.New.Reserved == nil {
		r.dismiss(stream, link.Moved) // it tries again, and makes the room anew once this one is gone
		return
	}
	var err error
	isNew := r.state == nil && hello.New != nil && !hello.New.MustExist
	switch {
	case isNew:
		if err = r.create(*hello.New); err == nil && hello.Want == message.Create {
			r.ledger.Maker = hello.Connection
		}
	case hello.Want == message.Create && hello.Connection != r.ledger.Maker:
		err = message.Exists
	case !r.isLive():
		err = ErrNoRoom
	}
	conclude := func(err error) {
		refusal := message.RefusalOf(err)
		// The store knows a room a moment later than the room knows itself. A new one has refused for a reason of the game's.
		if hello.IsMatched() && !isNew && slices.Contains([]message.Refusal{message.Full, message.Locked, message.NoRoom}, refusal) {
			refusal = message.Outdated
		}
		r.reply(stream, message.Reply{Refusal: refusal}, true)
	}
	switch {
	case err != nil, hello.Want == message.Create:
		conclude(err)
	case hello.Want == message.Ask:
		question, err := message.ParsePacket(hello.Message)
		must(err)
		r.keepFor(r.kind.expiry)
		r.dispatch(r.kind.messages, question, asker{ID: anyID, stream: stream})
	default:
		if err := r.admit(stream, hello); err != nil {
			conclude(err)
			r.closeAsked = r.closeAsked || isNew && len(r.ledger.Reserved) == 0 // or refused joins would fill the database
		}
	}
	if p := r.Player(hello.Player); hello.IsMatched() {
		r.saving.noteSeat(hello.Player, p != nil && r.isLasting(p)) // either way, that ends its reservation
	}
}

func (r *Room) create(with message.New) error {
	r.state, r.ledger = r.kind.newState(), ledger{Public: with.Matched, Labels: with.Labels, LastID: r.ledger.LastID}
	r.kind.init(r.state)
	if r.isGated() {
		r.noteState()
	}
	sent := len(r.saving.sent)
	if _, err := r.run("Create", func() error { return r.kind.create(r, with.Options) }); err != nil {
		r.state, r.ledger, r.closeAsked, r.saving.sent = nil, ledger{LastID: r.ledger.LastID}, false, r.saving.sent[:sent]
		return err
	}
	r.keepFor(max(r.kind.expiry, storage.ReservationPeriod))
	r.ledger.Reserved, r.ledger.ReservedUntil = with.Reserved, r.now.Add(storage.ReservationPeriod)
	r.saving.urgent = r.kind.saves != NoSaves
	return nil
}

// admit gives a connection the seat that its player has, or a new one.
func (r *Room) admit(stream int64, hello message.Hello) error {
	p := r.Player(hello.Player)
	switch {
	case p != nil && p.seat.Anonymous != hello.Anonymous: // an account that is named like somebody's socket
		return ErrLocked
	case hello.Want == message.Relink && (p == nil || p.stayWith(hello.Connection) == nil):
		return message.NotInRoom
	case p != nil:
		r.resume(p, stream, hello)
		return nil
	case hello.Want == message.Resume:
		r.saving.noteSeat(hello.Player, false)
		return message.NotInRoom
	}
	if err := r.refusalOf(hello); err != nil {
		return err
	}
	p = &Player{room: r, seat: seat{ID: hello.Player, Number: r.nextID(), Anonymous: hello.Anonymous, Profile: hello.Profile}}
	r.seats.add(p)
	s := r.connect(p, stream, hello)
	r.ledger.Reserved = slices.DeleteFunc(r.ledger.Reserved, func(id string) bool { return id == hello.Player })
	if _, err := r.run("Join", func() error { return r.kind.join(r, p, hello.Options) }); err != nil {
		r.endBatch(s)
		r.seats.remove(p)
		return err
	}
	r.saveSeat(p, true)
	r.reply(stream, message.Reply{}, false)
	return nil
}

// refusalOf returns why a new player cannot have a seat, or nil.
func (r *Room) refusalOf(hello message.Hello) error {
	if r.now.After(r.ledger.ReservedUntil) {
		r.ledger.Reserved = nil
	}
	taken := len(r.seats.players) + len(r.ledger.Reserved)
	switch {
	case slices.Contains(r.ledger.Reserved, hello.Player):
	case r.ledger.Locked, hello.IsMatched() && !r.matches(hello.New.Labels):
		return ErrLocked
	case r.kind.size > 0 && taken >= r.kind.size:
		return ErrFull
	}
	return nil
}

func (r *Room) matches(labels Labels) bool {
	merged := r.Labels()
	maps.Copy(merged, labels)
	return r.ledger.Public && maps.Equal(merged, r.ledger.Labels)
}

func (r *Room) resume(p *Player, stream int64, hello message.Hello) {
	s := r.connect(p, stream, hello)
	r.catchUp(s)
	if missed := p.referral; missed != nil && r.now.Before(missed.until) {
		r.send(s, link.Frame{Data: missed.frame})
	}
	p.referral = nil
	if hello.Profile != nil {
		p.seat.Profile = hello.Profile
	}
	if !p.Connected() {
		p.seat.KeptUntil = time.Time{}
		r.saving.noteChange(r.now)
	}
	r.hook("Resume", func() { r.kind.resume(r, p) })
}

// connect gives a stream to a player's stay, which is new unless the connection has had one.
func (r *Room) connect(p *Player, stream int64, hello message.Hello) *stay {
	s := p.stayWith(hello.Connection)
	if s == nil {
		if stays := p.seat.Stays; len(stays) >= maxStays {
			r.endStay(stays[max(0, slices.IndexFunc(stays, func(s *stay) bool { return s.stream == 0 }))], link.Unseated)
		}
		s = &stay{ID: hello.Connection, player: p}
		p.seat.Stays = append(p.seat.Stays, s)
		r.saving.noteChange(r.now)
	} else if s.stream != 0 {
		r.dismiss(s.stream, link.Lost)
	}
	s.stream, s.packed, r.seats.byStream[stream] = stream, hello.Packed, s
	r.touch(s)
	return s
}

func (p *Player) stayWith(connection string) *stay {
	for _, s := range p.seat.Stays {
		if s.ID == connection {
			return s
		}
	}
	return nil
}
