package builtin_test

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tilewire/tilewire/world"
)

const coin, sword, mail, axe, rat = 1, 2, 3, 6, 5

// cell is so small that most things are within reach.
func cell() *world.Map {
	tile := func(x, y int) image.Rectangle { return image.Rect(x, y, x+1, y+1) }
	return &world.Map{Name: "cell", Width: 3, Height: 2, Blocked: make([]bool, 6), Objects: []world.Object{
		{ID: 1, Class: "chest", Area: tile(1, 0), Stacks: []world.Stack{{Item: coin, Count: 10}, {Item: sword, Count: 1}, {Item: axe, Count: 2}}},
		{ID: 2, Class: "item", Area: tile(0, 1), Stacks: []world.Stack{{Item: mail, Count: 1}}},
		{ID: 3, Class: "monster", Area: image.Rect(0, 0, 2, 2), Monster: rat, Properties: world.Properties{"count": "2"}},
		{ID: 4, Class: "door", Area: tile(2, 0)},
		{ID: 5, Class: "portal", Area: tile(2, 1)},
		{ID: 6, Class: "spawn", Area: image.Rect(0, 0, 2, 2)},
	}}
}

func newCell(t *rapid.T) *room {
	r := newRoom(t, cell())
	r.config.Seed = rapid.Uint64().Draw(t, "seed")
	for id := range int64(3) {
		r.db.characters[id+1] = world.Character{ID: id + 1}
	}
	r.open()
	return r
}

// plan fills the next turn with joins, leaves and inputs, most of them sensible.
func (r *room) plan(t *rapid.T) {
	small := func() int { return rapid.IntRange(0, 2).Draw(t, "n") }
	entity := func(of world.Type) int {
		ids := []int{}
		for e := range r.Entities(of) {
			ids = append(ids, e.ID())
		}
		return rapid.SampledFrom(append(ids, 1)).Draw(t, "id")
	}
	values := map[string]func() any{
		"moveTo": func() any { return []int{small(), small()} }, "stop": func() any { return 1 },
		"use": func() any { return entity(world.TypeUsable) }, "pickUp": func() any { return entity(world.TypeItem) },
		"attack": func() any { return entity(world.TypeMonster) }, "ability": func() any { return []int{1, entity(world.TypeMonster)} },
		"drop": func() any { return []int{1 + small(), 1 + small()} }, "equip": func() any { return 1 + small() }, "unequip": func() any { return 1 + small() },
	}
	for id := int64(1); id <= 3; id++ {
		if !r.db.seated[id] {
			r.join(id)
		} else if rapid.IntRange(0, 19).Draw(t, "leave") == 7 {
			r.next.Leaves = append(r.next.Leaves, id)
		}
		for _, action := range rapid.SliceOfN(rapid.SampledFrom(slices.Sorted(maps.Keys(values))), 1, 3).Draw(t, "actions") {
			value, _ := json.Marshal(values[action]())
			r.next.Inputs = append(r.next.Inputs, world.Input{Character: id, Action: action, Value: value})
		}
	}
	r.next.Now = r.next.Now.Add(time.Duration(small()) * 2 * tickTime)
}

// totals counts every item that is stored, or that an object of the map still holds.
func (r *room) totals() map[int]int {
	totals := map[int]int{}
	add := func(stacks ...world.Stack) {
		for _, s := range stacks {
			totals[s.Item] += s.Count
		}
	}
	for _, c := range r.db.characters {
		add(c.Inventory[:]...)
		for _, item := range c.Equipment {
			totals[item]++
		}
	}
	for _, item := range r.db.ground {
		add(item.Stack)
	}
	for _, o := range r.config.Map.Objects {
		if _, spent := r.db.marks[world.Origin{Object: o.ID}]; !spent {
			add(o.Stacks...)
		}
	}
	delete(totals, 0)
	return totals
}

func TestItemTotalsSurviveInputsAndCrashes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newCell(t)
		// Each rat lives once, so its coin is in the total until its death is stored.
		kind := r.config.Resources.Monsters[rat]
		kind.Fields.Respawn = 1e6
		r.config.Resources.Monsters[rat] = kind
		count := func() string {
			totals := r.totals()
			for i := range 2 {
				if _, dead := r.db.marks[world.Origin{Object: 3, Index: i}]; !dead {
					totals[coin]++
				}
			}
			return fmt.Sprint(totals)
		}
		want := count()

		var saving *world.Save
		for range 40 {
			r.plan(t)
			r.step()
			if saving == nil {
				saving = r.TakeSave(rapid.Bool().Draw(t, "checkpoint"))
			}
			fate := rapid.SampledFrom([]string{"stored", "stored", "stored", "slow", "slow", "crash", "stored, then a crash"}).Draw(t, "fate")
			if saving != nil && fate != "slow" && fate != "crash" {
				r.db.store(saving)
				r.Saved(saving)
				saving = nil
			}
			if fate != "stored" && fate != "slow" {
				r.open()
				saving = nil
			}
			if got := count(); got != want {
				t.Fatalf("the totals are %s, not %s", got, want)
			}
		}
	})
}

func TestAReplayFromAnySnapshotEndsInTheSameState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := newCell(t)
		unwatched := r.config
		unwatched.Unwatched = true
		var replay *world.World
		from := rapid.IntRange(0, 25).Draw(t, "from")
		for tick := range 40 {
			if tick == from {
				var state world.State
				r.must(json.Unmarshal([]byte(snapshot(r.World)), &state))
				replay, _ = world.New(unwatched, state)
			}
			r.plan(t)
			r.next.CannotSave = tick%7 == 0
			if replay != nil {
				replay.Step(r.next)
			}
			r.step()
			if save := r.TakeSave(tick%10 == 0); save != nil {
				r.db.store(save)
				r.Saved(save)
			}
		}
		if got, want := snapshot(replay), snapshot(r.World); got != want {
			t.Fatalf("the replay ended in\n%s\nand not\n%s", got, want)
		}
	})
}

func snapshot(w *world.World) string {
	data, _ := json.Marshal(w.Snapshot())
	return string(data)
}
