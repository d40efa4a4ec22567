// Command rules is tilewire with two more inputs, for the tests of a cluster.
package main

import (
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/world"
)

func main() {
	tilewire.Main(tilewire.Game{Rules: func(r *world.Rules) {
		r.Inputs["wave"] = wave
		r.Inputs["hang"] = hang
	}})
}

func wave(w *world.World, player *world.Entity, _ world.Value) world.Refusal {
	w.Announce(world.Event{Kind: "chat", Source: player.ID(), Tile: player.Tile(), Text: player.Name() + " waves"})
	return world.OK
}

// hang is a rule that never returns.
func hang(*world.World, *world.Entity, world.Value) world.Refusal {
	for {
		time.Sleep(time.Hour)
	}
}
