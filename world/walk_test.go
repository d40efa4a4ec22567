package world

import (
	"fmt"
	"image"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func TestSpeedIsExactUpToAStepATick(t *testing.T) {
	for speed, want := range map[float64]int{0.5: 5, 3: 30, 5: 50, 7: 70, 19: 190, 20: 200, 500: 200} {
		r := start(t, field(300, 1), walkingRules(), pt(0, 0))
		r.Player(1).SetSpeed(speed)
		r.tick(moveTo(1, 1, pt(299, 0)))
		r.wait(10 * time.Second)
		equal(t, r.Player(1).Tile().X, want)
	}
}

func TestAWalkerTurnsAsAStepBeginsAndMovesAsItEnds(t *testing.T) {
	r := start(t, field(3, 3), walkingRules(), pt(0, 0))
	var story []string
	for _, inputs := range [][]Input{{moveTo(1, 1, pt(2, 0))}, {moveTo(1, 2, pt(1, 2))}, 5: {{Character: 1, Action: "stop"}}, 12: nil} {
		if e := r.Player(1); len(r.tick(inputs...).Entities) > 0 {
			destination, _ := e.Destination()
			story = append(story, fmt.Sprint(r.Tick(), ": at ", e.Tile(), " facing ", e.Direction(), " for ", destination))
		}
	}
	equal(t, story, []string{
		"2: at (0,0) facing 1 for (2,0)",
		"3: at (0,0) facing 1 for (1,2)",
		"6: at (1,0) facing 2 for (1,2)",
		"7: at (1,0) facing 2 for (1,1)",
		"10: at (1,1) facing 2 for (0,0)",
	})
}

func TestRepeatingMoveToNeitherSpeedsNorStalls(t *testing.T) {
	r := start(t, field(99, 1), walkingRules(), pt(0, 0), pt(0, 0), pt(0, 0), pt(0, 0))
	goal := pt(98, 0)
	r.tick(moveTo(1, 0, goal), moveTo(2, 0, goal), moveTo(3, 0, goal), moveTo(4, 0, goal))
	for i := range 100 {
		r.tick(moveTo(2, 0, goal), moveTo(3, 0, pt(97+i%2, 0)), Input{Character: 4, Action: "stop"}, moveTo(4, 0, goal))
		for e := range r.Entities(TypePlayer) {
			equal(t, e.Tile(), r.Player(1).Tile())
		}
	}
	equal(t, r.Player(1).Tile(), pt(25, 0))
}

func TestNoInputsOrRejoinsOutrunTheSpeed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := start(t, field(40, 2), walkingRules(), pt(0, 0))
		speed := rapid.IntRange(1, 19).Draw(t, "speed")
		r.Player(1).SetSpeed(float64(speed))
		inputs := rapid.SliceOfN(rapid.SampledFrom([]Input{moveTo(1, 0, pt(39, 0)), moveTo(1, 0, pt(0, 1)), {Character: 1, Action: "stop"}}), 0, 3)
		var arrivals []time.Time
		for range 60 {
			before := r.Player(1).Tile()
			r.now = r.now.Add(rapid.SampledFrom([]time.Duration{0, 0, 0, time.Second}).Draw(t, "stall"))
			turn := Turn{Inputs: inputs.Draw(t, "inputs")}
			if rapid.IntRange(0, 9).Draw(t, "rejoin") == 9 {
				r.play(Turn{Leaves: []int64{1}})
				turn.Joins = r.TakeSave(false).Characters
			}
			r.play(turn)
			switch distance(before, r.Player(1).Tile()) {
			case 0:
			case 1:
				arrivals = append(arrivals, r.now)
			default:
				t.Fatalf("it jumped from %v to %v", before, r.Player(1).Tile())
			}
		}
		// An arrival shows at the next tick, so a stretch can look shorter by less than one step.
		for i, first := range arrivals {
			for steps, last := range arrivals[i:] {
				if last.Sub(first) < time.Duration(steps-1)*time.Second/time.Duration(speed) {
					t.Fatalf("%d steps in %v", steps, last.Sub(first))
				}
			}
		}
	})
}

func TestAnImpossibleGoalIsRefusedAndTheWalkGoesOn(t *testing.T) {
	r := start(t, drawn("...D.#."), walkingRules(), pt(0, 0))
	r.Placed(Origin{Object: 1}).SetSolid(true)
	r.tick(moveTo(1, 1, pt(2, 0)))
	changes := r.tick(moveTo(1, 2, pt(-1, 0)), moveTo(1, 3, pt(5, 0)), moveTo(1, 4, pt(3, 0)), moveTo(1, 5, pt(6, 0)), moveTo(1, 6, pt(4, 0)))
	equal(t, changes.Refused, []Refused{{1, 2, OutOfRange}, {1, 3, Blocked}, {1, 4, Blocked}, {1, 5, Unreachable}, {1, 6, Unreachable}})
	r.wait(time.Second)
	equal(t, r.Player(1).Tile(), pt(2, 0))
}

func TestADoorThatShutsOnAWalk(t *testing.T) {
	for name, c := range map[string]struct {
		below     string
		goal, end image.Point
		refused   []Refused
	}{
		"is walked round":            {".....", pt(4, 0), pt(4, 0), nil},
		"may leave no way":           {"...#.", pt(4, 0), pt(2, 0), []Refused{{1, 7, Unreachable}}},
		"may be where it was to end": {".....", pt(3, 0), pt(2, 0), []Refused{{1, 7, Blocked}}},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, drawn("...D.", c.below), walkingRules(), pt(0, 0))
			r.tick(moveTo(1, 7, c.goal))
			r.Placed(Origin{Object: 1}).SetSolid(true)
			equal(t, r.wait(2*time.Second), c.refused)
			equal(t, r.Player(1).Tile(), c.end)
		})
	}
}

func TestApproachEndsNextToTheGoal(t *testing.T) {
	r := start(t, field(5, 1), nil)
	monster := r.Spawn(1, pt(0, 0), Origin{}, 1, 5)
	equal(t, monster.Approach(pt(4, 0)), OK)
	r.wait(2 * time.Second)
	equal(t, monster.Tile(), pt(3, 0))
}
