package realm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"maps"
	"net/url"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/realm"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/memstore"
	"github.com/tilewire/tilewire/internal/testkit"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/server"
	"github.com/tilewire/tilewire/world"
)

const (
	period = 100 * time.Millisecond
	// moment is long enough for a letter to be stored, knocked for, handled and shown. It is far shorter than any poll.
	moment = 8 * period
	// failover is long enough for a dead node to be evicted, and its rooms to run on another.
	failover = 7 * time.Second
)

var expect, pass = testkit.Expect, testkit.Pass

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const (
	pay   world.Command[int]    = "pay" // a room adds it to its pot, and publishes that
	pot   world.Var[int]        = "pot"
	heard world.Message[string] = "heard"
)

func gold(amount int) world.Bundle { return world.Bundle{Money: world.Money{"gold": amount}} }

type transfer struct {
	To     world.Address
	Amount int
}

// game is what the nodes of one test share. Its maps are town, cave and wood.
type game struct {
	t         *testing.T
	db        *memstore.DB
	bus       tally.Bus // nil if its one node is solitary
	rules     *world.Rules
	resources *world.Resources
	roomSize  int
	started   int
}

// run calls test on a fake clock. It may add to the rules before it starts a node.
func run(t *testing.T, test func(*game)) {
	synctest.Test(t, func(t *testing.T) {
		g := &game{t: t, db: memstore.New(), bus: tally.NewBus(), resources: &world.Resources{Items: map[int]world.Record[world.Item]{1: {}}}, roomSize: 100}
		for i := range 20 {
			maps.Copy(g.bus, tally.NewBus(fmt.Sprint("node", i)))
		}
		g.rules = builtin.Rules(g.resources, builtin.Edition)
		pay.Handle(g.rules, func(w *world.World, player *world.Entity, amount int) world.Refusal {
			if player != nil {
				return player.Exchange(world.Bundle{}, gold(amount))
			}
			pot.Set(w, pot.Get(w)+amount)
			heard.Publish(w, world.Everyone, fmt.Sprint(w.Map().Name, " has ", pot.Get(w)))
			return world.OK
		})
		g.rules.Inputs["transfer"] = world.Typed(func(w *world.World, player *world.Entity, t transfer) world.Refusal {
			if reason := player.Exchange(gold(t.Amount), world.Bundle{}); reason != world.OK {
				return reason
			}
			pay.Send(w, t.To, t.Amount)
			return world.OK
		})
		g.rules.Inputs["go"] = world.Typed(func(w *world.World, player *world.Entity, to world.Place) world.Refusal {
			w.Travel(player, to)
			return world.OK
		})
		test(g)
	})
}

// input adds one that is never refused, and whose value is text.
func (g *game) input(name string, rule func(w *world.World, player *world.Entity, text string)) {
	g.rules.Inputs[name] = world.Typed(func(w *world.World, player *world.Entity, text string) world.Refusal {
		rule(w, player, text)
		return world.OK
	})
}

// apart starts two nodes, with Ada and her town on the first, and Bo and his cave on the second.
func (g *game) apart() (a, b *node, ada, bo *client) {
	a = g.start()
	ada = a.join("ada", "town")
	b = g.start()
	bo = b.join("bo", "cave")
	expect(g.t, "the rooms of each", []any{a.rooms(), b.rooms()}, "[[town#1] [cave#1]]")
	return a, b, ada, bo
}

// node is a hub of tile rooms, where a token names an account.
type node struct {
	*tally.Node
	*game
	realm      *realm.Realm
	hub        *hub.Hub
	tiles      *tileroom.Game
	dictionary *bot.Dictionary
	id         string
	mute       atomic.Bool // what it sends on the bus is lost
	stop       func() error
}

func (g *game) start() *node {
	n := &node{game: g, id: fmt.Sprint("node", g.started)}
	g.started++
	n.Node = tally.NewNode(g.db.Store(n.id))
	knocks := hub.NewKnocks()
	terrain := map[string]*world.Map{}
	findMap := func(typed string) (string, bool) { return tileroom.FindMap(terrain, typed) }
	n.realm = realm.New(realm.Config{Store: n.Store, Rules: g.rules, FindMap: findMap, Knock: knocks.Add, Monitor: n.Monitor})
	config := tileroom.Config{
		Rules: g.rules, Resources: g.resources, Maps: terrain, StartMap: "town", TickRate: int(time.Second / period), SegmentSize: 16,
		Realm: n.realm, Monitor: n.Monitor, Log: n.Log,
	}
	for _, name := range []string{"town", "cave", "wood"} {
		spawn := world.Object{ID: 1, Class: "spawn", Area: image.Rect(1, 1, 2, 2)}
		config.Maps[name] = &world.Map{Name: name, Width: 4, Height: 4, Blocked: make([]bool, 16), Objects: []world.Object{spawn}}
	}
	own := packets.Additions{Inputs: slices.Collect(maps.Keys(g.rules.Inputs))}
	config.Dictionary = must(packets.ParseDictionary(must(os.ReadFile("../../network.json")), nil, own))
	n.tiles, n.dictionary = must(tileroom.New(config)), must(bot.ParseDictionary(string(config.Dictionary.JSON())))

	var bus cluster.Bus
	if g.bus != nil {
		bus = line{n}
	}
	member := must(cluster.Join(g.t.Context(), cluster.Config{
		Profile: storage.Profile{Protocol: n.tiles.Protocol().Version, Offers: n.tiles.Offers()}, Exclusive: bus == nil,
		Store: n.Store, Retrier: n.Retrier, Bus: bus, Clock: n.Clock, Log: n.Log, Stop: func(error) {},
		Probe: func(context.Context, string, string) (bool, error) { return false, errors.ErrUnsupported },
	}))
	n.hub = hub.New(hub.Config{
		Game: n.tiles, TickRate: config.TickRate, Grace: 20 * time.Second, Knocks: knocks,
		Member: member, Store: n.Store, Retrier: n.Retrier, Bus: bus, Clock: n.Clock, Monitor: n.Monitor, Log: n.Log,
		Settings: gateway.Settings{
			RoomSize: g.roomSize, MaxLag: time.Minute, Accounts: func(_ context.Context, token string) (string, error) { return token, nil },
		},
	})
	n.stop = sync.OnceValue(func() error {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		return errors.Join(n.hub.Close(ctx), member.Leave(ctx))
	})
	g.t.Cleanup(func() { n.stop() })
	pass(time.Second + period/2) // the others learn of it, and the test acts between ticks
	return n
}

