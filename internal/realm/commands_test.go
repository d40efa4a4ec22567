package realm_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/world"
	"github.com/tilewire/tilewire/world/rpg"
)

func TestACommandReachesACharacterOnAnyNodeAtOnce(t *testing.T) {
	run(t, func(g *game) {
		a, b, ada, bo := g.apart()
		for range 3 {
			expect(g.t, "sending it", b.send(ada.address(), "pay", 10, "order"), nil)
		}
		pass(moment)
		expect(g.t, "from outside", ada.gold(), 10)
		ada.do("transfer", transfer{bo.address(), 3})
		ada.do("transfer", transfer{ada.address(), 1})
		expect(g.t, "from a rule", []any{ada.gold(), bo.gold(), a.stored(bo, "commands")}, "[7 3 []]")
	})
}

func TestACommandFromOutsideNamesAMapInAnyLetterCase(t *testing.T) {
	run(t, func(g *game) {
		g.input("move", func(w *world.World, player *world.Entity, to string) {
			rpg.Move.Send(w, world.Address{Character: player.Character()}, rpg.Destination{Map: to})
		})
		a := g.start()
		ada := a.join("ada", "town")
		for _, name := range []string{"CAVE", "cave"} {
			expect(g.t, "paying "+name, a.send(world.Address{Map: name}, "pay", 1, "one order"), nil)
		}
		expect(g.t, "the move", a.send(ada.address(), "move", json.RawMessage(`{"Map":"Cave","x":3,"y":2}`), ""), nil)
		pass(time.Second)
		expect(g.t, "Ada", []any{ada.sees().Map, ada.sees().Self.Tile}, "[cave (3,2)]")

		for name, want := range map[string]string{"moon": `"moon"`, "\x00": `"\x00"`} {
			err := a.send(ada.address(), "move", rpg.Destination{Map: name}, "")
			expect(g.t, "a move to nowhere", []any{errors.Is(err, world.ErrBadCommand), strings.HasSuffix(err.Error(), "there is no map "+want)}, "[true true]")
		}
		newer := storage.Profile{Offers: []storage.Offer{{Name: "moon"}}}
		expect(g.t, "a node that has it", g.db.Store("newer").Register(g.t.Context(), newer), nil)
		bo := a.join("bo", "town")
		bo.leave()
		expect(g.t, "a move to its map", a.send(bo.address(), "move", rpg.Destination{Map: "moon"}, ""), nil)

		ada.do("move", "Wood")
		pass(time.Second)
		expect(g.t, "after a rule's move", []any{ada.sees().Map, a.Logged(`has no map "Wood"`)}, "[town 1]")
	})
}

func TestAnOfflineCharacterHasItsCommandsInTheTickOfItsJoin(t *testing.T) {
	run(t, func(g *game) {
		var atFirstTick []int
		g.rules.OnTick(func(w *world.World) {
			for player := range w.Entities(world.TypePlayer) {
				if player.Score("ticks") == 0 {
					atFirstTick = append(atFirstTick, player.Balance("gold"))
					player.SetScore("ticks", 1)
				}
			}
		})
		g.rules.OnLeave(func(_ *world.World, player *world.Entity) { player.SetScore("ticks", 0) })
		a := g.start()
		ada := a.join("ada", "town")
		ada.leave()
		for range storage.MaxWaiting {
			expect(g.t, "sending it", a.send(ada.address(), "pay", 1, ""), nil)
		}
		expect(g.t, "one more", a.send(ada.address(), "pay", 1, ""), world.ErrTooMany)
		pass(time.Minute)
		expect(g.t, "meanwhile", []any{a.rooms(), a.stored(ada, "commands.0")}, `[[] {"name":"pay","value":1}]`)
		ada = a.join("ada", "town")
		expect(g.t, "her gold", []any{atFirstTick, ada.gold(), a.stored(ada, "commands")}, "[[0 1000] 1000 []]")
	})
}

