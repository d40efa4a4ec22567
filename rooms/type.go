package rooms

import (
	"encoding/json"
	"time"
)

// A Type is a kind of room, whose state is an S. Every field but Name is optional.
//
// The state is stored as JSON, so its fields must be exported, or tagged `json:"-"` if they need
// not last. Handlers must not block, and should take time and chance only from the [Room], so
// that a recording replays. A handler that panics is logged, and the room goes on.
type Type[S any] struct {
	// Name has up to 64 letters, digits, "-" and "_". A room is known by it and its key.
	Name string
	// Size is the most players in a room, the dropped included. With 0 there is no limit.
	Size int
	// OnDemand lets a join, [Room.Send] or [Game.Ask] make the room that it names.
	// Without it, only [Game.Create], [Client.Match] and [Room.Start] make rooms.
	OnDemand bool
	// Saves says what a room keeps if its node dies.
	Saves Saves
	// Grace is how long a dropped player keeps its seat. With 0 it is the --grace setting. See [NoGrace].
	Grace time.Duration
	// Expiry is how long a room is kept after its last player has left, or it was sent a message.
	Expiry time.Duration

	// Version is stored with the state. A room that a higher version stored is kept, and not opened.
	Version int
	// Migrate is given a state that a lower Version stored: s has as much of it as still fits. It can cancel and set the room's timers.
	Migrate func(s *S, r *Room, version int, stored json.RawMessage) error
	// Init fills in the fields that are not stored. It runs before Create, and whenever the state has been read and migrated.
	Init func(s *S)

	// Create starts a room. An error refuses whoever wanted it.
	Create func(s *S, r *Room, options json.RawMessage) error
	// Join takes a new player, who is already among [Room.Players]. An error refuses it.
	Join func(s *S, r *Room, p *Player, options json.RawMessage) error
	// Drop says that a player has no connection, and keeps its seat for the grace time.
	Drop func(s *S, r *Room, p *Player)
	// Resume says that a player may have missed events, so send it all that it should
	// know. It has come back or has a further connection, or the room has moved.
	Resume func(s *S, r *Room, p *Player)
	// Leave says that a player has given up its seat, or lost it. [Player.LeaveReason] says which.
	Leave func(s *S, r *Room, p *Player)
	// Close ends a room for good, after [Room.Close] or its expiry. Its players are still there, and get no Leave.
	Close func(s *S, r *Room)

	// Tick runs TickRate times a second while the room is awake, with the time since it last ran.
	Tick func(s *S, r *Room, elapsed time.Duration)
	// TickRate is at most 240. With 0 it is the --tick-rate setting.
	TickRate int

	// Events has the handlers of players' events: func(s *S, r *Room, p *Player, arguments…).
	Events Handlers
	// Messages has those of [Room.After], [Room.Send] and [Game.Ask]: func(s *S, r *Room, arguments…).
	Messages Handlers
	// Calls has what [Room.Call] can start.
	Calls map[string]Call

	// Watch names a type whose public rooms Listed is given: when a room opens,
	// and within half a second of each change, for as long as it is awake.
	Watch  string
	Listed func(s *S, r *Room, list []Listing)
}

// Handlers are functions by the name of what they handle. Each argument may be of any type that
// JSON can fill; a missing one is the zero value, and surplus ones are dropped.
//
// The last parameter may be an [Ack]. Without one, a sender that wants an answer gets an empty one.
// A handler may return an error, which the sender gets as {error: text}. That undoes no change.
type Handlers map[string]any

// An Ack answers an event or [Game.Ask]. It does nothing a second time, or if no answer is wanted.
type Ack func(args ...any)

// A Call is work that may block, such as a query, and what the room does with its result.
// If the room moves meanwhile, the work is done again, so it should be safe to repeat: see [CallID].
type Call struct {
	// Do is a func(ctx context.Context, in In) (Out, error). It runs outside the room, for at most 30 seconds.
	Do any
	// Then is a func(s *S, r *Room, in In, out Out, err error). If it ends with an [Ack], it answers
	// the event whose handler made the call. Of err, only the text is left. Without Then, an error is logged.
	Then any
}

// Saves is how much of a room survives the death of its node. In any case, a
// room is stored when it moves in a deploy, and when it sleeps with nobody connected.
type Saves int

const (
	// NoSaves loses the room.
	NoSaves Saves = iota
	// Checkpoints loses up to five seconds.
	Checkpoints
	// EveryChange loses nothing that anyone was told: answers, events and calls wait until the
	// change before them is stored, while the room goes on. A handler that panics is undone.
	EveryChange
)

const (
	// Forever is an Expiry or a Grace that does not end.
	Forever = 100 * 365 * 24 * time.Hour
	// NoGrace has a player leave when its connection ends.
	NoGrace time.Duration = -1
)

// Define adds a type of room to a game. Its faults keep the game from starting.
func Define[S any](g *Game, t Type[S]) {
	k, err := newKind(t, g.settings)
	g.add(k, err)
}
