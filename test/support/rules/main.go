// Command rules is tilewire with a few more inputs, for the tests.
package main

import (
	"encoding/json"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/world"
)

func main() {
	tilewire.Main(tilewire.Game{Rules: func(r *world.Rules) {
		r.Inputs["wave"] = wave
		r.Inputs["hang"] = hang
		r.Inputs["echo"] = echo
	}})
}

func wave(w *world.World, player *world.Entity, _ world.Value) world.Refusal {
	w.Announce(world.Event{Kind: "chat", Source: player.ID(), Tile: player.Tile(), Text: player.Name() + " waves"})
	return world.OK
}

func echo(_ *world.World, player *world.Entity, v world.Value) world.Refusal {
	world.Message[json.RawMessage]("echo").Tell(json.RawMessage(v), player)
	return world.OK
}

// hang is a rule that never returns.
func hang(*world.World, *world.Entity, world.Value) world.Refusal {
	for {
		time.Sleep(time.Hour)
	}
}
