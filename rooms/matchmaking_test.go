package rooms_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

func listable(k *rooms.Type[tally]) {
	k.Size, k.OnDemand = 2, false
	k.Events["publish"] = func(_ *tally, r *room, _ *seated, labels rooms.Labels) error { return r.Publish(labels) }
	k.Events["hide"] = func(_ *tally, r *room, _ *seated) { r.Hide() }
	k.Events["lock"] = func(_ *tally, r *room, _ *seated) { r.Lock() }
	k.Events["unlock"] = func(_ *tally, r *room, _ *seated) { r.Unlock() }
}

func TestMatchFillsRoomsThatHaveTheLabels(t *testing.T) {
	roomtest.Run(t, tallies(listable), func(t *testing.T, s *node) {
		red, blue := rooms.Labels{"team": "red"}, rooms.Labels{"team": "blue"}
		ann := s.Connect(nil)
		first, other := ann.Emit("match", "tally", red), s.Connect(nil).Emit("match", "tally", blue)
		same(t, ann.Emit("match", "tally", red), first)
		same(t, s.Connect(nil).Emit("match", "tally", red), first)
		if third := s.Connect(nil).Emit("match", "tally", red); third == first || third == other || first == other {
			t.Error(first, other, third)
		}
		same(t, ann.Emit("list", "tally", blue), `[{"key":`+other+`,"labels":{"team":"blue"},"players":1,"size":2,"locked":false}]`)
	})
}

func TestACrowdAtOneMomentFillsWholeRooms(t *testing.T) {
	const size, crowd = 4, 40
	var game *rooms.Game
	roomtest.Run(t, func(g *rooms.Game) error {
		game = g
		rooms.Define(g, rooms.Type[tally]{Name: "tally", Size: size})
		at := time.Now().Add(time.Second)
		g.OnConnection(func(c *rooms.Client) error {
			time.Sleep(time.Until(at))
			return c.Match("tally", nil, nil)
		})
		return nil
	}, func(t *testing.T, s *node) {
		for range crowd {
			s.Connect(nil)
		}
		s.Wait(2 * time.Second)
		list := must(game.List(t.Context(), "tally", nil))
		same(t, len(list), crowd/size)
		for _, listing := range list {
			same(t, listing.Players, size)
		}
	})
}

func TestALockedOrHiddenRoomIsNotMatched(t *testing.T) {
	roomtest.Run(t, tallies(listable), func(t *testing.T, s *node) {
		ann, bob := named(s, "ann"), named(s, "bob")
		key := ann.Emit("match", "tally")
		ann.Emit("lock")
		same(t, bob.Emit("enter", "tally", unquoted(key)), refusal("the room is locked"))
		same(t, bob.Emit("match", "tally") == key, false)
		bob.Emit("exit", "tally")
		ann.Close()
		ann = named(s, "ann")
		ann.Emit("unlock")
		ann.Emit("hide")
		same(t, bob.Emit("list", "tally"), "[]")
		same(t, bob.Emit("enter", "tally", unquoted(key)), "")
		bob.Emit("exit", "tally")
		same(t, ann.Emit("publish", rooms.Labels{"name": "\x00"}), refusal("a label must be text of at most 256 bytes"))
		ann.Emit("publish", rooms.Labels{"name": "Ann's"})
		same(t, bob.Emit("match", "tally", rooms.Labels{"name": "Ann's"}), key)
	})
}

func TestAPrivateRoomIsJoinedByItsCodeOrLapses(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		listable(k)
		k.Create = func(s *tally, _ *room, options json.RawMessage) error { return json.Unmarshal(options, &s.Count) }
	}), func(t *testing.T, s *node) {
		ann := s.Connect(nil)
		code, unused := unquoted(ann.Emit("create", "tally", 7)), unquoted(ann.Emit("create", "tally"))
		same(t, regexp.MustCompile(`^[2-9A-HJ-NP-Z]{8}$`).MatchString(code), true)
		same(t, ann.Emit("create", "tally", "seven"), refusal("json: cannot unmarshal string into Go value of type int"))
		same(t, ann.Emit("list", "tally"), "[]")
		same(t, ann.Emit("enter", "tally", "GUESSED"), refusal("no such room"))
		ann.Emit("enter", "tally", code)
		same(t, ann.Emit("add", 1), "8")
		s.Wait(10 * time.Second)
		same(t, ann.Emit("enter", "tally", unused), refusal("no such room"))
	})
}

func TestALobbyIsToldOfEachChangeToTheList(t *testing.T) {
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.Define(g, rooms.Type[tally]{Name: "lobby", OnDemand: true, Watch: "tally", Listed: func(_ *tally, r *room, list []rooms.Listing) {
			players := []int{}
			for _, listing := range list {
				players = append(players, listing.Players)
			}
			r.Emit("players", players)
		}})
		return tallies(listable)(g)
	}, func(t *testing.T, s *node) {
		watcher, ann, bob := s.Connect(nil), s.Connect(nil), s.Connect(nil)
		watcher.Emit("enter", "lobby", "main")
		for _, change := range []func(){func() { ann.Emit("match", "tally") }, func() { bob.Emit("match", "tally") }, ann.Close, bob.Close} {
			change()
			s.Wait(time.Second / 2)
		}
		s.Wait(time.Minute)
		hears(t, watcher, `["players",[]]`, `["players",[1]]`, `["players",[2]]`, `["players",[1]]`, `["players",[]]`)
	})
}

