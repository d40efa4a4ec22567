package world

import (
	"fmt"
	"image"
	"testing"
	"time"

	"pgregory.net/rapid"
)

const east, south, west = 1, 2, 3

// steer holds a direction for character 1, or lets go with nil.
func steer(sequence int, direction any) Input {
	return Input{Character: 1, Sequence: sequence, Action: "steer", Value: []byte(toJSON(direction))}
}

func atTile(tile image.Point, in Input) Input {
	in.Action, in.Value = "atTile", []byte(toJSON([]any{tile.X, tile.Y, in.Action, in.Value}))
	return in
}

var stop = Input{Character: 1, Action: "stop", Value: []byte("1")}

// trace notes in a list each tile on which a walker arrives.
func trace(rules *Rules, tiles *[]image.Point) *Rules {
	rules.OnArrive(func(_ *World, e *Entity) { *tiles = append(*tiles, e.Tile()) })
	return rules
}

// walkingInput draws an input of character 1, which is often anchored to a tile near it.
func walkingInput(t *rapid.T, near image.Point) Input {
	around := func(reach int) image.Point {
		return near.Add(pt(rapid.IntRange(-reach, reach).Draw(t, "dx"), rapid.IntRange(-reach, reach).Draw(t, "dy")))
	}
	direction := rapid.IntRange(0, 3).Draw(t, "direction")
	in := rapid.SampledFrom([]Input{steer(1, direction), steer(1, direction), steer(1, nil), moveTo(1, 1, around(5)), stop}).Draw(t, "input")
	return rapid.SampledFrom([]Input{in, atTile(near, in), atTile(near.Add(steps[direction]), in), atTile(around(2), in)}).Draw(t, "anchor")
}

func TestNoSteeringGainsSpeedOrPassesAWall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := start(t, drawn(
			"....#.....",
			".#..D..#..",
			"....#.....",
			"..#.....#.",
			"..........",
		), walkingRules(), pt(3, 1))
		player, door := r.Player(1), r.Placed(Origin{Object: 1})
		player.SetSpeed(float64(rapid.IntRange(1, 19).Draw(t, "speed")))
		step := time.Duration(player.stepTime()) * time.Microsecond
		var arrivals []time.Time
		for range 120 {
			before := player.Tile()
			if rapid.IntRange(0, 9).Draw(t, "swing") == 9 && door.Distance(before) > 0 && door.Distance(player.NextTile()) > 0 {
				door.SetSolid(!door.Solid())
			}
			var inputs []Input
			for range rapid.SampledFrom([]int{0, 0, 0, 1, 1, 4}).Draw(t, "inputs") {
				inputs = append(inputs, walkingInput(t, before))
			}
			equal(t, len(r.tick(inputs...).Panics), 0)
			if distance(before, player.Tile()) > 1 || !r.Open(player.Tile()) || !r.Open(player.NextTile()) {
				t.Fatalf("it went from %v to %v, and is bound for %v", before, player.Tile(), player.NextTile())
			}
			if player.Tile() != before {
				arrivals = append(arrivals, r.now)
			}
		}
		// An arrival shows at the next tick, so a stretch can look shorter by less than a tick.
		for i, first := range arrivals {
			for steps, last := range arrivals[i:] {
				if last.Sub(first) <= time.Duration(steps)*step-tickTime {
					t.Fatalf("%d steps of %v in %v", steps, step, last.Sub(first))
				}
			}
		}
	})
}

func TestASnapshotGoesOnSteeringAsItsWorldDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := field(9, 9)
		m.Origin = pt(-16, 32)
		r := start(t, m, walkingRules(), pt(4, 4))
		for range 30 {
			twin := open(t, m, walkingRules(), r.Snapshot())
			twin.now = r.now
			in := walkingInput(t, r.Player(1).Tile())
			for _, each := range []*rig{r, twin} {
				each.tick(in)
				each.tick()
			}
			equal(t, toJSON(twin.Snapshot()), toJSON(r.Snapshot()))
		}
	})
}

func TestAHeldKeyWalksAtFullSpeed(t *testing.T) {
	for speed, want := range map[float64]int{0.5: 5, 5: 50, 7: 70, 20: 200} {
		r := start(t, field(300, 1), walkingRules(), pt(0, 0))
		r.Player(1).SetSpeed(speed)
		r.tick(steer(1, east))
		equal(t, r.wait(10*time.Second), nil)
		equal(t, r.Player(1).Tile().X, want)
	}
}

func TestAHeldKeyWaitsAtADoorAndEndsWithAWalk(t *testing.T) {
	r := start(t, drawn("..D..", "....."), walkingRules(), pt(0, 0))
	player, door := r.Player(1), r.Placed(Origin{Object: 1})
	r.tick(steer(1, east))
	door.SetSolid(true)
	r.wait(2 * time.Second)
	equal(t, player.Tile(), pt(1, 0))
	door.SetSolid(false)
	r.wait(2 * time.Second)
	equal(t, player.Tile(), pt(4, 0))
	r.tick(moveTo(1, 2, pt(0, 1)))
	r.wait(2 * time.Second)
	equal(t, []any{player.Tile(), player.Steered()}, []any{pt(0, 1), false})
}

