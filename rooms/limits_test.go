package rooms_test

import (
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

func gated(events rooms.Handlers) func(*rooms.Game) error {
	return tallies(func(k *rooms.Type[tally]) {
		k.Saves = rooms.EveryChange
		maps.Copy(k.Events, events)
	})
}

func TestABroadcastThatWaitsForASaveCountsOnce(t *testing.T) {
	roomtest.Run(t, gated(rooms.Handlers{
		"shout": func(_ *tally, r *room, _ *seated) { r.Emit("said", strings.Repeat("a", 1<<20)) },
		"babble": func(_ *tally, r *room, _ *seated) {
			for list := []byte(`["` + strings.Repeat("a", 1<<20) + `"]`); ; {
				r.Except().EmitRaw(list)
			}
		},
	}), func(t *testing.T, s *node) {
		var last *roomtest.Client
		for range 70 {
			last = inRoom(t, s, "", "a")
		}
		same(t, last.Emit("shout"), "")
		same(t, len(last.Events()), 1)
		same(t, last.Emit("babble"), refusal("internal error"))
		logs(t, s, "over 64 MiB")
		hears(t, last)
	})
}

func TestACrowdThatDoesNotComeBackLeavesInTurns(t *testing.T) {
	roomtest.Run(t, gated(nil), func(t *testing.T, s *node) {
		const crowd = 150
		for i := range crowd {
			inRoom(t, s, fmt.Sprint(i), "a")
		}
		s.Restart(0)
		ann := inRoom(t, s, "ann", "a")
		s.Wait(time.Minute)
		same(t, len(ann.Events()), 2*crowd) // a drop and a leave for each
	})
}

func TestManySlowHandlersAreNotAStuckRoom(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		k.Events["set"] = func(_ *tally, r *room, _ *seated, timers int) {
			for range timers {
				r.After(time.Second, "work")
			}
		}
		k.Messages["work"] = func(s *tally, _ *room) { time.Sleep(100 * time.Millisecond); s.Count++ }
	}), func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		ann.Emit("set", 300)
		s.Wait(time.Minute)
		same(t, ann.Emit("add", 0), "300")
	})
}

func TestAnUndoneHandlerLeavesTheTimersAsTheyWere(t *testing.T) {
	roomtest.Run(t, gated(rooms.Handlers{
		"later": func(_ *tally, r *room, _ *seated, seconds time.Duration, n any) {
			r.After(seconds*time.Second, "add", n)
		},
		"huge": func(_ *tally, r *room, _ *seated) {
			r.Cancel(2)
			for {
				r.After(0, "add", 0, strings.Repeat("a", 1<<19))
			}
		},
	}), func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		ann.Emit("later", 1, 1)
		ann.Emit("later", 2, 10)
		same(t, ann.Emit("huge"), refusal("internal error"))
		logs(t, s, "16 MiB of arguments")
		same(t, ann.Emit("later", 1, "one"), refusal("internal error"))
		logs(t, s, "does not fit its handler")
		s.Wait(time.Minute)
		hears(t, ann, `["count",1]`, `["count",11]`)
	})
}

func TestOnePlayerCannotUseUpARoomsCalls(t *testing.T) {
	roomtest.Run(t, tallies(slowDouble(new(atomic.Int32))), func(t *testing.T, s *node) {
		ann, bob := inRoom(t, s, "ann", "a"), inRoom(t, s, "bob", "a")
		for range 100 {
			same(t, ann.Emit("double", 1), roomtest.NoAnswer)
		}
		same(t, ann.Emit("double", 1), refusal("internal error"))
		logs(t, s, "at most 100 calls")
		bob.Emit("double", 1)
		s.Wait(time.Second)
		same(t, bob.Answer(), "1,2,false,false,false")
	})
}

func TestAClientThatMakesRoomsIsSlowedDown(t *testing.T) {
	for _, event := range [][]any{{"create", "tally"}, {"enter", "tally", "a", "banned"}, {"ask", "tally", "a", "add", 0}} {
		roomtest.Run(t, tallies(nil), func(t *testing.T, s *node) {
			c, began := s.Connect(nil), time.Now()
			for range 60 {
				c.Emit(event[0], event[1:]...)
			}
			same(t, time.Since(began).Round(time.Second), time.Second)
		})
	}
}

func TestACrowdedNodeStillFillsTheRoomsThatItHas(t *testing.T) {
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.LimitRooms(g, 2)
		return tallies(func(k *rooms.Type[tally]) { k.Size = 2 })(g)
	}, func(t *testing.T, s *node) {
		inRoom(t, s, "ann", "a")
		matched := s.Connect(nil).Emit("match", "tally")
		same(t, s.Connect(nil).Emit("match", "tally"), matched)
		late := s.Connect(nil)
		for range 3 {
			same(t, late.Emit("match", "tally"), refusal("unavailable"))
		}
		same(t, late.Emit("create", "tally"), refusal("unavailable"))
		same(t, late.Emit("enter", "tally", "b"), refusal("unavailable"))
		same(t, late.Emit("enter", "tally", "a"), "")
		logs(t, s, "--max-rooms")
		s.Wait(5 * time.Second)
		same(t, strings.Count(late.Emit("list", "tally"), "key"), 1)
	})
}
