package main

import (
	"math"
	"slices"
	"testing"
)

func TestTenHitsDestroyAShip(t *testing.T) {
	var a arena
	hunter, prey := new(ship), new(ship)
	a.join(hunter, "hunter")
	a.join(prey, "prey")
	// Both press against the top wall, where the hunter's bullets leave the arena.
	hunter.at, prey.at = vector{100, 0}, vector{2000, 0}
	hunter.steer(0)
	prey.steer(0)
	for hit := 1; hit <= 10; hit++ {
		a.bullets = append(a.bullets, bullet{owner: hunter, at: prey.at})
		dead := a.step(0.01)
		if slices.Contains(dead, prey) != (hit == 10) || prey.health != fullHealth-hit*damage {
			t.Fatalf("hit %d: health %d, %d dead", hit, prey.health, len(dead))
		}
	}
	if math.Floor(hunter.score) != 10*hitScore || !slices.Equal(a.ships, []*ship{hunter}) {
		t.Errorf("score %v, %d ships left", hunter.score, len(a.ships))
	}
}

func TestAViewHoldsOnlyWhatIsInSight(t *testing.T) {
	var p pieces
	for _, x := range []float64{0, sightRange, sightRange + 1} {
		p.finish(append(p.text, `{"id":1`...), vector{x, 0})
	}
	if got, want := string(p.appendNear(nil, vector{}, 0)), `[{"id":1,"x":1500,"y":0}]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