func TestSteeringGoesThroughTheGamesMoveTo(t *testing.T) {
	type rule = func(player *Entity, goal image.Point) Refusal
	unless := func(forbidden func(*Entity, image.Point) bool) rule {
		return func(player *Entity, goal image.Point) Refusal {
			if forbidden(player, goal) {
				return "forbidden"
			}
			return player.WalkTo(goal)
		}
	}
	for name, c := range map[string]struct {
		rule    rule
		end     image.Point
		refused []Refused
	}{
		"forbids all":      {unless(func(*Entity, image.Point) bool { return true }), pt(0, 0), []Refused{{1, 7, "forbidden"}}},
		"forbids a zone":   {unless(func(_ *Entity, goal image.Point) bool { return goal.X > 15 }), pt(15, 0), []Refused{{1, 7, "forbidden"}}},
		"allows only near": {unless(func(e *Entity, goal image.Point) bool { return e.Distance(goal) > 1 }), pt(19, 0), nil},
		"does nothing":     {func(*Entity, image.Point) Refusal { return OK }, pt(0, 0), nil},
		"leads elsewhere":  {func(e *Entity, _ image.Point) Refusal { return e.WalkTo(pt(2, 1)) }, pt(2, 1), nil},
		"is deleted":       {nil, pt(0, 0), []Refused{{1, 7, Invalid}}},
	} {
		for form, in := range map[string]Input{"plain": steer(7, east), "anchored": atTile(pt(0, 0), steer(7, east))} {
			t.Run(name+"/"+form, func(t *testing.T) {
				rules := walkingRules()
				if delete(rules.Inputs, "moveTo"); c.rule != nil {
					rules.Inputs["moveTo"] = func(_ *World, player *Entity, v Value) Refusal {
						goal, _ := v.Pair()
						return c.rule(player, goal)
					}
				}
				r := start(t, field(20, 2), rules, pt(0, 0))
				refused := append([]Refused(nil), r.tick(in).Refused...)
				equal(t, append(refused, r.wait(5*time.Second)...), c.refused)
				equal(t, r.Player(1).Tile(), c.end)
			})
		}
	}
}

func TestAGamesOwnInputKeepsItsName(t *testing.T) {
	for _, in := range []Input{steer(1, east), atTile(pt(0, 0), moveTo(1, 1, pt(3, 0)))} {
		rules, got := walkingRules(), ""
		rules.Inputs[in.Action] = func(_ *World, _ *Entity, v Value) Refusal {
			got += string(v)
			return OK
		}
		r := start(t, field(5, 1), rules, pt(0, 0))
		r.tick(in)
		r.wait(time.Second)
		equal(t, []any{got, r.Player(1).Tile()}, []any{string(in.Value), pt(0, 0)})
	}
}

func TestAnAnchoredTurnIsOnItsTileWheneverItComes(t *testing.T) {
	for ticks := range 12 + 4*farthestBack {
		var tiles []image.Point
		r := start(t, field(30, 2), trace(walkingRules(), &tiles), pt(0, 0))
		r.tick(steer(1, east))
		r.wait(time.Duration(ticks) * tickTime)
		r.tick(atTile(pt(3, 0), steer(2, south)))
		equal(t, r.wait(4*time.Second), nil)
		equal(t, tiles[len(tiles)-2:], []image.Point{{3, 0}, {3, 1}})
		if ticks < 16 { // the step beyond has not ended, and so is taken back
			equal(t, len(tiles), 4)
		}
	}
}

func TestAnAnchorOffTheWalkDoesNotWait(t *testing.T) {
	r := start(t, field(30, 9), walkingRules(), pt(0, 0))
	r.tick(steer(1, east))
	r.tick(atTile(pt(5, 5), steer(2, nil)))
	r.wait(time.Second)
	equal(t, r.Player(1).Tile(), pt(1, 0))
}

func TestALateInputTakesBackNoStepOfARulesOwnWalk(t *testing.T) {
	r := start(t, field(5, 1), walkingRules(), pt(0, 0))
	r.Player(1).WalkTo(pt(4, 0))
	r.tick()
	r.tick(atTile(pt(0, 0), stop))
	r.wait(time.Second)
	equal(t, r.Player(1).Tile(), pt(1, 0))
}

func TestAKeyIsReleasedInATickThatRefusesAllElse(t *testing.T) {
	r := start(t, field(50, 1), walkingRules(), pt(0, 0))
	r.tick(steer(1, east))
	r.tally.byInputsOf = map[int64]int{1: maxSentEach}
	release := steer(2, nil)
	r.handle(&release)
	equal(t, r.Player(1).Steered(), false)
}

func TestBadSteeringIsRefusedAndTheWalkGoesOn(t *testing.T) {
	r := start(t, field(99, 1), walkingRules(), pt(0, 0))
	r.tick(steer(1, east))
	for action, values := range map[string][]string{
		"steer": {``, `4`, `-1`, `1.5`, `"1"`, `[1]`},
		"atTile": {
			``, `null`, `[0,0,"stop"]`, `[0,0,"stop",1,1]`, `["0",0,"stop",1]`, `[0,1e30,"stop",1]`, `[0,0,7,1]`, `[0,0,"fly",1]`,
			`[0,0,"atTile",[0,0,"stop",1]]`, fmt.Sprintf(`[0,0,"stop","%*s"]`, maxAnchorBytes, ""),
		},
	} {
		for _, value := range values {
			equal(t, r.tick(Input{Character: 1, Sequence: 2, Action: action, Value: []byte(value)}).Refused, []Refused{{1, 2, Invalid}})
		}
	}
	for range maxWaiting {
		equal(t, len(r.tick(atTile(pt(90, 0), stop)).Refused), 0)
	}
	equal(t, r.tick(atTile(pt(90, 0), steer(3, west))).Refused, []Refused{{1, 3, TooFast}})
	r.wait(20 * time.Second)
	equal(t, r.Player(1).Tile(), pt(90, 0))
}
