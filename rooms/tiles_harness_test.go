package rooms_test

import (
	"context"
	"errors"
	"image"
	"maps"
	"net/http/httptest"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/memstore"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/server"
	"github.com/tilewire/tilewire/world"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience only bounds a failure: a test that passes never waits it out.
const patience = time.Minute

const coin = 1

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never happened: " + what)
		}
	}
}

// field is an open map whose players start on tile 1,1.
func field(name string, side int, objects ...world.Object) *world.Map {
	objects = append(objects, world.Object{Class: "spawn", Area: image.Rect(1, 1, 2, 2)})
	for i := range objects {
		objects[i].ID = i + 1
	}
	return &world.Map{Name: name, Width: side, Height: side, Blocked: make([]bool, side*side), Objects: objects}
}

// setup is what a test may choose of its game.
type setup struct {
	tileroom.Config
	gateway.Settings
	Grace time.Duration
}

// newSetup has the built-in rules, and an input "mint" that gives coins.
func newSetup() setup {
	rules := builtin.Rules(nil, builtin.Edition)
	rules.Inputs["mint"] = func(_ *world.World, player *world.Entity, v world.Value) world.Refusal {
		count, _ := v.Int()
		player.Give(world.Stack{Item: coin, Count: count})
		return world.OK
	}
	return setup{
		Config: tileroom.Config{
			Rules: rules, Maps: map[string]*world.Map{"yard": field("yard", 64)}, StartMap: "yard", TickRate: 50, SegmentSize: 16,
			Resources: &world.Resources{Items: map[int]world.Record[world.Item]{coin: {Fields: world.Item{Stack: 1000}}}},
		},
		Settings: gateway.Settings{RoomSize: 100, MaxLag: time.Hour}, Grace: time.Hour,
	}
}

func dictionaryFor(rules *world.Rules) *packets.Dictionary {
	own := packets.Additions{Inputs: slices.Collect(maps.Keys(rules.Inputs)), Exports: rules.Exports}
	return must(packets.ParseDictionary(must(os.ReadFile("../network.json")), nil, own))
}

type counts struct{ events [inspect.Events]atomic.Int64 }

func (*counts) Ticked(time.Duration, bool)   {}
func (*counts) Sent(inspect.PacketKind, int) {}
func (*counts) Refused(string)               {}
func (*counts) Saved(time.Duration)          {}
func (c *counts) Count(event inspect.Event)  { c.events[event].Add(1) }

// gate holds up its callers while it is shut.
type gate struct {
	sync.RWMutex
	waiting atomic.Int64
}

func (g *gate) pass() {
	g.waiting.Add(1)
	g.RLock()
	g.waiting.Add(-1)
	g.RUnlock()
}

// shut returns what opens it, which the test's end does too.
func (g *gate) shut(t *testing.T) (open func()) {
	g.Lock()
	open = sync.OnceFunc(g.Unlock)
	t.Cleanup(open)
	return open
}

func (g *gate) awaitCaller(t *testing.T) {
	t.Helper()
	eventually(t, "a call at the gate", func() bool { return g.waiting.Load() > 0 })
}

// gatedStore can be made slow, or to fail its saves and logins.
type gatedStore struct {
	storage.Store
	seat, enter, save gate
	failing           atomic.Bool
	loginFailure      atomic.Pointer[error]
}

func (s *gatedStore) Login(ctx context.Context, identity string) (storage.Login, error) {
	if failure := s.loginFailure.Load(); failure != nil {
		return storage.Login{}, *failure
	}
	return s.Store.Login(ctx, identity)
}

func (s *gatedStore) Seat(ctx context.Context, a storage.Arrival) (storage.Seat, error) {
	s.seat.pass()
	return s.Store.Seat(ctx, a)
}

func (s *gatedStore) Enter(ctx context.Context, opening storage.Opening, characters []int64) ([]storage.Character, error) {
	s.enter.pass()
	return s.Store.Enter(ctx, opening, characters)
}

func (s *gatedStore) Save(ctx context.Context, opening storage.Opening, serial int64, save *storage.Save) error {
	if s.save.pass(); s.failing.Load() {
		return errors.New("the disk is full")
	}
	return s.Store.Save(ctx, opening, serial, save)
}

// game is a solitary node's hub, on a real server.
type game struct {
	*rooms.Hub
	t             *testing.T
	io            *server.Server
	url, endpoint string
	dictionary    *packets.Dictionary
	store         *gatedStore
	counts        *counts
	logs          *observer.ObservedLogs
}

