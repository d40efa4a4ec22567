package world

import (
	"encoding/json"
	"math"
	"runtime"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// meddle is a careless rule: it calls something in the API, on anything, with any arguments.
func meddle(w *World, e *Entity) {
	const count Var[int] = "count"
	tile := pt(w.Random(w.Map().Width+2)-1, w.Random(w.Map().Height+2)-1)
	origin := Origin{Object: w.Random(2) * w.Random(5)}
	other, n := w.Entity(w.Random(w.core.LastID+1)), w.Random(6)-1
	soon := time.Duration(n) * 3 * tickTime
	calls := []func(){
		func() { e.WalkTo(tile) },
		func() { e.WalkTo(tile); e.Stop() },
		func() { e.Approach(tile) },
		func() { e.Teleport(tile) },
		func() { e.SetSpeed([]float64{math.NaN(), 0, 7, 20, math.Inf(1)}[n]) },
		func() { e.SetSolid(n > 1) },
		func() { e.Give(Stack{n, 3}); e.Equip(n) },
		func() { e.Take(n, n); e.Unequip(n); e.Award(n) },
		func() { e.SetName("\xff<"); e.SetMaxHealth(n); e.SetHealth(n); e.SetState(n) },
		func() { count.Set(e, count.Get(w)); count.Set(w, n) },
		func() { Var[float64]("nan").Set(e, math.NaN()) },
		func() { w.Hurt(other, e, n, false) },
		func() { w.Hurt(w.NearestPlayer(tile, n), nil, 1, false) },
		func() { w.Spawn(1, tile, origin, n, 9) },
		func() {
			w.Drop(Drop{Stack: Stack{coin, n}, Tile: tile, Owner: other, Reserved: soon, Lifetime: 2 * soon, Origin: origin})
		},
		func() { w.Spend(origin, soon) },
		func() { w.Remove(other) },
		func() { w.Travel(other, Place{Map: "inn"}) },
	}
	calls[w.Random(len(calls))]()
}

func meddlingRules() *Rules {
	rules := walkingRules()
	rules.OnJoin(meddle)
	rules.OnLeave(meddle)
	rules.OnArrive(meddle)
	rules.OnDeath(func(w *World, victim, _ *Entity) { meddle(w, victim) })
	for t := range typeCount {
		rules.OnTick(func(w *World) {
			for e := range w.Entities(t) {
				meddle(w, e)
			}
		})
	}
	return rules
}

func TestAnUnwatchedCopyOfASnapshotGoesOnAsTheOriginalDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		config := Config{Map: drawn("S.#..", "..D.N", "#.#.."), Resources: resources, Rules: meddlingRules(), Seed: rapid.Uint64().Draw(t, "seed")}
		original, _ := New(config, State{})
		config.Unwatched = true
		var replica *World
		for tick := range 40 {
			if tick%8 == 0 {
				var state State
				equal(t, json.Unmarshal([]byte(toJSON(original.Snapshot())), &state), nil)
				replica, _ = New(config, state)
			}
			turn := Turn{Now: epoch.Add(time.Duration(tick) * tickTime), Joins: []Character{hero(int64(1+tick%3), pt(1, 1))}}
			original.Step(turn)
			replica.Step(turn)
			original.TakeChanges()
			if save := original.TakeSave(false); save != nil {
				original.Saved(save)
			}
			if tick%4 == 3 {
				equal(t, toJSON(replica.Snapshot()), toJSON(original.Snapshot()))
			}
		}
	})
}

