package world

import (
	"encoding/json"
	"image"
	"strings"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

const (
	tickTime = 50 * time.Millisecond

	coin, sword, axe = 1, 2, 3
)

var (
	epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	pt    = image.Pt

	resources = &Resources{Items: map[int]Record[Item]{
		coin: {Fields: Item{Stack: 10}}, sword: {Fields: Item{Slot: 1}}, axe: {Fields: Item{Slot: 1, Stack: 2}},
	}}
)

func equal[T any](t rapid.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func toJSON(v any) string {
	data, _ := json.Marshal(v)
	return string(data)
}

// drawn makes a map from rows: # is a wall, D a door, S a spawn, and N a nest, which no rule knows.
func drawn(rows ...string) *Map {
	m := &Map{Name: "yard", Width: len(rows[0]), Height: len(rows)}
	for i, tile := range strings.Join(rows, "") {
		m.Blocked = append(m.Blocked, tile == '#')
		if class := map[rune]string{'D': "door", 'S': "spawn", 'N': "nest"}[tile]; class != "" {
			x, y := i%m.Width, i/m.Width
			m.Objects = append(m.Objects, Object{ID: len(m.Objects) + 1, Class: class, Area: image.Rect(x, y, x+1, y+1)})
		}
	}
	return m
}

func field(width, height int) *Map {
	return &Map{Name: "yard", Width: width, Height: height, Blocked: make([]bool, width*height)}
}

func walkingRules() *Rules {
	return &Rules{
		Usables: map[string]Usable{"door": UsableFunc(func(*World, *Entity, *Entity) Refusal { return OK })},
		Inputs: map[string]func(*World, *Entity, Value) Refusal{
			"moveTo": func(_ *World, player *Entity, v Value) Refusal {
				tile, _ := v.Pair()
				return player.WalkTo(tile)
			},
			"stop": func(_ *World, player *Entity, _ Value) Refusal {
				player.Stop()
				return OK
			},
		},
	}
}

func moveTo(character int64, sequence int, tile image.Point) Input {
	return Input{Character: character, Sequence: sequence, Action: "moveTo", Value: []byte(toJSON([]int{tile.X, tile.Y}))}
}

func hero(id int64, tile image.Point) Character {
	return Character{ID: id, Place: Place{Map: "yard", Tile: &tile}, Traits: Traits{Speed: 5, Health: 10, MaxHealth: 10}}
}

// rig is a world with a clock.
type rig struct {
	*World
	now time.Time
}

func open(t rapid.TB, m *Map, rules *Rules, state State) *rig {
	t.Helper()
	w, err := New(Config{Map: m, Resources: resources, Rules: rules}, state)
	if err != nil {
		t.Fatal(err)
	}
	return &rig{w, epoch}
}

// start opens a new world, in which characters 1, 2 and so on stand on the tiles given.
func start(t rapid.TB, m *Map, rules *Rules, tiles ...image.Point) *rig {
	t.Helper()
	r := open(t, m, rules, State{})
	var turn Turn
	for i, tile := range tiles {
		turn.Joins = append(turn.Joins, hero(int64(i+1), tile.Add(m.Origin)))
	}
	r.play(turn)
	return r
}

func (r *rig) play(turn Turn) Changes {
	r.now = r.now.Add(tickTime)
	turn.Now = r.now
	r.Step(turn)
	return r.TakeChanges()
}

func (r *rig) tick(inputs ...Input) Changes { return r.play(Turn{Inputs: inputs}) }

// wait returns the refusals of that time.
func (r *rig) wait(d time.Duration) (refused []Refused) {
	for range d / tickTime {
		refused = append(refused, r.tick().Refused...)
	}
	return refused
}

func ids(entities []*Entity) (list []int) {
	for _, e := range entities {
		list = append(list, e.ID())
	}
	return list
}
