package runner_test

import (
	"context"
	"encoding/json"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/memstore"
	"github.com/tilewire/tilewire/internal/testkit"
)

const (
	period = 50 * time.Millisecond
	grace  = 10 * time.Second
)

var red, blue = storage.RoomID{Name: "red", Instance: 1}, storage.RoomID{Name: "blue", Instance: 1}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var expect, pass = testkit.Expect, testkit.Pass

// rig is a runner of tally rooms. The test plays the gateway's part.
type rig struct {
	*runner.Runner
	*tally.Node
	t       *testing.T
	db      *memstore.DB
	game    *tally.Game
	permit  atomic.Uint32
	flushes atomic.Int64
	hooks   sync.Map // of func(storage.RoomID), by what the game tells
}

// run calls test on a fake clock, halfway between two ticks.
func run(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(period / 2)
		test(newRig(t, memstore.New()))
	})
}

func newRig(t *testing.T, db *memstore.DB) *rig {
	r := &rig{Node: tally.NewNode(db.Store("the-node")), t: t, db: db}
	r.game = &tally.Game{Names: []string{"red", "blue"}, Hook: func(room storage.RoomID, what string) {
		if hook, ok := r.hooks.Load(what); ok {
			hook.(func(storage.RoomID))(room)
		}
	}}
	if err := r.Store.Register(t.Context(), storage.Profile{Offers: r.game.Offers()}); err != nil {
		t.Fatal(err)
	}
	r.Runner = runner.New(runner.Config{
		Type: r.game, Period: period, Grace: grace, Store: r.Store, Retrier: r.Retrier, Clock: r.Clock, Monitor: r.Monitor, Log: r.Log,
		Permit: func() runner.Permit { return runner.Permit(r.permit.Load()) }, Flush: func() { r.flushes.Add(1) },
	})
	t.Cleanup(func() { r.closeWithin(time.Second) })
	return r
}

func (r *rig) closeWithin(d time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), d)
	defer cancel()
	return r.Close(ctx)
}

func (r *rig) allow(permit runner.Permit) { r.permit.Store(uint32(permit)) }

// on sets what happens in the game's code at a call or an action.
func (r *rig) on(what string, hook func(storage.RoomID)) { r.hooks.Store(what, hook) }

// hangOn makes the game's code wait, until free is called or the test ends.
func (r *rig) hangOn(what string) (free func()) {
	freed := make(chan struct{})
	r.on(what, func(storage.RoomID) { waitInTheGame(freed) })
	free = sync.OnceFunc(func() { close(freed) })
	r.t.Cleanup(free)
	return free
}

func waitInTheGame(freed chan struct{}) { <-freed }

func (r *rig) count(event inspect.Event) int64 { return r.Monitor.Events[event].Load() }

func (r *rig) openRooms() (rooms []storage.RoomID) {
	for _, status := range r.Answer(r.t.Context(), inspect.Question{}).Rooms {
		rooms = append(rooms, status.Room)
	}
	return rooms
}

// listing is zero for a room that has no owner and no players.
func (r *rig) listing(room storage.RoomID) storage.Listing {
	for _, listing := range must(r.Store.Directory(r.t.Context())) {
		if listing.Room == room {
			return listing
		}
	}
	return storage.Listing{}
}

func (r *rig) stored(room storage.RoomID) (checkpoint tally.Checkpoint) {
	json.Unmarshal(r.db.Dump().Rooms[room].Checkpoint, &checkpoint)
	return checkpoint
}

func (r *rig) storedCharacter(c *client) memstore.DumpedCharacter {
	return r.db.Dump().Characters[c.Character-1]
}

// client is one link, and what has come over it.
type client struct {
	*link.Link
	name     string
	sequence int

	mu  sync.Mutex
	got received
}

type received struct {
	tally.View
	frames, wholes int
	dismissal      link.Dismissal
}

func (c *client) Deliver(_ *link.Link, frame link.Frame) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.got.Apply(frame.Data)
	if c.got.frames++; frame.Whole {
		c.got.wholes++
	}
}

func (c *client) Dismiss(_ *link.Link, why link.Dismissal) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.got.dismissal += why // so that a second one shows
}

func (c *client) seen() received {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.got
}

func (c *client) send(action, value string) {
	c.sequence++
	c.Inputs.Push(link.Input{Sequence: c.sequence, Action: action, Value: []byte(value)})
}

// do sends an input, and waits for the tick that handles it and for the one that shows its save.
func (c *client) do(action, value string) {
	c.send(action, value)
	pass(2 * period)
}

// login seats a character for a new connection, and returns a link that is not attached yet.
func (r *rig) login(name string, start storage.RoomID) *client {
	ctx := r.t.Context()
	login := must(r.Store.Login(ctx, name)).Number
	seat := must(r.Store.Seat(ctx, storage.Arrival{Identity: name, Login: login, RoomSize: 100, Start: start.Name, Traits: []byte("0")}))
	must(r.Store.Assign(ctx, seat.Room))
	return newClient(name, link.Claim{Room: seat.Room, Character: seat.Character, Login: login})
}

func newClient(name string, claim link.Claim) *client {
	c := &client{name: name}
	c.Link = &link.Link{Claim: claim, Inputs: new(link.Queue), Client: c}
	return c
}

// attach waits for the tick that shows the room.
func (r *rig) attach(c *client) *client {
	r.Attach(c.Link)
	pass(period)
	return c
}

func (r *rig) join(name string, start storage.RoomID) *client { return r.attach(r.login(name, start)) }

// relink makes another link of the same connection.
func (r *rig) relink(old *client) *client {
	must(r.Store.Assign(r.t.Context(), old.Room))
	c := newClient(old.name, old.Claim)
	c.sequence = old.sequence
	return r.attach(c)
}