func TestAnUnwatchedWorldStaysFlat(t *testing.T) {
	rules := walkingRules()
	rules.OnJoin(func(w *World, player *Entity) {
		player.Give(Stack{coin, 1})
		w.Hurt(player, nil, 1, false)
		w.Drop(Drop{Stack: Stack{coin, 1}, Lifetime: time.Second})
		w.Remove(w.Spawn(1, pt(0, 0), Origin{}, 1, 1))
		w.Spend(Origin{Object: 1}, time.Second)
		panic("every time")
	})
	w, _ := New(Config{Map: drawn("N."), Rules: rules, Unwatched: true}, State{})
	const ticks = 10_000
	heapAfterRun := func() int {
		for range ticks {
			id := int64(w.Tick() + 1)
			w.Step(Turn{
				Now:   epoch.Add(time.Duration(id) * tickTime),
				Joins: []Character{hero(id, pt(0, 0))}, Inputs: []Input{{Character: id, Action: "unknown"}}, Leaves: []int64{id - 1},
			})
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	if before, after := heapAfterRun(), heapAfterRun(); after-before >= 8*ticks {
		t.Errorf("the heap grew by %d bytes, a pointer or more a tick", after-before)
	}
	runtime.KeepAlive(w)
}

func TestASteadyStepAllocatesNothing(t *testing.T) {
	const lastStep, arrivals = Var[time.Time]("lastStep"), Var[int]("arrivals")
	rules := walkingRules()
	rules.OnArrive(func(w *World, walker *Entity) {
		lastStep.Set(walker, w.Now())
		arrivals.Set(walker, arrivals.Get(walker)+1)
		w.Announce(Event{Kind: "step"})
	})
	rules.Behaviours = map[string]func(*World, *Entity){"": func(w *World, monster *Entity) {
		monster.Approach(w.NearestPlayer(monster.Tile(), 99).Tile())
	}}
	r := start(t, field(40, 3), rules, pt(0, 0))
	r.Spawn(1, pt(9, 2), Origin{}, 1, 3)
	legs := []Input{moveTo(1, 1, pt(39, 2)), moveTo(1, 2, pt(0, 0))}
	patrol := func() {
		for i := range 400 {
			r.tick(legs[i/200 : i/200+1]...)
			r.TakeSave(false)
		}
	}
	patrol()
	equal(t, testing.AllocsPerRun(5, patrol), 0)
	equal(t, arrivals.Get(r.Player(1)) > 500, true)
}

func TestMisuseIsReportedAndTheTickGoesOn(t *testing.T) {
	stranger := start(t, field(1, 1), nil, pt(0, 0)).Player(1)
	for want, misuse := range map[string]func(*World, *Entity){
		"must not call Step":           func(w *World, _ *Entity) { w.Step(Turn{}) },
		"must not call TakeChanges":    func(w *World, _ *Entity) { w.TakeChanges() },
		"must not call TakeSave":       func(w *World, _ *Entity) { w.TakeSave(true) },
		"must not call Saved":          func(w *World, _ *Entity) { w.Saved(new(Save)) },
		"belongs to another room":      func(w *World, _ *Entity) { w.Remove(stranger) },
		"Random(-1) has nothing":       func(w *World, _ *Entity) { w.Random(-1) },
		"an empty stack":               func(w *World, _ *Entity) { w.Drop(Drop{}) },
		"the map yard has no object 9": func(w *World, _ *Entity) { w.Spend(Origin{Object: 9}, 0) },
		"is filled or spent":           func(w *World, _ *Entity) { w.Spawn(1, pt(0, 0), Origin{Object: 1}, 1, 1) },
		"set each other off":           func(w *World, e *Entity) { w.Hurt(e, nil, 0, false) },
	} {
		t.Run(want, func(t *testing.T) {
			rules := walkingRules()
			rules.Inputs["misuse"] = func(w *World, player *Entity, _ Value) Refusal {
				misuse(w, player)
				return Unavailable
			}
			for range 2 { // as they branch, only unwinding them all ends it
				rules.OnHurt(func(w *World, victim, _ *Entity) { w.Hurt(victim, nil, 0, false) })
			}
			r := start(t, drawn(".D"), rules, pt(0, 0))
			changes := r.tick(Input{Character: 1, Sequence: 1, Action: "misuse"}, moveTo(1, 2, pt(1, 0)))
			equal(t, changes.Refused, []Refused{{1, 1, Unavailable}})
			if len(changes.Panics) != 1 || !strings.Contains(changes.Panics[0].Error(), want) || !strings.Contains(changes.Panics[0].Error(), "world_test.go") {
				t.Errorf("want one panic with its stack, got %v", changes.Panics)
			}
			equal(t, walking(r), []int64{1})
		})
	}
}

func TestWhatARulePutsInAWallLandsBesideIt(t *testing.T) {
	r := start(t, drawn("..#"), nil, pt(0, 0))
	r.Player(1).Teleport(pt(2, 0))
	for _, e := range []*Entity{r.Player(1), r.Spawn(1, pt(2, 0), Origin{}, 1, 1), r.Drop(Drop{Stack: Stack{coin, 1}, Tile: pt(99, -5)})} {
		equal(t, e.Tile(), pt(1, 0))
	}
}

func TestAPlayerThatHasLeftIsNotSavedAgain(t *testing.T) {
	r := start(t, field(1, 1), nil, pt(0, 0))
	player := r.Player(1)
	player.Give(Stack{sword, 2})
	player.Equip(1)
	r.Remove(player)
	r.Saved(r.TakeSave(false))

	_, taken := player.Take(2, 1)
	equal(t, taken || player.Give(Stack{coin, 1}), false)
	equal(t, []Refusal{player.Equip(2), player.Unequip(1), player.WalkTo(pt(0, 0))}, []Refusal{Invalid, Invalid, Invalid})
	player.Award(1)
	r.Travel(player, Place{})
	equal(t, r.TakeSave(true).Characters, nil)
}

func TestRandomIsSplitMix64(t *testing.T) {
	w, _ := New(Config{Map: field(1, 1)}, State{})
	equal(t, []int{w.Random(1 << 16), w.Random(1 << 16)}, []int{0xcdaf, 0x65f4})
}
