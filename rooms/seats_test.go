package rooms_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

func TestADroppedPlayerKeepsItsSeatForTheGraceTime(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) { k.Size, k.Grace = 2, time.Minute }), func(t *testing.T, s *node) {
		ann, bob := inRoom(t, s, "ann", "a"), inRoom(t, s, "bob", "a")
		hears(t, ann, `["join","bob"]`)
		bob.Close()
		s.Wait(59 * time.Second)
		hears(t, ann, `["drop","bob"]`)
		same(t, named(s, "cy").Emit("enter", "tally", "a"), refusal("the room is full"))

		bob = named(s, "bob")
		hears(t, bob, `["resume","bob"]`)
		same(t, bob.Emit("add", 2), "2")
		bob.Close()
		s.Wait(59 * time.Second)
		hears(t, ann, `["resume","bob"]`, `["drop","bob"]`)
		s.Wait(time.Second)
		hears(t, ann, `["leave","bob"]`)
		same(t, named(s, "bob").Emit("add", 1), refusal("not in a room"))
		same(t, named(s, "cy").Emit("enter", "tally", "a"), "")
	})
}

func TestAPlayerWhoCannotComeBackLeavesAtOnce(t *testing.T) {
	for name, grace := range map[string]time.Duration{"": 0, "bob": -1} {
		roomtest.Run(t, tallies(func(k *rooms.Type[tally]) { k.Grace = grace }), func(t *testing.T, s *node) {
			ann, other := inRoom(t, s, "ann", "a"), inRoom(t, s, name, "a")
			id := cmp.Or(name, other.ID())
			other.Close()
			hears(t, ann, `["join","`+id+`"]`, `["leave","`+id+`"]`)
		})
	}
}

func TestAnAnonymousSeatEndsSoonAfterItsNode(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) { k.Grace, k.Saves = rooms.Forever, rooms.EveryChange }), func(t *testing.T, s *node) {
		inRoom(t, s, "ann", "a")
		guest := inRoom(t, s, "", "a")
		s.Crash()
		ann := named(s, "ann")
		s.Wait(70 * time.Second)
		hears(t, ann, `["resume","ann"]`, `["drop","`+guest.ID()+`"]`, `["leave","`+guest.ID()+`"]`)
	})
}

func TestANamedPlayerCannotTakeAnAnonymousSeat(t *testing.T) {
	roomtest.Run(t, tallies(nil), func(t *testing.T, s *node) {
		guest := inRoom(t, s, "", "a")
		same(t, named(s, guest.ID()).Emit("enter", "tally", "a"), refusal("the room is locked"))
		hears(t, guest)
	})
}

func TestTwoTabsShareASeatUntilBothHaveGone(t *testing.T) {
	roomtest.Run(t, tallies(nil), func(t *testing.T, s *node) {
		bob, first := inRoom(t, s, "bob", "a"), inRoom(t, s, "ann", "a")
		second := named(s, "ann")
		same(t, second.Emit("add", 1), "1")
		same(t, second.Emit("enter", "tally", "b"), "")
		same(t, first.Emit("add", 1), "2")
		same(t, second.Emit("add", 1), "1")
		hears(t, bob, `["join","ann"]`, `["resume","ann"]`)
		first.Emit("exit", "tally")
		hears(t, bob, `["leave","ann"]`)
	})
}

func TestAFurtherConnectionReplacesTheOldestOfEight(t *testing.T) {
	roomtest.Run(t, tallies(nil), func(t *testing.T, s *node) {
		first, second := inRoom(t, s, "ann", "a"), named(s, "ann")
		for range 7 {
			named(s, "ann")
		}
		same(t, first.Emit("add", 1), refusal("not in a room"))
		same(t, second.Emit("add", 1), "1")
	})
}

func TestARefusedJoinLeavesTheClientWhereItWas(t *testing.T) {
	var made atomic.Int64
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		k.Expiry, k.Create = time.Hour, func(*tally, *room, json.RawMessage) error { made.Add(1); return nil }
	}), func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		same(t, ann.Emit("enter", "tally", "b", "banned"), refusal("banned"))
		same(t, ann.Emit("enter", "tally", ""), refusal("a room's key must not be empty"))
		same(t, ann.Emit("enter", "tally", "\x00"), refusal("a room's key must be text of at most 256 bytes"))
		same(t, ann.Emit("enter", "tally", strings.Repeat("k", 257)), refusal("a room's key must be text of at most 256 bytes"))
		same(t, ann.Emit("enter", "other", "a"), refusal(`there is no room type \"other\"`))
		same(t, ann.Emit("enter", "tally", "a"), "")
		same(t, ann.Emit("where", "tally"), `"a"`)
		hears(t, ann)
		same(t, ann.Emit("ask", "tally", "b", "add", 0), "0")
		same(t, made.Load(), 3) // the refused join has left no room behind
	})
}

func TestAGameFindsItsOwnErrorAgain(t *testing.T) {
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.Define(g, tallyType("tally"))
		g.On("try", func(c *rooms.Client, ack rooms.Ack) {
			err := c.Join("tally", "a", "banned")
			ack(errors.Is(err, errBanned), errors.Is(err, rooms.ErrFull))
		})
		return nil
	}, func(t *testing.T, s *node) { same(t, s.Connect(nil).Emit("try"), "true,false") })
}

