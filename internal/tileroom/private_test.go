package tileroom

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/world"
)

const (
	sword = 2
	diary = world.Var[string]("diary")
	hint  = world.Message[string]("hint")
	wear  = world.Var[int]("wear")
)

// scripted is a room in which a test can run any rule.
type scripted struct {
	*stepper
	rule func(*world.World)
}

func newScripted(t *testing.T, adjust ...func(*Config)) *scripted {
	s, config := new(scripted), testConfig()
	config.Resources.Items[sword] = world.Record[world.Item]{Fields: world.Item{Slot: 10}}
	config.Resources.InventorySlots, config.Resources.EquipmentSlots = 30, 10
	config.Rules.Private, config.Rules.Exports = []string{"diary", "diary"}, []string{"itemData", "effects"}
	config.Rules.Effects = map[string]world.Effect{"frost": {Slow: 0.5}}
	config.Rules.OnTick(func(w *world.World) {
		if rule := s.rule; rule != nil {
			s.rule = nil
			rule(w)
		}
	})
	for _, change := range adjust {
		change(&config)
	}
	s.stepper = newStepper(t, config)
	return s
}

// tick runs a step with a rule for character 1.
func (s *scripted) tick(rule func(w *world.World, player *world.Entity)) {
	s.rule = func(w *world.World) { rule(w, w.Player(1)) }
	s.step()
}

func (s *scripted) settle() {
	s.save(false)
	s.step()
}

// own returns the private parts that a client was sent since it was last asked.
func (c *client) own() string {
	var parts []string
	for _, frame := range c.frames {
		if part := gjson.Get(frame, "1.0"); part.IsObject() {
			parts = append(parts, part.Raw)
		}
	}
	c.frames = nil
	return strings.Join(parts, " ")
}

func wornSword() world.Goods {
	g := world.Goods{Item: sword, Count: 1}
	wear.Set(&g, 3)
	return g
}

func TestAnExchangeIsToldWholeFromItsSave(t *testing.T) {
	s := newScripted(t)
	ada, bo := s.join(1), s.join(2)
	s.tick(func(_ *world.World, player *world.Entity) {
		get := world.Bundle{Goods: []world.Goods{wornSword()}, Money: world.Money{"gold": 5, "gems": 1}}
		diary.Set(&get, "rich")
		player.Exchange(world.Bundle{}, get)
		player.Subscribe("guild:1")
		hint.Tell("paid", player)
	})
	s.beginSave(false)
	ada.do("resync", "1")
	expect(t, "before the save", ada.own(), `{"0":1}`)
	s.finishSave()
	s.step()
	const state = `"2":[[1,2,1,{"wear":3}]],"9":{"gems":1,"gold":5},"10":{"diary":"rich"},"11":[["guild:1"]]`
	expect(t, "after it", ada.own(), `{`+state+`,"12":[["hint","paid"]]}`)
	ada = s.join(1)
	expect(t, "in a whole view", ada.own(), `{`+state+`}`)

	s.tick(func(_ *world.World, player *world.Entity) {
		player.Exchange(world.Bundle{Money: world.Money{"gems": 1}}, world.Bundle{})
		player.Equip(1)
		player.Unsubscribe("guild:1")
		world.Var[*string](diary).Set(player, nil)
	})
	s.settle()
	expect(t, "what is gone", ada.own(), `{"2":[[1,0,0]],"3":[[10,2,{"wear":3}]],"9":{"gems":0},"10":{"diary":null},"11":[[]]}`)
	expect(t, "what another sees worn", bo.Field(bo.Entities[ada.Self.ID], "equipment"), "[0,0,0,0,0,0,0,0,0,2]")
	expect(t, "what another was told", bo.own(), "")
}

func TestTwoSavesBetweenStepsAreToldAsOne(t *testing.T) {
	s := newScripted(t)
	ada := s.join(1)
	earn := func(_ *world.World, player *world.Entity) {
		player.Exchange(world.Bundle{}, world.Bundle{Money: world.Money{"gold": 1}})
	}
	s.tick(earn)
	s.beginSave(false)
	s.tick(earn)
	s.finishSave()
	s.settle()
	expect(t, "told", ada.own(), `{"9":{"gold":2}}`)
}

func TestASlowCheckpointDoesNotSetAPrivateVarBack(t *testing.T) {
	s := newScripted(t)
	ada := s.join(1)
	s.tick(func(_ *world.World, player *world.Entity) { diary.Set(player, "old") })
	s.beginSave(true)
	s.tick(func(_ *world.World, player *world.Entity) { diary.Set(player, "new") })
	ada.do("mint", "1")
	s.finishSave()
	s.step()
	expect(t, "the diary", ada.Vars["diary"], `"new"`)
}

func TestAMessageAtTheJoinFollowsTheMapInit(t *testing.T) {
	s := newScripted(t, func(config *Config) {
		config.Rules.OnJoin(func(_ *world.World, player *world.Entity) {
			diary.Set(player, "new")
			hint.Tell("welcome", player)
		})
	})
	expect(t, "told", s.join(1).own(), `{"10":{"diary":"new"},"12":[["hint","welcome"]]}`)
}

func TestAChannelsMessageReachesThoseWhoHearIt(t *testing.T) {
	s := newScripted(t)
	ada, bo := s.join(1), s.join(2)
	s.tick(func(_ *world.World, player *world.Entity) { player.Subscribe("guild:1") })
	for _, channel := range []string{"guild:1", "guild:2", world.Everyone} {
		s.deliver(world.Notice{Name: "said", Value: json.RawMessage(strconv.Quote(channel)), Channel: channel})
	}
	s.step()
	expect(t, "a member", ada.own(), `{"12":[["said","guild:1"],["said","*"]]}`)
	expect(t, "another", bo.own(), `{"12":[["said","*"]]}`)
}

