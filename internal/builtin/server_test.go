package builtin_test

import (
	"encoding/json"
	"fmt"
	"image"
	"os"
	"testing"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/world"
	"github.com/tilewire/tilewire/world/rpg"
	"github.com/tilewire/tilewire/world/worldtest"
)

// The other tests carry letters and answer calls themselves. This one leaves that to a real node and store, and is replayed.
func TestAPartyOnAServer(t *testing.T) {
	worldtest.Run(t, tilewire.Game{Files: os.DirFS("testdata/rpg")}, func(t *testing.T, s *worldtest.Server) {
		sends := func(p *worldtest.Player, input, value string) {
			t.Helper()
			equal(t, p.Send(input, json.RawMessage(value)), world.OK)
		}
		ada, bo := s.Join("Ada"), s.Join("Bo")
		sends(ada, "invite", `{"channel":"party","to":"bo"}`)
		s.Crash()
		sends(bo, "accept", inParty)
		ada.Visit("portal")
		bo.Visit("portal")
		equal(t, bo.Presence().Instance, ada.Presence().Instance)
		equal(t, ada.Use("chest"), world.OK)
		bo.WalkTo(image.Pt(2, 0))
		equal(t, []any{ada.Map(), ada.Count(rpgSword), bo.Map(), bo.Self().Tile}, []any{"crypt", 1, "town", image.Pt(18, 0)})

		sends(bo, "say", `{"channel":"party","text":"out"}`)
		sends(bo, "whisper", `{"to":"Ada","text":"psst"}`)
		for name, want := range map[world.Message[struct{ Text string }]]string{"said": "[{out}]", "whispered": "[{psst}]"} {
			equal(t, fmt.Sprint(worldtest.Told(ada, name)), want)
		}
		bo.Command("grant", world.Bundle{Money: world.Money{"gold": 5}})
		sends(ada, "leaderboard", `"gold"`)
		boards := worldtest.Told(ada, world.Message[struct{ Top []struct{ Name string } }]("leaderboard"))
		equal(t, fmt.Sprint(boards), "[{[{Bo} {Ada}]}]")
	})
}

func TestTypedCommandsOnAServer(t *testing.T) {
	worldtest.Run(t, tilewire.Game{Files: os.DirFS("testdata/rpg")}, func(t *testing.T, s *worldtest.Server) {
		const class = world.Var[string]("class")
		ada := s.Join("Ada")
		equal(t, world.Var[int64]("character").Get(ada.Self().Fields), ada.Presence().Character)
		ada.Command(string(rpg.Mute), rpg.Silence{Seconds: 60})
		equal(t, ada.Send("chat", "hi"), "muted")
		ada.Command(string(rpg.Mail), rpg.Parcel{Money: world.Money{"gold": 1}})
		equal(t, ada.Send("claim", 1), world.OK)

		ada.Command(string(rpg.Move), rpg.Destination{Map: "CRYPT", X: new(1), Y: new(1)})
		equal(t, []any{ada.Self().Tile, class.Get(ada.Entities(world.TypeUsable)[0].Fields), class.Get(ada.Self().Fields)}, []any{image.Pt(1, 1), "chest", ""})
		equal(t, s.Log(), nil)
	})
}

func TestAGamesOwnVarNamedClassIsStillShown(t *testing.T) {
	const class = world.Var[string]("class")
	game := tilewire.Game{Files: os.DirFS("testdata/rpg"), Rules: func(r *world.Rules) {
		r.OnJoin(func(w *world.World, player *world.Entity) {
			class.Set(player, "mage")
			class.Set(w.Entity(tom), "smith")
		})
	}}
	worldtest.Run(t, game, func(t *testing.T, s *worldtest.Server) {
		ada := s.Join("Ada")
		npcs := ada.Entities(world.TypeUsable)
		equal(t, []string{class.Get(ada.Self().Fields), class.Get(npcs[0].Fields), class.Get(npcs[1].Fields)}, []string{"mage", "npc", "smith"})
	})
}