func TestAClosedRoomOpensForItsCommandsAndClosesAgain(t *testing.T) {
	for _, solitary := range []bool{false, true} {
		run(t, func(g *game) {
			if solitary {
				g.bus = nil
			}
			a := g.start()
			ada, wood := a.join("ada", "town"), world.Address{Map: "wood"}
			expect(g.t, "sending it", a.send(wood, "pay", 2, ""), nil)
			pass(moment)
			expect(g.t, "by a knock", []any{ada.heard(), a.rooms()}, "[[wood has 2] [town#1 wood#1]]")
			closings := a.Store.Calls("Release")
			for range 5 {
				pass(5 * time.Second)
				a.send(wood, "pay", 0, "")
			}
			pass(10*time.Second + moment)
			expect(g.t, "closings and rooms after a trickle", []any{a.Store.Calls("Release") - closings, a.rooms()}, "[1 [town#1]]")

			for range 600 { // more than one read takes, and with no knock
				expect(g.t, "storing it", a.Store.Post(g.t.Context(), storage.Letter{To: storage.RoomID{Name: "wood", Instance: 1}, Body: []byte(`{"name":"pay","value":1}`)}, ""), nil)
			}
			pass(runner.CheckpointEvery + moment)
			ada.heard()
			a.send(wood, "pay", 0, "")
			pass(10*time.Second + moment)
			expect(g.t, "by a survey", []any{ada.heard(), a.rooms()}, "[[wood has 602] [town#1]]")
		})
	}
}

func TestALostKnockOnlyDelays(t *testing.T) {
	run(t, func(g *game) {
		_, b, ada, _ := g.apart()
		b.mute.Store(true)
		b.send(ada.address(), "pay", 5, "")
		pass(period)
		b.mute.Store(false)
		expect(g.t, "at first", ada.gold(), 0)
		pass(runner.CheckpointEvery + moment)
		expect(g.t, "after the poll", ada.gold(), 5)
	})
}

func TestARoomWithoutLettersReadsOnceForEachCheckpoint(t *testing.T) {
	run(t, func(g *game) {
		a, _, _, _ := g.apart()
		before := a.Store.Calls("Letters")
		pass(10 * runner.CheckpointEvery)
		expect(g.t, "reads", a.Store.Calls("Letters")-before, 10)
	})
}

// A read that saw the letter comes back only after its character has had it in another room, and has returned.
func TestAStaleReadHandsOutNothingTwice(t *testing.T) {
	run(t, func(g *game) {
		a, _, ada, _ := g.apart()
		a.join("cy", "town")
		a.Store.Inject("Letters", func(ctx context.Context, call func() error) error {
			defer a.Clock.Sleep(ctx, 3*moment)
			return call()
		})
		a.send(ada.address(), "pay", 5, "")
		pass(period)
		ada.do("go", world.Place{Map: "cave"})
		ada.do("go", world.Place{Map: "town"})
		expect(g.t, "before it is back", []any{ada.sees().Map, ada.gold()}, "[town 5]")
		pass(10 * moment)
		expect(g.t, "afterwards", ada.gold(), 5)
	})
}

func TestAPostponedCommandIsTriedEachSecondAndFollowsItsCharacter(t *testing.T) {
	run(t, func(g *game) {
		tries := 0
		world.Command[int]("inTheWood").Handle(g.rules, func(w *world.World, player *world.Entity, amount int) world.Refusal {
			if tries++; w.Map().Name != "wood" {
				return world.Full
			}
			return player.Exchange(world.Bundle{}, gold(amount))
		})
		a := g.start()
		ada := a.join("ada", "town")
		a.join("cy", "town")
		a.send(ada.address(), "inTheWood", 5, "")
		a.send(ada.address(), "pay", 1, "")
		pass(9*time.Second + moment)
		expect(g.t, "tries, and the command behind it", []any{tries, ada.gold()}, "[10 1]")
		ada.do("go", world.Place{Map: "cave"})
		ada.do("go", world.Place{Map: "town"})
		ada.do("go", world.Place{Map: "wood"})
		ada.do("go", world.Place{Map: "town"})
		before := tries
		pass(10 * time.Second)
		expect(g.t, "her gold, and further tries", []any{ada.gold(), tries - before}, "[6 0]")
	})
}

