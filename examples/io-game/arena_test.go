package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestTenHitsDestroyAShip(t *testing.T) {
	var a arena
	chance := rand.New(rand.NewPCG(1, 1))
	a.launch("hunter", "Ada", chance)
	a.launch("prey", "Bob", chance)
	hunter, prey := a.shipOf("hunter"), a.shipOf("prey")
	// Both press against the top wall, where the hunter's bullets leave the arena.
	hunter.At, prey.At = vector{100, 0}, vector{2000, 0}
	hunter.steer(0)
	prey.steer(0)
	for hit := 1; hit <= 10; hit++ {
		a.Bullets = append(a.Bullets, bullet{Pilot: "hunter", At: prey.At})
		dead := a.step(0.01)
		if slices.Contains(dead, prey) != (hit == 10) || prey.Health != fullHealth-hit*damage {
			t.Fatalf("hit %d: health %d, %d dead", hit, prey.Health, len(dead))
		}
	}
	if math.Floor(hunter.Score) != 10*hitScore || !slices.Equal(a.Ships, []*ship{hunter}) {
		t.Errorf("score %v, %d ships left", hunter.Score, len(a.Ships))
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
