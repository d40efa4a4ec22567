package worldtest_test

import (
	"os"
	"testing"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/world"
	"github.com/tilewire/tilewire/world/worldtest"
)

// This is the body of a test, whose t it takes. Money that a player was shown outlasts a crash.
func Example() {
	game := tilewire.Game{Files: os.DirFS("testdata/game"), Rules: func(r *world.Rules) {
		r.Inputs["beg"] = func(_ *world.World, player *world.Entity, _ world.Value) world.Refusal {
			return player.Exchange(world.Bundle{}, world.Bundle{Money: world.Money{"gold": 1}})
		}
	}}

	worldtest.Run(t, game, func(t *testing.T, s *worldtest.Server) {
		ann := s.Join("Ann")
		ann.Send("beg", nil)
		s.Crash()
		if gold := ann.Balance("gold"); gold != 1 {
			t.Errorf("Ann has %d gold", gold)
		}
	})
}

// An example has no T of its own, so a test lends it one.
var t *testing.T

func TestExample(own *testing.T) {
	t = own
	Example()
}
