package rooms

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// A Room is one room of a [Type]. Use it, and its players, only in its handlers.
type Room struct {
	game *Game
	kind *kind
	id   storage.RoomID
	out  runner.Outlet
	now  time.Time
	seed [32]byte
	rand *rand.Rand // nil until it is wanted

	state  any // a pointer; nil until the room is created
	ledger ledger
	seats  seats
	output output
	saving saving

	// What the handler that runs has asked for, and is answering.
	leaving    []departure
	closeAsked bool
	answering  *asker
	lastOldID  int64 // the ledger's when it began
	timersLent bool  // its undoing needs the ledger's timers as they are
	runs       int   // counts the handlers that could have been undone

	lastTick, nextTick time.Time
	busyAt             time.Time // when it last had a reason to stay awake
	listed             []byte    // the last that Listed was given, as JSON
	watching           bool
	restarting         bool // it has been read from a save, and has yet to step
}

// ledger is what is stored of a room, besides its state and its players.
type ledger struct {
	Public        bool      `json:"public,omitempty"`
	Locked        bool      `json:"locked,omitempty"`
	Labels        Labels    `json:"labels,omitempty"` // never changed in place
	Timers        []timer   `json:"timers,omitempty"` // the earliest first
	Calls         []call    `json:"calls,omitempty"`
	LastID        int64     `json:"lastID,omitempty"`   // of a timer, a call or a seat
	Reserved      []string  `json:"reserved,omitempty"` // the ids of players who are on their way
	ReservedUntil time.Time `json:"reservedUntil,omitzero"`
	ExpiresAt     time.Time `json:"expiresAt"`        // unless it has players
	Closed        bool      `json:"closed,omitempty"` // it only waits for its calls, and to refuse those who are on their way
	Maker         string    `json:"maker,omitempty"`  // the Game.Create that has made it, and asks again if the reply is lost
}

func (r *Room) nextID() int64 {
	r.ledger.LastID++
	return r.ledger.LastID
}

// Key tells the room from others of its type.
func (r *Room) Key() string { return r.id.Key }

// Now is the time at which the handler began.
func (r *Room) Now() time.Time { return r.now }

// Rand is a source of chance that players cannot predict, and a replay can.
func (r *Room) Rand() *rand.Rand {
	if r.rand == nil {
		r.rand = rand.New(rand.NewChaCha8(r.seed))
	}
	return r.rand
}

// Players returns those who have a seat, the dropped included, in the order in which they joined. Do not change the list.
func (r *Room) Players() []*Player { return slices.Clip(r.seats.players) }

// Player returns the one with that id, or nil.
func (r *Room) Player(id string) *Player { return r.seats.byID[id] }

// Publish shows the room to [Game.List] and [Client.Match], with these labels in place of any others.
func (r *Room) Publish(labels Labels) error {
	if err := checkLabels(labels); err != nil {
		return err
	}
	r.ledger.Public, r.ledger.Labels = true, maps.Clone(labels)
	return nil
}

// Hide undoes Publish. Clients that know the room's key can still join.
func (r *Room) Hide() { r.ledger.Public = false }

// Labels returns a copy of the room's. One that [Client.Match] made starts as public, with the labels that were asked for.
func (r *Room) Labels() Labels {
	labels := Labels{}
	maps.Copy(labels, r.ledger.Labels)
	return labels
}

// Lock refuses new players with [ErrLocked]. Those who have a seat, or whom [Room.Start] has sent, can still come.
func (r *Room) Lock() { r.ledger.Locked = true }

// Unlock undoes Lock.
func (r *Room) Unlock() { r.ledger.Locked = false }

// Locked reports whether the room is.
func (r *Room) Locked() bool { return r.ledger.Locked }

// Close ends the room for good when the handler has returned. Its players stay connected. Its
// timers are dropped, its messages are still sent, and its calls still finish.
func (r *Room) Close() { r.closeAsked = true }

// Start sends players to a new room that is not yet public, and returns its key. That room is made when the first of them arrives,
// with the options as JSON, and keeps seats for the others for ten seconds. They stay in this room too, unless it has the same type.
func (r *Room) Start(roomType string, options any, players ...*Player) (key string) {
	key = message.Key(r.Rand().Uint64())
	to, k, err := r.game.locate(roomType, key)
	must(err)
	must(k.checkGroup(len(players)))
	room := &message.New{}
	room.Options, err = json.Marshal(options)
	must(err)
	for _, p := range players {
		room.Reserved = append(room.Reserved, p.ID())
	}
	r.refer(message.Referral{Room: to, New: room}, players...)
	return key
}

// must stops a handler for a fault in the game's code, which no player can have caused.
func must(err error) {
	if err != nil {
		panic(fmt.Errorf("rooms: %w", err))
	}
}
