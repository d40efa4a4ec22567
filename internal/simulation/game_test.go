package simulation

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"os"
	"slices"
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/realm"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

const (
	tickRate = 10
	mapSide  = 8

	// The ids of two events in version 0. Each later version adds one.
	firstGameEvent, firstInputEvent = 100, 200
)

// Players keep to two tiles, so that all items are within their reach.
var floor = image.Rect(1, 1, 3, 2)

// Each version of the game has the first two maps, and one of the others.
var mapNames = []string{"town", "cave", "fair", "market"}

var defaultDictionary = sync.OnceValue(func() []byte { return must(os.ReadFile("../../network.json")) })

// tileWorld returns a version of the game. Each has another dictionary, price, wall and list of maps than the last.
func tileWorld(version int) tileroom.Config {
	rules := builtin.Rules(nil, builtin.Edition)
	rules.Inputs["mint"] = func(_ *world.World, player *world.Entity, v world.Value) world.Refusal {
		item, _ := v.Int() // each is asked for once, so an item's id tells it from all others
		player.Give(world.Stack{Item: item, Count: 1})
		return world.OK
	}
	rules.Inputs["travel"] = func(w *world.World, player *world.Entity, v world.Value) world.Refusal {
		name, _ := v.Text()
		w.Travel(player, world.Place{Map: name})
		return world.OK
	}
	addMoney(rules)
	addDungeon(rules)
	grounds := map[string]*world.Map{}
	for _, name := range []string{mapNames[0], mapNames[1], mapNames[2+version%2]} {
		grounds[name] = &world.Map{
			Name: name, Width: mapSide, Height: mapSide, Blocked: make([]bool, mapSide*mapSide), Objects: []world.Object{{ID: 1, Class: "spawn", Area: floor}},
		}
		grounds[name].Blocked[(mapSide-1)*mapSide+version%mapSide] = true
	}
	ids := fmt.Appendf(nil, `{"game":{"id":%d,"clientToSeverData":%d},"input":{"mint":%[1]d}}`, firstGameEvent+version, firstInputEvent+version)
	return tileroom.Config{
		Dictionary: must(packets.ParseDictionary(defaultDictionary(), ids, packets.Additions{Inputs: slices.Collect(maps.Keys(rules.Inputs))})),
		Resources:  &world.Resources{Items: map[int]world.Record[world.Item]{1: {JSON: fmt.Appendf(nil, `{"price":%d}`, version)}}},
		Rules:      rules, Maps: grounds, StartMap: mapNames[0], TickRate: tickRate, SegmentSize: mapSide,
	}
}

// addDungeon lets players into a private instance for a moment. Nothing may be dropped there, since it would be deleted with it.
func addDungeon(r *world.Rules) {
	r.Inputs["delve"] = func(w *world.World, player *world.Entity, _ world.Value) world.Refusal {
		w.Travel(player, world.Place{Map: mapNames[1], Private: "party"})
		return world.OK
	}
	drop := r.Inputs["drop"]
	r.Inputs["drop"] = func(w *world.World, player *world.Entity, v world.Value) world.Refusal {
		if w.Private() {
			return world.Invalid
		}
		return drop(w, player, v)
	}
	r.OnTick(func(w *world.World) {
		if w.Private() && w.Tick() == 2*tickRate {
			w.Finish()
		}
	})
}

// game is the tile world, with the audit watching what its rooms send.
type game struct {
	*tileroom.Game
	store *store
}

func newGame(p *process, s *store, knocks *hub.Knocks, log *zap.Logger) game {
	config := tileWorld(p.version)
	config.Monitor, config.Log = p.sim.audit, log
	findMap := func(typed string) (string, bool) { return tileroom.FindMap(config.Maps, typed) }
	config.Realm = realm.New(realm.Config{Store: s, Rules: config.Rules, FindMap: findMap, Knock: knocks.Add, Monitor: p.sim.audit})
	return game{must(tileroom.New(config)), s}
}

func (g game) Open(id storage.RoomID, state storage.State, out runner.Output) (runner.Room, error) {
	epoch, _ := g.store.epochs.Load(id)
	p := g.store.process
	return g.Game.Open(id, state, &watchedOutput{
		Output: out, process: p, origin: origin{Room: id, Epoch: epoch.(int64), Version: p.version}, present: map[int64]bool{},
	})
}

// origin is one opening of a room. Its JSON follows each whole view, after a line break, for the player to check.
type origin struct {
	Room    storage.RoomID
	Epoch   int64
	Version int
}

type watchedOutput struct {
	runner.Output
	process *process
	origin  origin
	present map[int64]bool // characters that have had a whole view, and have not departed
}

func (o *watchedOutput) Send(character int64, frame link.Frame) {
	if o.process.alive.Err() != nil {
		return
	}
	if frame.Whole {
		o.present[character] = true
		frame.Data = slices.Concat(frame.Data, []byte("\n"), must(json.Marshal(o.origin)))
	}
	audit := o.process.sim.audit
	audit.roomShown(o.origin, o.process)
	if o.present[character] {
		audit.characterShown(character, o.origin, frame.Whole)
	}
	o.Output.Send(character, frame)
}

func (o *watchedOutput) Depart(character int64) {
	delete(o.present, character)
	o.Output.Depart(character)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
