package main

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tilewire/tilewire/rooms/roomtest"
)

// The ids of the secrets "ada" and "bo".
const ada, bo = "fdee430d40bd57deeac186cd", "3d099d0f13df9d0bb4427a6c"

func connect(s *roomtest.Server, secret string) *roomtest.Client {
	return s.Connect(map[string]string{"secret": secret})
}

func expectScores(t *testing.T, c *roomtest.Client, ofAda, ofBo int) {
	t.Helper()
	want := fmt.Sprintf(`["scores",{%q:%d,%q:%d}]`, bo, ofBo, ada, ofAda)
	if got := c.Events(); !slices.Contains(got, want) {
		t.Errorf("got %s, want %s among them", got, want)
	}
}

func TestOnlyTheFirstHitOfThePresentDotCounts(t *testing.T) {
	roomtest.Run(t, setUp, func(t *testing.T, s *roomtest.Server) {
		first, second := connect(s, "ada"), connect(s, "bo")
		first.Emit("hit", 1)
		second.Emit("hit", 1)
		s.Wait(dotRests) // on a fake clock
		first.Emit("hit", 2)
		second.Emit("hit", 3)
		expectScores(t, first, 1, 1)
	})
}

func TestScoresLastThroughARestart(t *testing.T) {
	roomtest.Run(t, setUp, func(t *testing.T, s *roomtest.Server) {
		connect(s, "bo")
		connect(s, "ada").Emit("hit", 1)
		s.Restart(0)
		expectScores(t, connect(s, "bo"), 1, 0)
	})
}
