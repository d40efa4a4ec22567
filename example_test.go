package tilewire_test

import (
	"context"
	"fmt"
	"os"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/world"
)

// A game's main function. Its binary has every command and setting of tilewire.
func Example() {
	const visits = world.Var[int]("visits")

	tilewire.Main(tilewire.Game{
		Files: os.DirFS("my-game"),
		Rules: func(r *world.Rules) {
			r.OnJoin(func(_ *world.World, player *world.Entity) { visits.Set(player, visits.Get(player)+1) })
			r.Exports = append(r.Exports, string(visits))
		},
	})
}

// A game's test can check its folder against its own rules.
func ExampleRun() {
	game := tilewire.Game{Rules: func(r *world.Rules) { r.Exports = append(r.Exports, "visits") }}

	err := tilewire.Run(context.Background(), game, []string{"check", "internal/scaffold/game"}, os.Stdout, os.Stderr)
	if err != nil {
		fmt.Println(err)
	}
	// Output:
	// meadow: 24×16, 125 blocked
	// no faults
}