func TestAClientIsInALobbyAndAMatchAtOnce(t *testing.T) {
	roomtest.Run(t, func(g *rooms.Game) error {
		say := func(_ *tally, r *room, p *seated, text string) { r.Except(p).Emit("said", r.Key(), text) }
		rooms.Define(g, rooms.Type[tally]{Name: "lobby", OnDemand: true, Events: rooms.Handlers{
			"say":  say,
			"play": func(_ *tally, _ *room, p *seated, key, options string) error { return p.Join("tally", key, options) },
		}})
		match := tallyType("tally")
		match.Events["say"] = say
		rooms.Define(g, match)
		g.OnConnection(func(c *rooms.Client) error { return c.Join("lobby", "main", nil) })
		return nil
	}, func(t *testing.T, s *node) {
		ann, bob := s.Connect(nil), s.Connect(nil)
		ann.Emit("say", "hi")
		hears(t, bob, `["said","main","hi"]`)
		ann.Emit("play", "m")
		bob.Emit("play", "m", "banned")
		hears(t, bob, `["join_error",{"error":"banned"}]`)
		bob.Emit("play", "m")
		ann.Events()
		bob.Emit("say", "go")
		hears(t, ann, `["said","m","go"]`)
		same(t, bob.Emit("add", 1), "1")
	})
}

func TestAnEventThatJoinsGoesOnToTheRoom(t *testing.T) {
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.Define(g, tallyType("tally"))
		g.On("add", func(c *rooms.Client, _ int, key string) error {
			if key == "" {
				return nil
			}
			return c.Join("tally", key, nil)
		})
		return nil
	}, func(t *testing.T, s *node) {
		c := s.Connect(nil)
		same(t, c.Emit("add", 1, "a"), "1")
		same(t, c.Emit("add", 1, "a"), "2")
		same(t, c.Emit("add", 1), "")
		same(t, c.Emit("add", 5, "b"), "5")
	})
}

func TestARoomSendsPlayersAway(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		k.Events["kick"] = func(_ *tally, r *room, _ *seated, id string) { r.Player(id).Disconnect() }
		k.Events["quit"] = func(_ *tally, _ *room, p *seated, ack rooms.Ack) { p.Leave(); ack("bye") }
		k.Events["end"] = func(_ *tally, r *room, _ *seated) { r.Close() }
	}), func(t *testing.T, s *node) {
		ann, bob, cy := inRoom(t, s, "ann", "a"), inRoom(t, s, "bob", "a"), inRoom(t, s, "cy", "a")
		ann.Events()
		ann.Emit("add", 7)
		same(t, cy.Emit("quit"), `"bye"`)
		ann.Emit("kick", "bob")
		ann.Emit("end")
		hears(t, ann, `["leave","cy"]`, `["leave","bob"]`, `["close"]`)
		same(t, [3]bool{ann.Connected(), bob.Connected(), cy.Connected()}, [3]bool{true, false, true})
		same(t, ann.Emit("add", 1), refusal("not in a room"))
		same(t, inRoom(t, s, "ann", "a").Emit("add", 1), "1")
	})
}

func TestIdentifyCanRefuseAClient(t *testing.T) {
	roomtest.Run(t, tallies(nil), func(t *testing.T, s *node) {
		for _, auth := range []string{`{"name":1}`, `{"name":"\u0000"}`} {
			if _, err := s.TryConnect(json.RawMessage(auth)); err == nil {
				t.Error(auth, "was let in")
			}
		}
	})
}

func TestLeaveKnowsItsReason(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		k.Join, k.Drop, k.Resume = nil, nil, nil
		k.Leave = func(_ *tally, r *room, p *seated) { r.Emit(p.ID(), p.LeaveReason()) }
		k.Events["remove"] = func(_ *tally, _ *room, p *seated) { p.Leave() }
	}), func(t *testing.T, s *node) {
		inRoom(t, s, "bob", "a")
		s.Restart(0) // the room now awaits a connection of bob's that has ended
		ann := inRoom(t, s, "ann", "a")
		named(s, "bob").Emit("enter", "tally", "b")
		inRoom(t, s, "cy", "a")
		named(s, "cy").Emit("exit", "tally") // for its other tab too
		inRoom(t, s, "dee", "a").Emit("remove")
		inRoom(t, s, "eve", "a").Close()
		s.Wait(time.Minute)
		hears(t, ann, `["bob","quit"]`, `["cy","quit"]`, `["dee","removed"]`, `["eve","gone"]`)
	})
}

func TestAProfileGoesWithItsClient(t *testing.T) {
	roomtest.Run(t, func(g *rooms.Game) error {
		g.On("profile", func(c *rooms.Client, profile any) error { return c.SetProfile(profile) })
		return tallies(func(k *rooms.Type[tally]) {
			k.Events["who"] = func(_ *tally, _ *room, p *seated, ack rooms.Ack) { ack(p.Profile()) }
			k.Events["onward"] = func(_ *tally, r *room, p *seated) { r.Start("tally", nil, p) }
		})(g)
	}, func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		same(t, ann.Emit("who"), "null")
		same(t, ann.Emit("profile", strings.Repeat("a", 4096)), refusal("a profile has at most 4096 bytes"))
		ann.Emit("profile", "Ann")
		ann.Emit("onward")
		s.Restart(0)
		same(t, named(s, "ann").Emit("who"), `"Ann"`)
	})
}
