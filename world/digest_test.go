package world

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// alterEach alters each value inside v in turn, calls altered, and puts it back.
func alterEach(v reflect.Value, path string, altered func(path string)) {
	v = reflect.NewAt(v.Type(), v.Addr().UnsafePointer()).Elem() // so that an unexported field can be set
	old := reflect.New(v.Type()).Elem()
	old.Set(v)
	defer v.Set(old)
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[json.RawMessage]():
		v.SetBytes([]byte("1"))
	case v.CanInt():
		v.SetInt(v.Int() + 1)
	case v.CanUint():
		v.SetUint(v.Uint() + 1)
	case v.CanFloat():
		v.SetFloat(v.Float() + 0.5)
	case kind == reflect.Bool:
		v.SetBool(!v.Bool())
	case kind == reflect.String:
		v.SetString(v.String() + "x")
	case kind == reflect.Struct:
		for field, value := range v.Fields() {
			alterEach(value, path+"."+field.Name, altered)
		}
		return
	case kind == reflect.Slice:
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		alterEach(v.Index(v.Len()-1), path+"[]", altered)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		if strings.Count(path, ".Exit") < 2 { // places nest without end
			alterEach(v.Elem(), path, altered)
		}
	case kind == reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		put := func(path string) {
			v.Set(reflect.MakeMap(v.Type()))
			v.SetMapIndex(key, value)
			altered(path)
		}
		alterEach(key, path+"[key]", put)
		alterEach(value, path+"[value]", put)
		put(path)
		return
	default:
		panic("alterEach cannot yet alter " + path)
	}
	altered(path)
}

func TestEveryFieldOfTheStateIsInTheDigest(t *testing.T) {
	notStored := []string{"player.gate", "player.leaving", "player.traitsUnsaved"}
	emptySlots := []string{"player.holdings.inventory", "player.equipment"}
	if reflect.TypeFor[State]().NumField() != 5 || reflect.TypeFor[checkpoint]().NumField() != 2 {
		t.Error("a Snapshot has a new part: add it to the digest, and to the list below")
	}
	r := start(t, field(3, 3), nil, pt(1, 1))
	e := r.Player(1)
	e.body.Walk.RestUntil = 5 // or the walk would count as none
	seen := map[uint64]string{r.digest(): "no change"}
	for name, part := range map[string]any{"core": &r.core, "nextTend": &r.nextTend, "marks": &r.marks, "body": &e.body, "player": e.player} {
		alterEach(reflect.ValueOf(part).Elem(), name, func(path string) {
			if slices.Contains(emptySlots, path) || slices.ContainsFunc(notStored, func(p string) bool { return strings.HasPrefix(path, p) }) {
				return
			}
			if other, taken := seen[r.digest()]; taken {
				t.Errorf("a change to %s has the digest of %s: append the field to its row in digest.go, or to digestRestless if it changes unnoted", path, other)
			}
			seen[r.digest()] = path
		})
	}
}

// Recordings hold digests. Never change this state or its number: a field that is added later must leave both as they are.
func TestTheDigestOfAStateStaysTheSame(t *testing.T) {
	var state State
	equal(t, json.Unmarshal([]byte(`{
		"checkpoint": {"tick": 11, "time": 12, "lastId": 13, "chance": 18446744073709551615, "vars": {"a": [1]}, "absent": [14, 15], "finished": true, "entities": [
			{"id": 1, "character": 16, "tile": {"X": 1, "Y": 2}, "direction": 3, "hidden": true, "viewers": [17, 18], "walk": {
				"going": true, "destination": {"X": 3, "Y": 4}, "path": "AAECAwMCAQAB", "arrives": 19, "sequence": 20, "restUntil": 21,
				"wish": {"made": 22, "goal": {"X": 5, "Y": 6}, "sequence": 23, "long": true}}}]},
		"characters": [{"id": 16, "medals": [24, 25], "inventory": [{"item": 26, "count": 27}], "equipment": [0, 28],
			"more": [{"number": 40, "item": 29, "count": 30, "data": {"b": "é"}}], "balances": {"gold": 31, "tin": 32}, "channels": ["c", "d"], "scores": {"e": -33},
			"traits": {"name": "Ada Lovelace", "health": 34, "maxHealth": 35, "state": -36, "speed": 3.7, "vars": {"f": 38, "g": "<"},
				"effects": [{"name": "h", "length": 39, "until": 40, "next": 41, "source": 42}]},
			"place": {"exit": {"map": "i", "instance": 43, "tile": {"X": 44, "Y": 45}, "object": "j", "overfill": true, "private": "k", "exit": {"map": "l"}}}}],
		"ground": [{"id": 2, "stack": {"item": 46, "count": 47}, "detail": {"type": 2, "tile": {"X": 2, "Y": 1},
			"lying": {"owner": 48, "reservedUntil": 49, "hiddenFrom": [50], "expires": 51, "data": {"m": 52}, "by": 53}}}],
		"marks": [{"origin": {"object": 54, "index": 55}, "until": 56}], "nextTend": 57}`), &state), nil)
	w, err := New(Config{Map: field(9, 9), Instance: firstPrivate}, state)
	equal(t, err, nil)
	door := &w.add(body{Type: TypeUsable}).body
	door.Solid, door.Origin, door.Print = true, Origin{58, 59}, 60
	equal(t, w.digest(), 6927321501733799814)
}

