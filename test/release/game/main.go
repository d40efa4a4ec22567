// Command game is the program that wrote the stored databases and recordings.
// It stands for a user's, so it is never edited to follow a change in tilewire.
package main

import (
	"embed"
	"fmt"
	"io/fs"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/world"
)

//go:embed folder
var files embed.FS

// Each is kept both by the player who wishes and by the world.
const (
	wishes   = world.Var[int]("wishes")
	lastWish = world.Var[wish]("lastWish")
)

type wish struct{ By, Text string }

func main() {
	folder, _ := fs.Sub(files, "folder") // the name is valid
	tilewire.Main(tilewire.Game{Files: folder, Rules: func(r *world.Rules) {
		r.Exports = append(r.Exports, string(wishes))
		r.EventKinds = append(r.EventKinds, "memory")
		r.Inputs["wish"] = makeWish
		r.Inputs["recall"] = recall
	}})
}

func makeWish(w *world.World, player *world.Entity, value world.Value) world.Refusal {
	text, ok := value.Text()
	if !ok {
		return world.Invalid
	}
	for _, holder := range []world.Holder{player, w} {
		wishes.Set(holder, wishes.Get(holder)+1)
		lastWish.Set(holder, wish{By: player.Name(), Text: text})
	}
	return world.OK
}

// recall tells a client what it cannot see: its instance and the Vars.
func recall(w *world.World, player *world.Entity, _ world.Value) world.Refusal {
	w.Announce(world.Event{Kind: "memory", Tile: player.Tile(), Text: fmt.Sprintf("instance %d; player %d %v; world %d %v",
		w.Instance(), wishes.Get(player), lastWish.Get(player), wishes.Get(w), lastWish.Get(w))})
	return world.OK
}
