package main

import (
	"testing"
	"time"

	"github.com/tilewire/tilewire/rooms/roomtest"
)

func TestAGameGoesOnAfterACrashAndAWeek(t *testing.T) {
	roomtest.Run(t, setUp, func(t *testing.T, s *roomtest.Server) {
		ann := s.Connect(object{"player": "ann's secret"})
		ann.Emit("join", "garden")
		ann.Emit("drop", 3)
		s.Crash()
		s.Restart(7 * 24 * time.Hour)

		bob := s.Connect(object{"player": "bob's secret"})
		bob.Emit("join", "garden")
		if got := bob.Emit("drop", 4); got != `{"moves":[3,4]}` {
			t.Error(got)
		}
	})
}