func TestAFloodOfMessagesIsCut(t *testing.T) {
	s := newScripted(t)
	ada := s.join(1)
	s.tick(func(_ *world.World, player *world.Entity) {
		for range 20 {
			hint.Tell(strings.Repeat("a", 60_000), player)
		}
	})
	expect(t, "messages and complaints", [2]int{len(ada.Messages), s.logs.FilterMessageSnippet("at most 1 MiB").Len()}, [2]int{17, 1})
}

func TestPlayersWithoutPrivateNewsShareTheirBytes(t *testing.T) {
	s := newScripted(t)
	for _, character := range []int64{1, 3, 5} {
		s.join(character)
	}
	frames := map[int64]link.Frame{}
	s.show = func(character int64, frame link.Frame) { frames[character] = frame }
	s.tick(func(w *world.World, player *world.Entity) {
		player.SetState(2)
		hint.Tell("only you", player)
		w.Spawn(rat, player.Tile(), world.Origin{}, 1, 0).ShowOnlyTo(1)
	})
	expect(t, "the others have one buffer", &frames[3].Data[0], &frames[5].Data[0])
	expect(t, "what the first shares", string(frames[1].Shared)+"}]", string(frames[3].Data))
}

func TestRowsShowItemDataAndEffects(t *testing.T) {
	s := newScripted(t)
	ada := s.join(1)
	s.tick(func(w *world.World, player *world.Entity) {
		w.Drop(world.Drop{Stack: world.Stack{Item: sword, Count: 1}, Data: wornSword().Data, Tile: player.Tile()})
		player.Affect("frost", time.Second, nil)
		world.Var[int]("effects").Set(player, 7)
	})
	s.settle()
	fields := func() string {
		return fmt.Sprint([]string{ada.Field(ada.Self, "effects"), ada.Field(ada.Self, "speed"), ada.Field(ada.Self, "itemData")})
	}
	expect(t, "the item", ada.Field(ada.Entities[ada.sees("item")[0]], "itemData"), `{"wear":3}`)
	expect(t, "the player", fields(), `[["frost"] 2.5 ]`)
	s.run(time.Second)
	expect(t, "once it is over, the game's own Var", fields(), `[7 5 ]`)
}

func TestAHiddenItemIsLostAndFoundWithItsSaves(t *testing.T) {
	s := newScripted(t)
	ada, bo := s.join(1), s.join(2)
	var item *world.Entity
	for _, step := range []struct {
		rule func(w *world.World, player *world.Entity)
		seen [2]int
	}{
		{func(w *world.World, player *world.Entity) {
			item = w.Drop(world.Drop{Stack: world.Stack{Item: coin, Count: 1}, Tile: player.Tile()})
			item.ShowOnlyTo(1)
		}, [2]int{1, 0}},
		{func(*world.World, *world.Entity) { item.ShowOnlyTo(2) }, [2]int{0, 1}},
		{func(*world.World, *world.Entity) { item.ShowToAll() }, [2]int{1, 1}},
		{func(*world.World, *world.Entity) { item.ShowOnlyTo() }, [2]int{0, 0}},
	} {
		s.tick(step.rule)
		s.settle()
		expect(t, "items seen", [2]int{len(ada.sees("item")), len(bo.sees("item"))}, step.seen)
	}
}

func TestTheKillOfAHiddenMonsterStaysPrivate(t *testing.T) {
	s := newScripted(t)
	ada, bo := s.join(1), s.join(2)
	s.tick(func(w *world.World, player *world.Entity) {
		monster := w.Spawn(rat, player.Tile(), world.Origin{}, 1, 0)
		monster.ShowOnlyTo(1)
		w.Hurt(monster, player, 1, false)
	})
	s.settle()
	expect(t, "another hears", bo.heard()+bo.own(), "[[medal]]")
	told := ada.own()
	expect(t, "the killer hears of the blow and the death", strings.Contains(told, `"13":[{"0":1,`) && strings.Contains(told, `"13":[{"0":4,`), true)
}

func TestAnEventThatNamesReservedLootIsPublic(t *testing.T) {
	s := newScripted(t)
	s.join(1)
	bo := s.join(2)
	s.tick(func(w *world.World, player *world.Entity) {
		loot := w.Drop(world.Drop{Stack: world.Stack{Item: coin, Count: 1}, Tile: player.Tile(), Owner: player, Reserved: time.Minute})
		w.Announce(world.Event{Kind: "chat", Tile: player.Tile(), Source: loot.ID()})
	})
	expect(t, "heard", bo.heard(), "[[chat]]")
}

func TestAGamesOwnReasonReachesItsClient(t *testing.T) {
	const reason = `needs "level" 5`
	s := newScripted(t, func(config *Config) {
		config.Rules.Inputs["enter"] = func(*world.World, *world.Entity, world.Value) world.Refusal { return reason }
	})
	expect(t, "the reason", s.join(1).do("enter", "1"), reason)
}

func TestTheHandshakeHasSectionsAndSlots(t *testing.T) {
	news := func(s *stepper) string { return gjson.GetBytes(s.game.Protocol().Join.Ack, `0.[5,6]`).Raw }
	npcs := json.RawMessage(`{"1":{}}`)
	plain := testConfig()
	plain.Resources.Sections = world.Vars{"npcs": npcs}
	expect(t, "with neither", news(newStepper(t, plain)), "[]")
	s := newScripted(t, func(config *Config) {
		config.Resources.Sections = world.Vars{"npcs": npcs, "custom": json.RawMessage(`{ "a": [1] }`)}
	})
	expect(t, "with both", news(s.stepper), `[{"custom":{"a":[1]}},[30,10]]`)
}