func ranked(g *rooms.Game) error {
	g.Queue(rooms.Queue{Name: "ranked", Starts: "duel", Size: 2, Spread: 50, Widening: 10})
	rooms.Define(g, rooms.Type[rooms.Group]{
		Name: "duel", Size: 2,
		Create: func(group *rooms.Group, _ *room, options json.RawMessage) error {
			return json.Unmarshal(options, group)
		},
		Join: func(group *rooms.Group, _ *room, p *seated, _ json.RawMessage) error {
			p.Emit("duel", fmt.Sprint(slices.Sorted(maps.Keys(group.Ratings))))
			return nil
		},
	})
	withDoor(g)
	return nil
}

func TestAQueueGroupsByAWideningRating(t *testing.T) {
	roomtest.Run(t, ranked, func(t *testing.T, s *node) {
		wait := func(name string, rating int) *roomtest.Client {
			c := named(s, name)
			same(t, c.Emit("enter", "ranked", "eu", rating), "")
			return c
		}
		ann, bob, gone, cy, dee := wait("ann", 1000), wait("bob", 1200), wait("gone", 1001), wait("cy", 1240), wait("dee", 1150)
		gone.Close()
		dee.Emit("exit", "ranked")
		s.Wait(time.Second)
		hears(t, bob, `["duel","[bob cy]"]`)
		same(t, bob.Emit("where", "duel"), cy.Emit("where", "duel"))
		same(t, bob.Emit("where", "ranked"), `""`)

		s.Wait(time.Minute)
		wait("eve", 1150) // whom ann would take, but who has yet to widen
		s.Wait(9 * time.Second)
		hears(t, ann)
		s.Wait(2 * time.Second)
		hears(t, ann, `["duel","[ann eve]"]`)
		same(t, dee.Emit("enter", "ranked", "eu", "high"), refusal("a rating must be a number"))
	})
}

func TestAnUnusedReservationLapses(t *testing.T) {
	roomtest.Run(t, startsFromALobby, func(t *testing.T, s *node) {
		ann, key := startWithoutBob(s)
		ann.Emit("unlock")
		s.Restart(9 * time.Second)
		cy := named(s, "cy")
		same(t, cy.Emit("enter", "tally", unquoted(key)), refusal("the room is full"))
		s.Wait(2 * time.Second)
		same(t, cy.Emit("enter", "tally", unquoted(key)), "")
	})
}

// startsFromALobby has the players of a lobby sent to a tally, which locks itself.
func startsFromALobby(g *rooms.Game) error {
	rooms.Define(g, rooms.Type[tally]{Name: "lobby", OnDemand: true, Events: rooms.Handlers{
		"start": func(_ *tally, r *room, _ *seated, ack rooms.Ack) { ack(r.Start("tally", nil, r.Players()...)) },
	}})
	return tallies(func(k *rooms.Type[tally]) {
		listable(k)
		k.Create = func(_ *tally, r *room, _ json.RawMessage) error { r.Lock(); return nil }
		k.Events["end"] = func(_ *tally, r *room, _ *seated) { r.Close() }
	})(g)
}

// startWithoutBob returns a client in a new tally, to which bob was sent while it was dropped.
func startWithoutBob(s *node) (ann *roomtest.Client, key string) {
	ann, bob := named(s, "ann"), named(s, "bob")
	ann.Emit("enter", "lobby", "main")
	bob.Emit("enter", "lobby", "main")
	bob.Close()
	return ann, ann.Emit("start")
}

func TestAPlayerWhoWasReloadingFollowsIntoALockedRoom(t *testing.T) {
	roomtest.Run(t, startsFromALobby, func(t *testing.T, s *node) {
		_, key := startWithoutBob(s)
		s.Wait(9 * time.Second)
		same(t, named(s, "bob").Emit("where", "tally"), key)
	})
}

func TestALatePlayerDoesNotMakeAClosedRoomAnew(t *testing.T) {
	roomtest.Run(t, startsFromALobby, func(t *testing.T, s *node) {
		ann, _ := startWithoutBob(s)
		ann.Emit("end")
		s.Wait(5 * time.Second)
		hears(t, named(s, "bob"), `["join_error",{"error":"no such room"}]`)
	})
}

func TestAnEmptyLobbySleepsThoughItsListChanges(t *testing.T) {
	var lists atomic.Int64
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.Define(g, rooms.Type[tally]{Name: "lobby", OnDemand: true, Expiry: day, Watch: "tally", Listed: func(*tally, *room, []rooms.Listing) { lists.Add(1) }})
		return tallies(listable)(g)
	}, func(t *testing.T, s *node) {
		visitor := s.Connect(nil)
		visitor.Emit("enter", "lobby", "main")
		visitor.Close()
		for range 30 {
			s.Connect(nil).Emit("match", "tally")
			s.Wait(time.Second)
		}
		same(t, lists.Load(), 11)
	})
}
