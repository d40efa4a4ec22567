package rpg_test

import (
	"fmt"
	"log"
	"time"

	"github.com/tilewire/tilewire/world"
	"github.com/tilewire/tilewire/world/rpg"
)

// A rule mails a gift to a player who comes with a party. The mail leaves with the room's next save.
func Example() {
	rules := new(world.Rules)
	rules.OnJoin(func(w *world.World, player *world.Entity) {
		if party := rpg.Group(player, "party"); party != "" {
			gift := rpg.Parcel{From: "The inn", Text: "For " + party, Money: world.Money{"gold": 5}}
			rpg.Mail.Send(w, world.Address{Character: player.Character()}, gift)
		}
	})

	inn := &world.Map{Name: "inn", Width: 1, Height: 1, Blocked: []bool{false}}
	w, err := world.New(world.Config{Map: inn, Rules: rules}, world.State{})
	if err != nil {
		log.Fatal(err)
	}
	w.Step(world.Turn{Now: time.Now(), Joins: []world.Character{{ID: 1}, {ID: 7, Channels: []string{"party:7-1"}}}})
	for _, letter := range w.TakeSave(false).Sent {
		fmt.Printf("%s to %d: %s\n", letter.Name, letter.To.Character, letter.Value)
	}
	// Output: mail to 7: {"from":"The inn","text":"For party:7-1","money":{"gold":5}}
}
