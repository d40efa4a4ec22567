package main

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

// yard has two seats, and a crate between them. Its clients name themselves, unlike the original,
// so that they can stand for players on a node that outlives the match's.
func yard(g *rooms.Game) error {
	g.Identify(func(_ context.Context, c *rooms.Client) (string, error) { return string(c.Auth()), nil })
	define(g, map[string]board{"yard": {Width: 3, Tiles: []tile{floor, crate, floor}, Spawns: []point{{0, 0}, {70, 0}}, Seats: 2}})
	return nil
}

func named(s *roomtest.Server, name string) *roomtest.Client { return s.Connect(object{"name": name}) }

func create(t *testing.T, c *roomtest.Client) (which matchKey) {
	t.Helper()
	if answer := c.Emit("create game", "yard"); json.Unmarshal([]byte(answer), &which) != nil || which.Key == "" {
		t.Fatal("create game:", answer)
	}
	c.Emit("enter pending game", which)
	return which
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// heard returns a client's new events that hold some text.
func heard(c *roomtest.Client, text string) string {
	return strings.Join(slices.DeleteFunc(c.Events(), func(event string) bool { return !strings.Contains(event, text) }), " ")
}

func TestTheLobbyOffersOnlyMatchesThatTakePlayers(t *testing.T) {
	roomtest.Run(t, yard, func(t *testing.T, s *roomtest.Server) {
		ada, bob, eve := named(s, "ada"), named(s, "bob"), named(s, "eve")
		eve.Emit("enter lobby")
		offers := func() string {
			s.Wait(time.Second)
			return eve.Emit("enter lobby")
		}
		expect(t, ada.Emit("create game", "moon"), `{"error":"no such map"}`)
		create(t, ada) // the next one ends it
		which := create(t, ada)
		offered := `[{"id":"` + which.Key + `","name":"` + which.Key[:4] + `"}]`
		expect(t, offers(), offered)

		bob.Emit("enter pending game", which)
		expect(t, offers(), `[]`)
		expect(t, eve.Emit("enter pending game", which), `{"error":"the room is full"}`)
		bob.Emit("leave pending game")
		expect(t, offers(), offered)

		ada.Emit("start game")
		expect(t, offers(), `[]`)
		expect(t, eve.Emit("enter pending game", which), `{"error":"the room is locked"}`)
	})
}

func TestAFuseBurnsOnThroughADeploy(t *testing.T) {
	roomtest.Run(t, yard, func(t *testing.T, s *roomtest.Server) {
		ada := named(s, "ada")
		create(t, ada)
		ada.Emit("start game")
		for _, at := range []cell{{0, 0}, {0, 0}, {1, 0}, {3, 0}, {-1, 1}, {0, 1 << 62}} {
			ada.Emit("create bomb", at)
		}
		expect(t, heard(ada, "show bomb"), `["show bomb",{"bomb_id":0,"col":0,"row":0}]`)
		s.Restart(fuse / 2)
		ada = named(s, "ada")
		expect(t, heard(ada, `"bomb_id":0`), "")
		s.Wait(fuse / 2)
		if heard(ada, `{"col":1,"row":0,"type":"explosion_right","destroyed":true`) == "" {
			t.Error("the crate stands")
		}
	})
}
