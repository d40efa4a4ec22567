package tileroom

import (
	"testing"
	"time"

	"github.com/tilewire/tilewire/world"
)

func TestAHeldKeyDoesNotOutliveItsLink(t *testing.T) {
	ends := map[string]func(*stepper){
		"a drop":     func(s *stepper) { s.next.Drops = []int64{1} },
		"a new link": func(s *stepper) { s.connect(1) },
		"a restored room": func(s *stepper) {
			s.save(true)
			s.reopen()
		},
	}
	presses := map[string][][2]string{
		"held":    {{"steer", "1"}},
		"waiting": {{"moveTo", "[9,1]"}, {"atTile", `[9,1,"steer",1]`}},
	}
	for end, happen := range ends {
		for key, inputs := range presses {
			t.Run(end+"/"+key, func(t *testing.T) {
				s := newStepper(t, testConfig())
				c := s.join(1)
				for _, in := range inputs {
					expect(t, "the refusal", c.do(in[0], in[1]), "")
				}
				s.run(time.Second / 2)
				expect(t, "steered before", s.world.Player(1).Steered(), true)
				happen(s)
				s.run(3 * time.Second)
				player := s.world.Player(1)
				_, walking := player.Destination()
				expect(t, "steered or walking after", player.Steered() || walking, false)
				expect(t, "it stopped within two steps", player.Tile().X <= 5, true)
			})
		}
	}
}

func TestAGamesOwnSteerGetsNoReleaseThatNobodySent(t *testing.T) {
	config, got := testConfig(), ""
	config.Rules.Inputs["steer"] = func(_ *world.World, _ *world.Entity, v world.Value) world.Refusal {
		got += string(v)
		return world.OK
	}
	s := newStepper(t, config)
	s.join(1).do("steer", `"port"`)
	s.next.Drops = []int64{1}
	s.step()
	expect(t, "its values", got, `"port"`)
}
