package world

import (
	"strings"
	"testing"
	"time"
)

func TestAnItemMovesInOneSaveAndShowsOnlyAfterIt(t *testing.T) {
	r := start(t, field(3, 3), nil, pt(1, 1))
	player := r.Player(1)
	equal(t, r.TakeSave(false) == nil, true)

	player.Give(Stack{coin, 5})
	stack, _ := player.Take(1, 2)
	item := r.Drop(Drop{Stack: stack, Tile: pt(1, 1)})
	equal(t, ids(r.tick().Entities), nil)
	save := r.TakeSave(false)
	equal(t, save.Characters[0].Inventory[0], Stack{coin, 3})
	equal(t, save.Ground[0].Stack, Stack{coin, 2})
	equal(t, save.Checkpoint, nil)
	equal(t, ids(r.tick().Entities), nil)
	r.Saved(save)
	equal(t, ids(r.tick().Entities), []int{player.ID(), item.ID()})

	r.Remove(item)
	equal(t, ids(r.tick().Entities), nil)
	save = r.TakeSave(false)
	equal(t, save.Taken, []int{item.ID()})
	r.Saved(save)
	equal(t, ids(r.tick().Entities), []int{item.ID()})
}

func TestChangesDuringASaveGoIntoTheNext(t *testing.T) {
	const score Var[int] = "score"
	r := start(t, field(1, 1), nil, pt(0, 0))
	player := r.Player(1)
	player.Award(1)
	score.Set(player, 1)
	first := r.TakeSave(false)
	before := toJSON(first)

	score.Set(player, 2)
	player.Award(2)
	player.Give(Stack{coin, 1})
	player.Give(Stack{coin, 1})
	equal(t, toJSON(first), before)
	r.Saved(first)
	second := r.TakeSave(false)
	equal(t, len(second.Characters), 1)
	equal(t, second.Characters[0].Inventory[0], Stack{coin, 2})
	equal(t, second.Characters[0].Medals, []int{1, 2})
}

func TestACheckpointTakesOnlyTheCharactersThatChanged(t *testing.T) {
	r := start(t, field(1, 1), nil, pt(0, 0), pt(0, 0))
	r.Player(2).SetHealth(3)
	equal(t, r.TakeSave(false) == nil, true)
	characters := r.TakeSave(true).Characters
	equal(t, len(characters), 1)
	equal(t, characters[0].Traits.Health, 3)
}

func TestLeavingSavesWhatEveryHookDid(t *testing.T) {
	rules := new(Rules)
	rules.OnLeave(func(w *World, player *Entity) { w.Travel(player, Place{Map: "inn"}) })
	rules.OnLeave(func(_ *World, player *Entity) { player.Give(Stack{coin, 1}) })
	r := start(t, field(1, 1), rules, pt(0, 0))
	r.play(Turn{Leaves: []int64{1}})
	save := r.TakeSave(false)
	equal(t, save.Left, []int64{1})
	equal(t, save.Characters[0].Place, Place{Map: "inn"})
	equal(t, save.Characters[0].Inventory[0], Stack{coin, 1})
}

func TestACrashNeverRestoresAMonsterBesideItsLoot(t *testing.T) {
	nest := Origin{Object: 1}
	for name, c := range map[string]struct {
		origin Origin
		die    func(*World, *Entity)
	}{
		"with no origin":     {Origin{}, (*World).Remove},
		"with one not spent": {nest, (*World).Remove},
		"with one spent":     {nest, func(w *World, e *Entity) { w.Spend(e.Origin(), time.Minute) }},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, drawn("N"), nil)
			monster := r.Spawn(1, pt(0, 0), c.origin, 1, 1)
			older := r.TakeSave(true).Checkpoint
			c.die(r.World, monster)
			r.Drop(Drop{Stack: Stack{coin, 1}})
			state := r.TakeSave(false).State
			if state.Checkpoint == nil {
				state.Checkpoint = older
			}
			r = open(t, r.Map(), nil, state)
			equal(t, r.Entity(monster.ID()) == nil, true)
			equal(t, r.GroundItems(), 1)
		})
	}
}