func TestABacklogHoldsUpOnlyItsLikeAndIsRetriedAFewAtATime(t *testing.T) {
	run(t, func(g *game) {
		const parcel world.Command[int] = "parcel"
		const isHome world.Var[bool] = "isHome"
		var tries, inLastTick atomic.Int64
		g.rules.OnTick(func(*world.World) { inLastTick.Store(tries.Swap(0)) })
		parcel.Handle(g.rules, func(_ *world.World, player *world.Entity, amount int) world.Refusal {
			if tries.Add(1); !isHome.Get(player) {
				return world.Full
			}
			return player.Exchange(world.Bundle{}, gold(amount))
		})
		g.input("flood", func(w *world.World, player *world.Entity, _ string) {
			for range 1000 {
				parcel.Send(w, world.Address{Character: player.Character()}, 1)
			}
		})
		g.input("home", func(_ *world.World, player *world.Entity, _ string) { isHome.Set(player, true) })
		a := g.start()
		ada, cy := a.join("ada", "town"), a.join("cy", "town")
		cy.do("home", "")
		for range 3 {
			ada.do("flood", "")
		}
		expect(g.t, "from outside", errors.Join(a.send(ada.address(), "parcel", 1, ""), a.send(ada.address(), "pay", 5, ""), a.send(cy.address(), "parcel", 7, "")), nil)
		pass(moment)
		expect(g.t, "another name, and another player", []any{ada.gold(), cy.gold()}, "[5 7]")
		var most int64
		for range 100 {
			pass(period)
			most = max(most, inLastTick.Load())
		}
		expect(g.t, "the most tries in a tick, and the log", []any{most, a.Logged("wait behind", "parcel")}, "[16 1]")
		ada.do("home", "")
		pass(10 * time.Second)
		expect(g.t, "in the end", []any{ada.gold(), a.stored(ada, "commands")}, "[3006 []]")
	})
}

func TestACommandThatComesToNothingIsLogged(t *testing.T) {
	run(t, func(g *game) {
		a := g.start()
		ada := a.join("ada", "town")
		a.send(ada.address(), "pay", 10, "")
		a.send(ada.address(), "pay", -7, "")
		a.send(ada.address(), "pay", -8, "")
		a.Store.Post(g.t.Context(), storage.Letter{Character: ada.Character, Body: []byte(`{oops`)}, "")
		pass(moment)
		ada.do("transfer", transfer{world.Address{Character: 999}, 1})
		ada.do("transfer", transfer{world.Address{Map: "atlantis"}, 2})
		ada.do("transfer", transfer{world.Address{Map: "town", Instance: -1}, 3})
		pass(2 * time.Minute)
		for _, words := range [][]string{
			{"refused", "with -7"}, {"refused", "with -8"}, {"mended", "letters id=4"},
			{"does not exist", "character:999", `"value":1`}, {"does not exist", "atlantis#1", `"value":2`}, {"dropped", "town#-1 with 3"},
		} {
			expect(g.t, fmt.Sprint(words), a.Logged(words...), 1)
		}
		expect(g.t, "what still waits", a.stored(ada, "commands"), `["{oops"]`)
	})
}

