// Command course is tilewire with obstacles that a predicting client cannot foresee.
// With the argument "lockstep", it is no server but steps a world for each line that it reads.
package main

import (
	"image"
	"log"
	"os"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/world"
)

func main() {
	if len(os.Args) != 2 || os.Args[1] != "lockstep" {
		tilewire.Main(tilewire.Game{Rules: addObstacles})
	} else if err := lockstep(os.Stdin, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func addObstacles(r *world.Rules) {
	on := func(class string, spring func(*world.World, *world.Entity)) {
		r.OnArrive(func(w *world.World, e *world.Entity) {
			for _, o := range w.Map().OfClass(class) {
				if e.Tile().In(o.Area) {
					spring(w, e)
				}
			}
		})
	}
	on("trapdoor", func(w *world.World, e *world.Entity) {
		if below := e.Tile().Add(image.Pt(0, 2)); w.Open(below) {
			e.Teleport(below)
		}
	})
	on("mud", func(_ *world.World, e *world.Entity) { e.SetSpeed(2) })
	on("snare", func(_ *world.World, e *world.Entity) { e.Stop() })
	r.Inputs["swing"] = func(w *world.World, player *world.Entity, _ world.Value) world.Refusal {
		for door := range w.Entities(world.TypeUsable) {
			door.SetSolid(!door.Solid() && door.Distance(player.Tile()) > 0 && door.Distance(player.NextTile()) > 0)
		}
		return world.OK
	}
}
