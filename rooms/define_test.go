package rooms_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

func TestEveryFaultOfAGameIsNamedAtItsStart(t *testing.T) {
	type embedded struct{ Fine time.Time }
	type faulty struct {
		embedded
		Next    *faulty
		Cache   func() `json:"-"`
		Nested  []struct{ hidden int }
		Seated  map[string]*rooms.Player
		ByPlace map[[2]int]bool
		Loose   any
		Fine    int
		Stamped struct {
			time.Time
			Score int
		}
	}
	_, err := roomtypes.Build(func(g *rooms.Game) error {
		rooms.Define(g, rooms.Type[faulty]{Name: "a/b", Size: -1, Saves: 9, TickRate: 500, Watch: "nothing"})
		rooms.Define(g, rooms.Type[tally]{Name: "twice", Expiry: rooms.Forever, Grace: 30})
		rooms.Define(g, rooms.Type[tally]{Name: "pair", Size: 2})
		g.Queue(rooms.Queue{Name: "trios", Starts: "pair", Size: 3})
		rooms.Define(g, rooms.Type[tally]{
			Name: "twice",
			Events: rooms.Handlers{
				"no player":  func(*tally, *room, int) {},
				"result":     func(*tally, *room, *seated) int { return 0 },
				"middle":     func(*tally, *room, *seated, rooms.Ack, int) {},
				"disconnect": func(*tally, *room, *seated) {},
				"nil":        nil,
			},
			Messages: rooms.Handlers{"player": func(*tally, *room, *seated) {}},
			Calls: map[string]rooms.Call{
				"do":   {Do: func(int) int { return 0 }},
				"then": {Do: func(context.Context, int) (string, error) { return "", nil }, Then: func(*tally, *room, string, error) {}},
			},
		})
		g.On("again", func(*rooms.Client) {})
		g.On("again", func(*rooms.Client) {})
		g.Queue(rooms.Queue{Name: "queue", Starts: "missing"})
		return nil
	}, roomtypes.Settings{TickRate: 20})
	want := []string{
		`room type "a/b": Name must`, "may be negative", "Saves must", "TickRate must", "TickRate needs Tick", "Watch and Listed", `no room type "nothing"`,
		"faulty.Nested cannot be stored: its field hidden is not exported", "faulty.Seated cannot be stored: keep the id", "faulty.ByPlace cannot", "faulty.Loose cannot",
		"named Fine in JSON", "embedded time.Time", "Forever needs Saves", "under a millisecond", "no space for a group",
		"defined twice", "must be a func(*rooms_test.tally, *rooms.Room, *rooms.Player, …)", `Events["result"]`, "an Ack must be the last", `Events["disconnect"]`, `Events["nil"]`,
		`Messages["player"]`, `Calls["do"]: its Do`, `Calls["then"]: its Then`, "already has a handler", "a queue needs", `no room type "missing"`,
	}
	for _, part := range want {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("no fault has %q", part)
		}
	}
	same(t, strings.Count(err.Error(), "\n")+1, len(want))
}

func TestEventsHaveTypedArgumentsAndChosenReceivers(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		k.Events["7"] = func(_ *tally, r *room, p *seated, at struct{ X int }, data []byte, rest ...string) {
			p.Emit("own", at.X, data, rest)
			r.To(r.Player("bob"), r.Player("nobody")).Volatile().EmitRaw([]byte(`["bob"]`))
			r.Except(p, r.Player("bob")).Emit(1)
			r.Emit("unsendable", func() {})
		}
	}), func(t *testing.T, s *node) {
		cy, bob, ann := inRoom(t, s, "cy", "a"), inRoom(t, s, "bob", "a"), inRoom(t, s, "ann", "a")
		cy.Events()
		bob.Events()
		ann.Emit(7, map[string]int{"x": 1}, []byte{255}, "a", "b")
		hears(t, ann, `["own",1,"/w==",["a","b"]]`)
		hears(t, bob, `["bob"]`)
		hears(t, cy, `[1]`)
		logs(t, s, "was not sent", "unsendable")
		same(t, ann.Emit("add", "one"), refusal("invalid arguments"))
		logs(t, s, "do not fit", "add", "tally/a")
	})
}