func TestSendRefusesWhatCannotTakeEffect(t *testing.T) {
	run(t, func(g *game) {
		a := g.start()
		ada := a.join("ada", "town").address()
		expect(g.t, "the first", a.send(ada, "grant", json.RawMessage(`{"money":{"gold":1,"gems":2}}`), "k"), nil)
		for name, c := range map[string]struct{ got, want error }{
			"the same, written otherwise": {a.send(ada, "grant", json.RawMessage(`{"money": {"gems":2, "gold":1}}`), "k"), nil},
			"another with its key":        {a.send(ada, "pay", 1, "k"), world.ErrKeyUsed},
			"a ban with its key":          {a.send(ada, "ban", nil, "k"), world.ErrKeyUsed},
			"a long key":                  {a.send(ada, "pay", 1, strings.Repeat("k", 257)), world.ErrBadCommand},
			"an unknown name":             {a.send(ada, "steal", 1, ""), world.ErrBadCommand},
			"another type":                {a.send(ada, "pay", "1", ""), world.ErrBadCommand},
			"no JSON":                     {a.send(ada, "pay", func() {}, ""), world.ErrBadCommand},
			"an endless ban":              {a.send(ada, "ban", map[string]int64{"seconds": 1 << 62}, ""), world.ErrBadCommand},
			"a misspelt ban":              {a.send(ada, "ban", map[string]int{"second": 1}, ""), world.ErrBadCommand},
			"an unknown character":        {a.send(world.Address{Character: 99}, "pay", 1, ""), world.ErrNotFound},
			"an unknown map":              {a.send(world.Address{Map: "atlantis"}, "pay", 1, ""), world.ErrNotFound},
			"an unknown private instance": {a.send(world.Address{Map: "cave", Instance: storage.FirstPrivate}, "pay", 1, ""), world.ErrNotFound},
			"nobody":                      {a.send(world.Address{}, "pay", 1, ""), world.ErrNotFound},
		} {
			if !errors.Is(c.got, c.want) {
				g.t.Errorf("%s: got %v, want %v", name, c.got, c.want)
			}
		}
	})
}

// Players pay each other, travel and log in again, while nodes crash or stop, and saves are slow or lose their replies.
func TestEachCommandTakesEffectOnceThroughFaults(t *testing.T) {
	for seed := range uint64(2) {
		run(t, func(g *game) {
			chance, names, maps := rand.New(rand.NewPCG(seed, 0)), []string{"ada", "bo", "cy", "di"}, []string{"town", "cave", "wood"}
			nodes, players, granted := []*node{g.start(), g.start()}, make([]*client, len(names)), 0
			for range 8 {
				for i, name := range names {
					players[i] = nodes[chance.IntN(2)].join(name, "town")
				}
				for _, n := range nodes {
					n.Store.Inject("Save", []tally.Fault{nil, tally.Delay(3 * period), loseEveryOtherReply()}[chance.IntN(3)])
					n.Store.Inject("Letters", []tally.Fault{nil, tally.Delay(3 * period), loseEveryOtherReply()}[chance.IntN(3)])
				}
				for range 40 {
					from, to := players[chance.IntN(len(players))], players[chance.IntN(len(players))]
					switch chance.IntN(4) {
					case 0:
						granted += 100
						for _, n := range nodes {
							expect(g.t, "sending it", n.send(to.address(), "pay", 100, fmt.Sprint(granted)), nil)
						}
					case 1:
						from.emit("go", world.Place{Map: maps[chance.IntN(len(maps))]})
					default:
						from.emit("transfer", transfer{to.address(), 1 + chance.IntN(9)})
					}
					pass(time.Duration(chance.IntN(3)) * period / 2)
				}
				i := chance.IntN(2)
				if chance.IntN(3) == 0 {
					nodes[i].stop()
				} else {
					nodes[i].kill()
				}
				nodes[i] = g.start()
				pass(failover)
			}
			for i, name := range names {
				players[i] = nodes[0].join(name, "town")
			}
			pass(failover)
			total := 0
			for _, player := range players {
				total += player.gold()
				expect(g.t, "what still waits", nodes[0].stored(player, "commands"), "[]")
			}
			expect(g.t, fmt.Sprint("the gold of seed ", seed), total, granted)
		})
	}
}

func loseEveryOtherReply() tally.Fault {
	var calls atomic.Int64
	return func(_ context.Context, call func() error) error {
		if err := call(); err != nil || calls.Add(1)%2 == 0 {
			return err
		}
		return errors.New("the reply was lost")
	}
}
