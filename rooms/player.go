package rooms

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
)

// A Player has a seat in a room, and any number of connections to it. In a room's state, keep its [Player.ID].
type Player struct {
	room     *Room
	seat     seat
	reason   Reason
	referral *referral
	tap      *inspect.Tap // nil unless an operator watches it
}

// seat is what is stored of a player.
type seat struct {
	ID        string          `json:"id"`
	Number    int64           `json:"number"` // by which an operator knows it
	Anonymous bool            `json:"anonymous,omitempty"`
	Profile   json.RawMessage `json:"profile,omitempty"`
	KeptUntil time.Time       `json:"keptUntil,omitzero"` // zero unless it is dropped
	Stays     []*stay         `json:"stays,omitempty"`    // the oldest first
}

// departure is a player who leaves when the handler has returned.
type departure struct {
	player *Player
	why    link.Dismissal
}

// ID is what [Game.Identify] returned, or socket.id for an anonymous player.
func (p *Player) ID() string { return p.seat.ID }

// Profile is the JSON that [Client.SetProfile] had set when the player joined or last resumed, or null.
func (p *Player) Profile() json.RawMessage { return orNull(p.seat.Profile) }

// A Reason says why a player has left.
type Reason string

// The reasons.
const (
	Quit    Reason = "quit"    // by [Client.Leave], or by joining another room of the type
	Removed Reason = "removed" // by [Player.Leave], [Player.Disconnect] or an operator
	Gone    Reason = "gone"    // its connection ended, and it did not come back
)

// LeaveReason is empty until the player's Leave.
func (p *Player) LeaveReason() Reason { return p.reason }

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
		p.room.refer(to, p)
	}
	return err
}

// refer sends players to another room. One that is dropped goes if it is back while that room would still wait.
func (r *Room) refer(to message.Referral, players ...*Player) {
	to.ID = rand.Uint64() // a count could go back in a crash
	frame, until := message.Frame(message.KindReferral, to), r.now.Add(storage.ReservationPeriod)
	r.saving.noteChange(r.now)
	for _, p := range players {
		for _, s := range p.seat.Stays {
			if s.isPresent() {
				r.sendAnswer(s, s.Sequence+1, frame)
			}
		}
		if !p.isLinked() {
			r.whenStored(0, func() { p.referral = &referral{frame, until} })
		}
	}
}

// referral is one that a player has missed.
type referral struct {
	frame []byte
	until time.Time
}

func (p *Player) isLinked() bool {
	return slices.ContainsFunc(p.seat.Stays, func(s *stay) bool { return s.stream != 0 })
}
