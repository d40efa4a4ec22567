package main

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/tilewire/tilewire/rooms/roomtest"
)

func TestACrowdSpreadsOverArenas(t *testing.T) {
	roomtest.Run(t, define, func(t *testing.T, s *roomtest.Server) {
		for range arenaSeats {
			s.Connect(nil).Emit("join_game", "crowd")
		}
		late := s.Connect(nil)
		late.Emit("join_game", "late")
		s.Wait(time.Second / 10)
		var names []string
		for _, text := range late.Events() {
			var update struct{ Leaderboard []struct{ Username string } }
			if err := json.Unmarshal([]byte(text), &[]any{new(string), &update}); err != nil {
				t.Fatal(err)
			}
			for _, leader := range update.Leaderboard {
				names = append(names, leader.Username)
			}
		}
		if !slices.Equal(slices.Compact(names), []string{"late"}) {
			t.Errorf("its leaderboards had %q", names)
		}
	})
}
