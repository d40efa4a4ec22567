// Package tileroom is the tile world as a room type: it steps a [world.World],
// turns its state into rows and back, and tells each player what it can see.
// It knows nothing of leases, nodes, sockets or goroutines.
package tileroom

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"
	"golang.org/x/time/rate"

	"github.com/tilewire/tilewire/internal/builtin/content"
	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// Config is what a Game is made of. Only Realm, Record and SameChance may be zero.
type Config struct {
	Dictionary *packets.Dictionary
	Rules      *world.Rules
	Resources  *world.Resources
	Maps       map[string]*world.Map // at the start; SetMaps does not change this field
	StartMap   string

	TickRate, SegmentSize int
	SameChance            bool // every run seeds a new room alike, for a game's tests

	Realm   world.Realm                 // for the work of calls
	Record  func(*world.World) Recorder // starts a recording from the world's present state
	Monitor inspect.Monitor
	Log     *zap.Logger
}

// Game is a runner.Type whose rooms are the instances of its maps. It is safe for concurrent use.
type Game struct {
	config    Config
	fields    []packets.Field[*replica]
	private   []world.Var[json.RawMessage] // Rules.Private
	deadlines *deadlines
	protocol  *gateway.Protocol

	faults, callFailures *rate.Limiter // of what all rooms log
	noEntrances          sync.Map      // the names of the maps that have been logged as none

	setting  sync.Mutex                          // held by SetMaps
	terrains atomic.Pointer[map[string]*terrain] // replaced whole, so that rooms read it with no lock
}

var (
	_ runner.Type  = (*Game)(nil)
	_ gateway.Game = (*Game)(nil)
)

// New makes a game.
func New(config Config) (*Game, error) {
	switch {
	case config.TickRate < 1 || config.SegmentSize < 1:
		return nil, errors.New("the tick rate and the segment size must be at least 1")
	case config.Maps[config.StartMap] == nil:
		return nil, fmt.Errorf("there is no map %q to start on", config.StartMap)
	}
	protocol, err := ownProtocol(config)
	if err != nil {
		return nil, err
	}
	g := &Game{config: config, protocol: protocol, fields: exportedFields(config.Dictionary.Exports(), config.Rules.Private), deadlines: newDeadlines(config.Resources)}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(config.Rules.Private))) {
		g.private = append(g.private, world.Var[json.RawMessage](name))
	}
	g.faults, g.callFailures = rate.NewLimiter(10, 1000), rate.NewLimiter(1, 10)
	g.terrains.Store(&map[string]*terrain{})
	g.SetMaps(config.Maps)
	return g, nil
}

// SetMaps replaces or adds maps. The open rooms of a replaced one then report that they are outdated.
func (g *Game) SetMaps(changed map[string]*world.Map) {
	g.setting.Lock()
	defer g.setting.Unlock()
	terrains := maps.Clone(*g.terrains.Load())
	for name, m := range changed {
		terrains[name] = newTerrain(m, g.config.Dictionary, g.config.SegmentSize)
	}
	g.terrains.Store(&terrains)
}

// Offers lists the maps by name.
func (g *Game) Offers() (offers []storage.Offer) {
	terrains := *g.terrains.Load()
	for _, name := range slices.Sorted(maps.Keys(terrains)) {
		offers = append(offers, offerOf(name, terrains[name]))
	}
	return offers
}

func offerOf(name string, t *terrain) storage.Offer {
	return storage.Offer{Name: name, Entrance: content.IsEntrance(t.Map)}
}

// Check implements runner.Type. Its error is a *storage.RowError.
func (g *Game) Check(c storage.Character) error {
	_, err := decodeCharacter(c)
	return err
}

// Open implements runner.Type. A damaged row gives a *storage.RowError.
func (g *Game) Open(id storage.RoomID, stored storage.State, out runner.Output) (runner.Room, error) {
	t := g.terrain(id.Name)
	if t == nil {
		return nil, fmt.Errorf("there is no map %q", id.Name)
	}
	config := world.Config{Map: t.Map, Instance: id.Instance, Resources: g.config.Resources, Rules: g.config.Rules, Seed: rand.Uint64()}
	if g.config.SameChance {
		config.Seed = uint64(id.Instance)
	}
	w, characters, err := decodeWorld(id, config, stored)
	if err != nil {
		return nil, err
	}
	grid := newInterestGrid(t, g.fields)
	r := &room{
		game: g, lanes: map[string]*lane{},
		world: w, out: out, record: g.config.Record, monitor: g.config.Monitor, deadlines: g.deadlines,
		log:         g.config.Log.With(zap.Stringer("room", id)),
		outdated:    func() bool { return g.terrain(id.Name) != t },
		broadcaster: broadcaster{grid: grid, dictionary: g.config.Dictionary, out: out, packing: newPacking(grid)},
	}
	r.open(characters)
	return r, nil
}

// terrain returns nil for a map that the game lacks.
func (g *Game) terrain(name string) *terrain { return (*g.terrains.Load())[name] }