func TestIDsAreNotReusedAfterACrash(t *testing.T) {
	r := start(t, field(1, 1), nil)
	item := r.Drop(Drop{Stack: Stack{coin, 1}})
	r = open(t, r.Map(), nil, r.TakeSave(false).State)
	equal(t, r.Drop(Drop{Stack: Stack{coin, 1}}).ID(), item.ID()+1)
}

func TestRestoringOnAnEditedMap(t *testing.T) {
	r := start(t, drawn(
		"D.D....",
		".......",
		".......",
	), walkingRules(), pt(1, 1), pt(6, 2), pt(0, 2))
	kept, moved := r.Placed(Origin{Object: 1}), r.Placed(Origin{Object: 2})
	kept.SetSolid(true)
	moved.SetSolid(true)
	item := r.Drop(Drop{Stack: Stack{coin, 1}, Tile: pt(6, 0)})
	r.tick(moveTo(3, 1, pt(6, 2)))
	state, now := r.Snapshot(), r.now

	r = open(t, drawn(
		"D..D.",
		".#...",
		"..#..",
	), walkingRules(), state)
	r.now = now
	equal(t, r.wait(2*time.Second), []Refused{{3, 1, OutOfRange}})
	equal(t, r.Player(1).Tile(), pt(0, 1))
	equal(t, r.Player(2).Tile(), pt(4, 2))
	equal(t, r.Player(3).Tile(), pt(1, 2))
	equal(t, r.Entity(item.ID()).Tile(), pt(4, 0))
	equal(t, r.Entity(moved.ID()) == nil, true)
	equal(t, r.Placed(Origin{Object: 2}).Tile(), pt(3, 0))
	equal(t, []bool{r.Open(pt(0, 0)), r.Open(pt(2, 0))}, []bool{false, true})

	withoutDoors := open(t, r.Map(), nil, r.Snapshot())
	equal(t, withoutDoors.Open(pt(0, 0)), true)
}

func TestAllStaysInPlaceWhenAnInfiniteMapGrowsToTheTopLeft(t *testing.T) {
	before := drawn(
		"D...",
		"....",
	)
	after := drawn(
		"......",
		"..D...",
		"......",
	)
	before.Origin, after.Origin = pt(-16, 5), pt(-18, 4)

	r := start(t, before, walkingRules(), pt(1, 0), pt(0, 1), pt(2, 0))
	r.Placed(Origin{Object: 1}).SetSolid(true)
	item := r.Drop(Drop{Stack: Stack{coin, 1}, Tile: pt(3, 0)})
	r.play(Turn{Inputs: []Input{moveTo(2, 1, pt(3, 1))}, Leaves: []int64{1}})
	r.Player(3).WalkTo(pt(2, 1))
	away, state, now := r.TakeSave(false).Characters[0], r.Snapshot(), r.now
	equal(t, *away.Place.Tile, pt(-15, 5))

	r = open(t, after, walkingRules(), state)
	r.now = now
	r.play(Turn{Joins: []Character{away}})
	goal, _ := r.Player(2).Destination()
	equal(t, goal, pt(5, 2))
	equal(t, r.wait(time.Second), nil)
	equal(t, r.Player(1).Tile(), pt(3, 1))
	equal(t, r.Player(2).Tile(), pt(5, 2))
	equal(t, r.Player(3).Tile(), pt(4, 2))
	equal(t, r.Entity(item.ID()).Tile(), pt(5, 1))
	equal(t, r.Open(pt(2, 1)), false)
}

func TestADamagedStateIsRefused(t *testing.T) {
	for checkpoint, want := range map[string]string{
		`{`:                                     "reading the checkpoint",
		`{"entities":[null]}`:                   "entity 0 of the checkpoint is damaged",
		`{"entities":[{"id":4,"type":9}]}`:      "entity 4 of the checkpoint is damaged",
		`{"entities":[{"id":4,"type":3}]}`:      "entity 4 of the checkpoint is damaged",
		`{"entities":[{"id":4,"direction":4}]}`: "entity 4 of the checkpoint is damaged",
	} {
		if _, err := New(Config{Map: field(1, 1)}, State{Checkpoint: []byte(checkpoint)}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", checkpoint, err, want)
		}
	}
}