func startGame(t *testing.T, change func(*setup)) *game {
	t.Parallel()
	s := newSetup()
	if change != nil {
		change(&s)
	}
	core, logs := observer.New(zap.InfoLevel)
	g := &game{
		t: t, io: server.New(server.Options{Logger: zap.New(core)}), dictionary: dictionaryFor(s.Rules),
		store: &gatedStore{Store: memstore.New().Store("solitary")}, counts: new(counts), logs: logs,
	}
	s.Dictionary, s.Monitor, s.Log = g.dictionary, g.counts, zap.New(core)
	tiles, steady := must(tileroom.New(s.Config)), clock.New(clock.System{}, func(time.Duration, bool) {})
	retrier := &storage.Retrier{Clock: steady, Log: s.Log}
	member := must(cluster.Join(t.Context(), cluster.Config{
		Profile:   storage.Profile{Protocol: tiles.Protocol().Version, Offers: tiles.Offers()},
		Exclusive: true, Store: g.store, Retrier: retrier, Clock: steady, Log: s.Log,
	}))
	g.Hub = must(rooms.New(g.io, hub.Config{
		Game: tiles, TickRate: s.TickRate, Grace: s.Grace, Settings: s.Settings,
		Member: member, Store: g.store, Retrier: retrier, Clock: steady, Monitor: g.counts, Log: s.Log,
	}))
	web := httptest.NewServer(g.io)
	g.url, g.endpoint = web.URL, must(bot.Endpoint(web.URL))
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		if err := g.Close(ctx); err != nil {
			t.Error(err)
		}
		cancel() // which cuts a client that has stopped reading
		g.io.Shutdown(ctx)
		web.Close()
	})
	return g
}

func (g *game) status() inspect.Answer {
	return must(g.Ask(g.t.Context(), g.store.Node(), inspect.Question{}))
}

// population counts the open rooms, and their players. It waits out a room that is too busy to answer.
func (g *game) population() (open, players int) {
	g.t.Helper()
	var statuses []inspect.RoomStatus
	eventually(g.t, "every room answers", func() bool {
		statuses = g.status().Rooms
		return !slices.ContainsFunc(statuses, func(room inspect.RoomStatus) bool { return room.Stalled })
	})
	for _, room := range statuses {
		players += room.Players
	}
	return len(statuses), players
}

func (g *game) awaitPopulation(want int) {
	g.t.Helper()
	eventually(g.t, "the number of players", func() bool {
		open, players := g.population()
		return players == want && (want > 0 || open == 0)
	})
}

// player is a client that reads only when the test asks it to.
type player struct {
	*bot.Player
	t       *testing.T
	refused map[int]string
}

// join takes pairs of a name and a value for auth, and returns once the private state has come too.
func (g *game) join(auth ...string) *player {
	g.t.Helper()
	p, err := g.tryJoin(auth...)
	if err != nil {
		g.t.Fatal(err)
	}
	p.do("stop", "1")
	return p
}

func (g *game) tryJoin(auth ...string) (*player, error) {
	ctx, cancel := context.WithTimeout(g.t.Context(), patience)
	defer cancel()
	given := map[string]string{}
	for pair := range slices.Chunk(auth, 2) {
		given[pair[0]] = pair[1]
	}
	p, err := bot.Join(ctx, g.endpoint, given)
	if err == nil {
		g.t.Cleanup(p.Close)
	}
	return &player{p, g.t, map[int]string{}}, err
}

func (p *player) until(holds func() bool) {
	p.t.Helper()
	defer time.AfterFunc(patience, p.Close).Stop()
	for !holds() {
		if _, err := p.Read(); err != nil {
			p.t.Fatal(err)
		}
		for _, r := range p.Refused {
			p.refused[r.Sequence] = r.Reason
		}
	}
}

// do sends an input, and returns the reason for which its tick refused it.
func (p *player) do(action, value string) string {
	p.t.Helper()
	sequence := must(p.Send(action, value))
	p.until(func() bool { return p.Sequence >= sequence })
	return p.refused[sequence]
}

func (p *player) coins() int { return p.Inventory[1][1] }

// sees returns the entities of a type, by their ids.
func (p *player) sees(kind string) (ids []int) {
	for id, e := range p.Entities {
		if p.Field(e, "type") == `"`+kind+`"` {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}