// kill ends a node as a crash does: from now on, it neither stores nor says anything.
func (n *node) kill() {
	n.mute.Store(true)
	for _, method := range []string{"Renew", "Seat", "Assign", "Enter", "Letters", "Save", "Release"} {
		n.Store.Inject(method, tally.Fail(errors.New("killed")))
	}
	n.stop()
}

func (n *node) rooms() (open []string) {
	for _, status := range must(n.hub.Ask(n.t.Context(), n.id, inspect.Question{})).Rooms {
		open = append(open, status.Room.String())
	}
	return open
}

func (n *node) send(to world.Address, command string, value any, key string) error {
	return n.realm.Send(n.t.Context(), to, command, value, key)
}

// stored returns a field of a character's export, by its path.
func (n *node) stored(c *client, path string) string {
	return gjson.GetBytes(must(n.realm.Export(n.t.Context(), c.Character)), path).Raw
}

// line is a node's end of the bus.
type line struct{ *node }

func (l line) Messages() <-chan []byte { return l.bus[l.id] }
func (line) Unheard(string) bool       { return false }
func (line) Failure() error            { return nil }

func (l line) Send(node string, message []byte) {
	if !l.mute.Load() {
		l.bus.Send(node, message)
	}
}

// client is a gateway.Conn with no network.
type client struct {
	Character    int64
	node         *node
	query        url.Values
	handlers     map[string]func([]byte, func([]byte))
	disconnected func(server.Reason)

	mu       sync.Mutex
	mirror   *bot.Mirror
	messages []string
	ended    bool
	sequence int
}

func (n *node) connect(account, start string) (*client, error) {
	c := &client{
		node: n, query: url.Values{"token": {account}, "name": {account}, "map": {start}},
		handlers: map[string]func([]byte, func([]byte)){}, mirror: bot.NewMirror(n.dictionary),
	}
	return c, n.hub.Accept(n.t.Context(), c)
}

func (n *node) join(account, start string) *client {
	c := must(n.connect(account, start))
	c.handlers[n.tiles.Protocol().Join.Event](nil, nil)
	pass(moment)
	c.Character = must(n.realm.Account(n.t.Context(), account)).Character
	return c
}

func (c *client) address() world.Address { return world.Address{Character: c.Character} }

// emit sends an input, and does not wait.
func (c *client) emit(action string, value any) {
	c.sequence++
	c.handlers[c.node.tiles.Protocol().InputEvent]([]byte(c.node.dictionary.Input(c.sequence, action, string(must(json.Marshal(value))))), nil)
}

func (c *client) do(action string, value any) {
	c.emit(action, value)
	pass(moment)
}

func (c *client) leave() {
	c.end(server.ClientLeft)
	pass(moment)
}

// sees returns a copy of the client's mirror, which shares its maps.
func (c *client) sees() bot.Mirror {
	c.mu.Lock()
	defer c.mu.Unlock()
	return *c.mirror
}

func (c *client) gold() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.mirror.Balances["gold"]
}

// heard returns the messages since it was last called.
func (c *client) heard() (messages []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	messages, c.messages = c.messages, nil
	return messages
}

func (c *client) end(reason server.Reason) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.ended {
		c.ended = true
		go c.disconnected(reason) // as a socket does, since the gateway ends one under a lock
	}
}

func (*client) Auth() json.RawMessage                                    { return nil }
func (c *client) Query() url.Values                                      { return c.query }
func (c *client) OnRaw(event string, handler func([]byte, func([]byte))) { c.handlers[event] = handler }
func (c *client) OnDisconnect(handler func(server.Reason))               { c.disconnected = handler }
func (*client) Address() string                                          { return "127.0.0.1" }
func (*client) Tally() *atomic.Int32                                     { return new(atomic.Int32) }
func (*client) Backlog() (int, time.Duration)                            { return 0, 0 }
func (c *client) Disconnect()                                            { c.end(server.Kicked) }
func (c *client) Close()                                                 { c.end(server.ForcedClose) }

func (c *client) Hold(list []byte) { c.EmitRaw(list) }
func (*client) Flush()             {}

func (c *client) EmitRaw(event []byte) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := c.mirror.Apply(string(event)); err != nil {
		c.node.t.Errorf("%v: %s", err, event)
	}
	for _, message := range c.mirror.Messages {
		c.messages = append(c.messages, gjson.Parse(message.Value).String())
	}
}