// meddleWithBelongings calls what meddle does not.
func meddleWithBelongings(w *World, e *Entity) {
	n := w.Random(3)
	name := []string{"a", "b", "c"}[w.Random(3)]
	loose := Bundle{Goods: []Goods{{Item: sword, Count: 1}}, Money: Money{name: n}, Vars: Vars{name: json.RawMessage(`{"a": "<"}`)}}
	calls := []func(){
		func() { e.Exchange(Bundle{}, loose) },
		func() { w.Trade(e, Bundle{Money: Money{name: n}}, w.Player(int64(n+1)), Bundle{}) },
		func() { e.SetCarried(n, Goods{Item: axe, Count: 1, Data: Data{`{"wear":1}`}}) },
		func() { e.SetWorn(1, Goods{}) },
		func() { e.Subscribe(name) },
		func() { e.Unsubscribe(name) },
		func() { e.SetScore(name, n) },
		func() { e.Affect("poison", time.Duration(n)*3*tickTime, e) },
		func() { e.Cure("poison") },
		func() { e.ShowOnlyTo(int64(n)) },
		func() { e.ShowToAll() },
		func() { w.Remove(e); Var[int](name).Set(e, n) },
	}
	calls[w.Random(len(calls))]()
}

func TestATrackerAndACopyOfASnapshotHaveTheWorldsDigest(t *testing.T) {
	rules := walkingRules()
	rules.Effects = map[string]Effect{"poison": {Pulse: func(*World, *Entity, *Entity) {}}}
	rapid.Check(t, func(t *rapid.T) {
		config := Config{Map: drawn("S.#..", "..D.N", "#.#.."), Instance: firstPrivate, Resources: resources, Rules: rules, Seed: rapid.Uint64().Draw(t, "seed")}
		w, _ := New(config, State{})
		var kept []*Entity
		tracker := w.track()
		for tick := range 30 {
			if tick == 20 {
				tracker = w.track()
			}
			w.Step(Turn{Now: epoch.Add(time.Duration(tick) * tickTime), Joins: []Character{hero(int64(1+tick%3), pt(1, 1))}})
			equal(t, tracker.Sum(), w.digest())
			for t := range typeCount {
				kept = slices.AppendSeq(kept, w.Entities(t))
			}
			kept = kept[max(0, len(kept)-12):]
			// One call at a time, or a call that tells the tracker would cover for one that does not.
			for _, e := range kept {
				w.guard(func() { []func(*World, *Entity){meddle, meddleWithBelongings}[w.Random(2)](w, e) })
				if tracker.Sum() != w.digest() {
					t.Fatalf("the tracker has missed a change in tick %d", tick)
				}
			}
		}
		equal(t, len(tracker.entities), len(w.byID))
		var state State
		equal(t, json.Unmarshal([]byte(toJSON(w.Snapshot())), &state), nil)
		replica, _ := New(config, state)
		equal(t, replica.digest(), w.digest())
	})
}

func TestATrackerReadsNothingThatStaysAsItIs(t *testing.T) {
	const mana, diary = Var[int]("mana"), Var[int]("diary")
	r := start(t, field(30, 1), walkingRules(), pt(0, 0))
	player, item, monster := r.Player(1), r.Drop(Drop{Stack: Stack{coin, 1}}), r.Spawn(1, pt(0, 0), Origin{}, 1, 1)
	player.Give(Stack{coin, 1})
	diary.Set(player, 1)
	diary.Set(r.World, 1)
	tracker := r.track()
	tracker.Sum()

	// Had the tracker read any of these again, it would be wrong once they are put back.
	shift := func(by int) {
		player.player.inventory[0].Count += by
		player.body.Traits.Vars["diary"][0] += byte(by)
		r.core.Vars["diary"][0] += byte(by)
		item.body.Resource += by
		monster.body.Traits.Health += by
	}
	shift(+1)
	r.tick(moveTo(1, 1, pt(29, 0)))
	mana.Set(player, 5)
	mana.Set(r.World, 5)
	player.SetHealth(3)
	sum := tracker.Sum()
	shift(-1)
	equal(t, sum, r.digest())

	tracker.Stop()
	r.wait(time.Second)
	equal(t, len(tracker.stale), 0)
}
