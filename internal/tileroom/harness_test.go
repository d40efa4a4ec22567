package tileroom

import (
	"bytes"
	"context"
	"image"
	"maps"
	"os"
	"slices"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// The ids of the test game's resources.
const coin, rat, firstBlood, shout = 1, 1, 1, 1

var (
	yard  = storage.RoomID{Name: "yard", Instance: 1}
	epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// field is an open map whose players start on tile 1,1.
func field(name string, side int, objects ...world.Object) *world.Map {
	objects = append(objects, world.Object{Class: "spawn", Area: image.Rect(1, 1, 2, 2)})
	for i := range objects {
		objects[i].ID = i + 1
	}
	return &world.Map{Name: name, Width: side, Height: side, Blocked: make([]bool, side*side), Objects: objects}
}

// ratHole keeps one rat beside the spawn.
var ratHole = world.Object{Class: "monster", Monster: rat, Area: image.Rect(2, 1, 3, 2)}

// testConfig has the built-in rules, an input "mint" that gives coins, and "die". Its rats stand still, and die of one blow.
func testConfig(objects ...world.Object) Config {
	rules := builtin.Rules(nil, builtin.Edition)
	rules.Inputs["mint"] = func(_ *world.World, player *world.Entity, v world.Value) world.Refusal {
		count, _ := v.Int()
		player.Give(world.Stack{Item: coin, Count: count})
		return world.OK
	}
	rules.Inputs["die"] = func(w *world.World, player *world.Entity, _ world.Value) world.Refusal {
		w.Hurt(player, nil, player.Health(), false)
		return world.OK
	}
	return Config{
		Rules: rules, Maps: map[string]*world.Map{"yard": field("yard", 64, objects...)}, StartMap: "yard", TickRate: 50, SegmentSize: 16,
		Resources: &world.Resources{
			Items:     map[int]world.Record[world.Item]{coin: {Fields: world.Item{Stack: 1000}}},
			Monsters:  map[int]world.Record[world.Monster]{rat: {Fields: world.Monster{Health: 1, Respawn: 2, Behaviour: "none", Loot: []world.Loot{{Item: coin}}}}},
			Medals:    map[int]world.Record[world.Medal]{firstBlood: {Fields: world.Medal{Kills: 1}}},
			Abilities: map[int]world.Record[world.Ability]{shout: {Fields: world.Ability{Cooldown: 600}}},
		},
	}
}

// counts is a monitor of what a room reports.
type counts struct {
	inspect.Monitor
	sent, refused, panics int
}

func (c *counts) Sent(_ inspect.PacketKind, size int) { c.sent += size }
func (c *counts) Refused(string)                      { c.refused++ }

func (c *counts) Count(event inspect.Event) {
	if event == inspect.RulePanicked {
		c.panics++
	}
}

// database keeps one room's saves, as a store would.
type database struct {
	checkpoint []byte
	characters map[int64]storage.Character
	seated     map[int64]bool
	ground     map[int]storage.GroundItem
	marks      map[[2]int]storage.Mark
}

func (d *database) store(s *storage.Save) {
	if s.Checkpoint != nil {
		d.checkpoint = s.Checkpoint
	}
	for _, c := range s.Characters {
		d.characters[c.ID] = c
	}
	for _, id := range s.Left {
		delete(d.seated, id)
	}
	for _, id := range s.Taken {
		delete(d.ground, id)
	}
	for _, item := range s.Ground {
		d.ground[item.ID] = item
	}
	for _, mark := range s.Marks {
		d.marks[[2]int{mark.Object, mark.Index}] = mark
	}
}

func (d *database) load() storage.State {
	state := storage.State{Checkpoint: d.checkpoint, Ground: slices.Collect(maps.Values(d.ground)), Marks: slices.Collect(maps.Values(d.marks))}
	for _, id := range slices.Sorted(maps.Keys(d.seated)) {
		state.Characters = append(state.Characters, d.characters[id])
	}
	return state
}

func newCharacter(id int64) storage.Character {
	return storage.Character{ID: id, Place: []byte(`{"map":"yard"}`), Traits: []byte(`{}`), Medals: []byte(`[]`)}
}

// stepper stands in for the runner: it steps one room on a clock of its own, and is its Output.
type stepper struct {
	*room
	t          testing.TB
	game       *Game
	dictionary *bot.Dictionary
	counts     *counts
	logs       *observer.ObservedLogs
	db         database

	next      runner.Turn
	period    time.Duration
	show      func(character int64, frame link.Frame)
	clients   map[int64]*client
	published []link.Notice
	answered  []func()
	departed  []int64       // since the last save was taken
	inFlight  *storage.Save // taken, and not yet stored
}

func newStepper(t testing.TB, config Config) *stepper { return newStepperWith(t, config, "{}") }

func newStepperWith(t testing.TB, config Config, network string) *stepper {
	core, logs := observer.New(zap.InfoLevel)
	s := &stepper{t: t, counts: new(counts), logs: logs, next: runner.Turn{Now: epoch}, period: time.Second / time.Duration(config.TickRate), db: database{
		checkpoint: []byte(`{"chance":1}`), // so that every run has the same luck
		characters: map[int64]storage.Character{}, seated: map[int64]bool{}, ground: map[int]storage.GroundItem{}, marks: map[[2]int]storage.Mark{},
	}}
	own := packets.Additions{Inputs: slices.Collect(maps.Keys(config.Rules.Inputs)), Exports: config.Rules.Exports}
	config.Dictionary = must(packets.ParseDictionary(must(os.ReadFile("../../network.json")), []byte(network), own))
	config.Monitor, config.Log = s.counts, zap.New(core)
	s.game, s.dictionary, s.show = must(New(config)), must(bot.ParseDictionary(string(config.Dictionary.JSON()))), s.showClient
	s.reopen()
	t.Cleanup(func() { s.Close() })
	return s
}

// reopen starts from the database, and so forgets what was not stored, as a crash does.
func (s *stepper) reopen() {
	s.t.Helper()
	opened, err := s.game.Open(yard, s.db.load(), s)
	if err != nil {
		s.t.Fatal(err)
	}
	if s.room != nil {
		s.Close()
	}
	s.room, s.clients, s.departed, s.inFlight = opened.(*room), map[int64]*client{}, nil, nil
}

func (s *stepper) Send(character int64, frame link.Frame) { s.show(character, frame) }
func (s *stepper) Depart(character int64)                 { s.departed = append(s.departed, character) }

func (s *stepper) Publish(notices []link.Notice) { s.published = append(s.published, notices...) }

// Call does the work at once, so its result is in the next step.
func (s *stepper) Call(work func(context.Context), done func()) {
	work(s.t.Context())
	s.answered = append(s.answered, done)
}

func (s *stepper) step() {
	answered := s.answered
	s.next.Notices, s.published, s.answered = s.published, nil, nil
	for _, done := range answered {
		done()
	}
	s.Step(&s.next)
	s.next = runner.Turn{Now: s.next.Now.Add(s.period), CannotSave: s.next.CannotSave, Inputs: s.next.Inputs[:0]}
}

// beginSave takes a save, unless one is being stored.
func (s *stepper) beginSave(checkpoint bool) {
	if s.inFlight == nil {
		if s.inFlight = s.TakeSave(checkpoint); s.inFlight != nil {
			s.inFlight.Left, s.departed = s.departed, nil
		}
	}
}

func (s *stepper) finishSave() {
	if s.inFlight != nil {
		s.db.store(s.inFlight)
		s.inFlight = nil
		s.Saved()
	}
}

func (s *stepper) save(checkpoint bool) {
	s.beginSave(checkpoint)
	s.finishSave()
}

// run steps for a time, with a database that takes each save at once.
func (s *stepper) run(d time.Duration) {
	for range d / s.period {
		s.save(false)
		s.step()
	}
}

// client rebuilds the room from one link's frames.
type client struct {
	*bot.Mirror
	room      *stepper
	character int64
	plain     *bot.Mirror // of the frames' JSON, for a client that gets them packed
	frames    []string    // as JSON
	refused   map[int]string
	sent      int // the latest sequence
}

// connect adds a new link to the next turn, and a join if the character has no seat.
func (s *stepper) connect(character int64) *client {
	if !s.db.seated[character] {
		if _, known := s.db.characters[character]; !known {
			s.db.characters[character] = newCharacter(character)
		}
		s.db.seated[character], s.next.Joins = true, append(s.next.Joins, s.db.characters[character])
	}
	s.next.Connects = append(s.next.Connects, runner.Connect{Character: character, Packed: character%2 == 0})
	s.clients[character] = &client{Mirror: bot.NewMirror(s.dictionary), plain: bot.NewMirror(s.dictionary), room: s, character: character, refused: map[int]string{}}
	return s.clients[character]
}

func (s *stepper) join(character int64) *client {
	c := s.connect(character)
	s.step()
	return c
}

func (s *stepper) showClient(character int64, frame link.Frame) {
	c := s.clients[character]
	mapInits := c.MapInits
	err := c.Apply(string(frame.Data))
	if err != nil || !bytes.HasPrefix(frame.Data, frame.Shared) || frame.Whole != (c.MapInits > mapInits) || frame.Tick != c.Tick {
		s.t.Fatalf("tick %d: %v: %s, shared %s, whole %t, tick %d", s.world.Tick(), err, frame.Data, frame.Shared, frame.Whole, frame.Tick)
	}
	expect(s.t, "the frame is packed", frame.Plain != nil, character%2 == 0)
	if frame.Plain != nil {
		frame.Data = frame.Plain
		expect(s.t, "the JSON's fault", c.plain.Apply(string(frame.Plain)), nil)
		expectSame(s.t, c.Mirror, c.plain)
	}
	c.frames = append(c.frames, string(frame.Data))
	for _, r := range c.Refused {
		c.refused[r.Sequence] = r.Reason
	}
}

// send adds an input to the next turn.
func (c *client) send(action, value string) {
	c.sent++
	in := link.Input{Sequence: c.sent, Action: action, Value: []byte(value)}
	c.room.next.Inputs = append(c.room.next.Inputs, runner.Input{Character: c.character, Input: in})
}

// do runs a step with an input, and returns the reason for which that refused it.
func (c *client) do(action, value string) string {
	c.send(action, value)
	c.room.step()
	return c.refused[c.sent]
}

func (c *client) coins() int { return c.Inventory[1][1] }

// sees returns the ids of the entities of a type.
func (c *client) sees(kind string) (ids []int) {
	for id, e := range c.Entities {
		if c.Field(e, "type") == `"`+kind+`"` {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

// expect fails the test unless a value is the wanted one.
func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}
