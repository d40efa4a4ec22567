package rooms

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
	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/internal/store"
	"github.com/tilewire/tilewire/packets"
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

// testConfig has the built-in rules, and an input "mint" that gives coins. It lacks a store and a dictionary.
func testConfig() host.Config {
	rules := builtin.Rules()
	rules.Inputs["mint"] = func(_ *world.World, player *world.Entity, v world.Value) world.Refusal {
		count, _ := v.Int()
		player.Give(world.Stack{Item: coin, Count: count})
		return world.OK
	}
	return host.Config{
		Rules: rules, Maps: map[string]*world.Map{"yard": field("yard", 64)}, StartMap: "yard",
		Resources: &world.Resources{Items: map[int]world.Record[world.Item]{coin: {Fields: world.Item{Stack: 1000}}}},
		TickRate:  50, RoomSize: 100, SegmentSize: 16, Grace: time.Hour, MaxLag: time.Hour, Monitor: new(counts), Log: zap.NewNop(),
	}
}

func dictionaryFor(rules *world.Rules) *packets.Dictionary {
	own := packets.Additions{Inputs: slices.Collect(maps.Keys(rules.Inputs)), Exports: rules.Exports}
	return must(packets.ParseDictionary(must(os.ReadFile("../network.json")), nil, own))
}

type counts struct{ overruns, fellBehind, joinTimeouts, panics atomic.Int64 }

func (c *counts) Ticked(_ time.Duration, overran bool) {
	if overran {
		c.overruns.Add(1)
	}
}
func (c *counts) Sent(host.PacketKind, int) {}
func (c *counts) Refused(world.Refusal)     {}
func (c *counts) Saved(time.Duration)       {}
func (c *counts) FellBehind()               { c.fellBehind.Add(1) }
func (c *counts) RulePanicked()             { c.panics.Add(1) }
func (c *counts) JoinTimedOut()             { c.joinTimeouts.Add(1) }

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

// gatedStore is a real store that can be made slow, or to say that it fails.
type gatedStore struct {
	host.Store
	seat, enter, save gate
	failing           atomic.Bool
}

func (s *gatedStore) Seat(ctx context.Context, a host.Arrival) (host.Seat, error) {
	s.seat.pass()
	return s.Store.Seat(ctx, a)
}

func (s *gatedStore) Enter(ctx context.Context, lease host.Lease, character int64) (world.Character, int64, error) {
	s.enter.pass()
	return s.Store.Enter(ctx, lease, character)
}

func (s *gatedStore) Save(ctx context.Context, lease host.Lease, serial int64, save *world.Save) error {
	if s.save.pass(); s.failing.Load() {
		return s.Failure()
	}
	return s.Store.Save(ctx, lease, serial, save)
}

func (s *gatedStore) Failure() error {
	if s.failing.Load() {
		return errors.New("the disk is full")
	}
	return nil
}

// game is a hub with a real server and a real database.
type game struct {
	*Hub
	t             *testing.T
	io            *server.Server
	url, endpoint string
	store         *gatedStore
	counts        *counts
	logs          *observer.ObservedLogs
}

func startGame(t *testing.T, change func(*host.Config)) *game {
	t.Parallel()
	db := must(store.OpenSQLite(t.Context(), t.TempDir(), zap.NewNop()))
	must(db.Renew(t.Context(), store.Heartbeat{Lease: time.Hour}))
	core, logs := observer.New(zap.InfoLevel)
	g := &game{t: t, io: server.New(server.Options{Logger: zap.NewNop()}), store: &gatedStore{Store: db}, counts: new(counts), logs: logs}
	config := testConfig()
	config.Store, config.Monitor, config.Log = g.store, g.counts, zap.New(core)
	if change != nil {
		change(&config)
	}
	config.Dictionary = dictionaryFor(config.Rules)
	g.Hub = must(New(g.io, config))
	web := httptest.NewServer(g.io)
	g.url, g.endpoint = web.URL, must(bot.Endpoint(web.URL))
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		err := g.Close(ctx)
		cancel() // which cuts a client that has stopped reading
		g.io.Shutdown(ctx)
		web.Close()
		if err := errors.Join(err, db.Close()); err != nil {
			t.Error(err)
		}
	})
	return g
}

// population counts the seats and the players of all open rooms.
func (g *game) population() (rooms, members int) {
	answer := must(g.Ask(g.t.Context(), g.store.Node(), host.Question{}))
	for _, room := range answer.Rooms {
		members += room.Players
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return len(g.rooms), members
}

func (g *game) awaitPopulation(want int) {
	g.t.Helper()
	eventually(g.t, "the number of players", func() bool {
		rooms, members := g.population()
		return members == want && (want > 0 || rooms == 0)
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
