package roomtest_test

import (
	"testing"

	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

// This is the body of a test, whose t it takes. A counter outlasts a crash.
func Example() {
	type counter struct{ Count int }
	setUp := func(g *rooms.Game) error {
		rooms.Define(g, rooms.Type[counter]{
			Name: "counter", OnDemand: true, Saves: rooms.EveryChange, Expiry: rooms.Forever,
			Events: rooms.Handlers{"add": func(c *counter, _ *rooms.Room, _ *rooms.Player, n int, ack rooms.Ack) {
				c.Count += n
				ack(c.Count)
			}},
		})
		g.OnConnection(func(c *rooms.Client) error { return c.Join("counter", "main", nil) })
		return nil
	}

	roomtest.Run(t, setUp, func(t *testing.T, s *roomtest.Server) {
		s.Connect(nil).Emit("add", 2)
		s.Crash()
		if sum := s.Connect(nil).Emit("add", 3); sum != "5" {
			t.Errorf("the sum is %s", sum)
		}
	})
}

// An example has no T of its own, so a test lends it one.
var t *testing.T

func TestExample(own *testing.T) {
	t = own
	Example()
}
