package node

import (
	"testing"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/world"
)

func TestNewCharactersStartOnNoClosedMapUnasked(t *testing.T) {
	spawn := func(entrance string) *world.Map {
		return &world.Map{Objects: []world.Object{{Class: "spawn", Properties: world.Properties{"entrance": entrance}}}}
	}
	for _, c := range []struct {
		cellar, inn  *world.Map
		chosen, want string
	}{
		{spawn("false"), spawn(""), "", "inn"},
		{spawn("false"), spawn(""), "CELLAR", "cellar"},
		{spawn("false"), spawn("false"), "", "cellar"},
		{new(world.Map), spawn(""), "", "cellar"}, // as in the first release
	} {
		game := Game{Game: &assets.Game{Maps: map[string]*world.Map{"cellar": c.cellar, "inn": c.inn}}}
		if got, err := game.StartMap(c.chosen); got != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}
