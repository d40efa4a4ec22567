package rooms

import (
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
)

// A Player has a seat in a room, and any number of connections to it. In a room's state, keep its [Player.ID].
type Player struct {
	room *Room
	seat seat
	tap  *inspect.Tap // nil unless an operator watches it
}

// seat is what is stored of a player.
type seat struct {
	ID        string    `json:"id"`
	Number    int64     `json:"number"` // by which an operator knows it
	Anonymous bool      `json:"anonymous,omitempty"`
	KeptUntil time.Time `json:"keptUntil,omitzero"` // zero unless it is dropped
	Stays     []*stay   `json:"stays,omitempty"`    // the oldest first
}

// departure is a player who leaves when the handler has returned.
type departure struct {
	player *Player
	why    link.Dismissal
}

// ID is what [Game.Identify] returned, or socket.id for an anonymous player.
func (p *Player) ID() string { return p.seat.ID }

// Connected is false from the player's Drop until its Resume.
func (p *Player) Connected() bool { return p.seat.KeptUntil.IsZero() }

// Emit sends an event to the player. One who is dropped misses it.
func (p *Player) Emit(event any, args ...any) { p.room.To(p).Emit(event, args...) }

// Leave takes the player's seat away when the handler has returned. Its client stays connected.
func (p *Player) Leave() { p.room.leaving = append(p.room.leaving, departure{p, link.Unseated}) }

// Disconnect is Leave, and also tells the client to stay away.
func (p *Player) Disconnect() { p.room.leaving = append(p.room.leaving, departure{p, link.Kicked}) }

// Join has the player's client do [Client.Join], ahead of its next event. If that
// fails, the client gets the event "join_error", with {error: text}.
func (p *Player) Join(roomType, key string, options any) error {
	to, err := p.room.game.refer(roomType, key, options)
	if err == nil {
		p.refer(to)
	}
	return err
}

func (p *Player) refer(to message.Referral) {
	to.ID = p.room.Rand().Uint64() // a count could go back in a crash
	frame := message.Frame(message.KindReferral, to)
	p.room.saving.noteChange(p.room.now)
	for _, s := range p.seat.Stays {
		if s.isPresent() {
			p.room.sendAnswer(s, s.Sequence+1, frame)
		}
	}
}
