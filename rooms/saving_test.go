package rooms_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

const day = 24 * time.Hour

var allSaves = []rooms.Saves{rooms.NoSaves, rooms.Checkpoints, rooms.EveryChange}

func forAllSaves(t *testing.T, change func(*rooms.Type[tally]), test func(*testing.T, *node)) {
	for _, saves := range allSaves {
		t.Run(fmt.Sprint("saves", saves), func(t *testing.T) {
			roomtest.Run(t, tallies(func(k *rooms.Type[tally]) { k.Saves = saves; change(k) }), test)
		})
	}
}

func addLater(k *rooms.Type[tally]) {
	k.Events["later"] = func(_ *tally, r *room, _ *seated, d time.Duration, n int, ack rooms.Ack) { ack(r.After(d, "add", n)) }
	k.Events["cancel"] = func(_ *tally, r *room, _ *seated, timer rooms.Timer) { r.Cancel(timer) }
}

func TestARoomMovesWithItsStateSeatsAndTimers(t *testing.T) {
	forAllSaves(t, addLater, func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		ann.Emit("add", 3)
		ann.Emit("later", 10*time.Second, 100)
		ann.Emit("later", 5*time.Second, 10)
		doomed := ann.Emit("later", 7*time.Second, 1000)
		s.Restart(time.Second)
		same(t, ann.Connected(), false)

		ann = named(s, "ann")
		hears(t, ann, `["resume","ann"]`)
		ann.Emit("cancel", json.RawMessage(doomed))
		s.Wait(4*time.Second - time.Millisecond)
		hears(t, ann)
		s.Wait(time.Millisecond)
		hears(t, ann, `["count",13]`)
		s.Wait(time.Minute)
		hears(t, ann, `["count",113]`)
	})
}

func TestWhatACrashLeavesIsWhatTheTypeChose(t *testing.T) {
	for saves, want := range map[rooms.Saves]string{rooms.NoSaves: "0", rooms.Checkpoints: "1", rooms.EveryChange: "11"} {
		roomtest.Run(t, tallies(func(k *rooms.Type[tally]) { k.Saves = saves }), func(t *testing.T, s *node) {
			inRoom(t, s, "ann", "a").Emit("add", 1)
			s.Restart(0) // this stores any room, and one with NoSaves must not come back from it
			ann := named(s, "ann")
			s.Wait(5 * time.Second)
			ann.Emit("add", 10)
			s.Crash()
			same(t, inRoom(t, s, "ann", "a").Emit("add", 0), want)
		})
	}
}

func TestACheckpointIsAtMostFiveSecondsOld(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) { k.Saves = rooms.Checkpoints }), func(t *testing.T, s *node) {
		inRoom(t, s, "ann", "a").Emit("add", 1)
		s.Wait(5 * time.Second)
		s.Crash()
		same(t, named(s, "ann").Emit("add", 0), "1")
	})
}

func TestAnEmptyRoomSleepsWakesByItsKeyAndExpires(t *testing.T) {
	var opened, closed atomic.Int64
	forAllSaves(t, func(k *rooms.Type[tally]) {
		k.Expiry, k.Init, k.Close = 7*day, func(*tally) { opened.Add(1) }, func(*tally, *room) { closed.Add(1) }
	}, func(t *testing.T, s *node) {
		opened.Store(0)
		closed.Store(0)
		ann := inRoom(t, s, "ann", "a")
		ann.Emit("add", 4)
		ann.Emit("exit", "tally")
		s.Wait(11 * time.Second)
		s.Crash()
		s.Restart(6 * day)
		same(t, opened.Load(), 1)

		bob := inRoom(t, s, "bob", "a")
		same(t, bob.Emit("add", 0), "4")
		bob.Emit("exit", "tally")
		s.Restart(7*day - time.Minute)
		same(t, closed.Load(), 0)
		s.Wait(time.Minute + time.Second)
		same(t, closed.Load(), 1)
		same(t, inRoom(t, s, "bob", "a").Emit("add", 0), "0")
	})
}

func TestATimerWakesASleepingRoom(t *testing.T) {
	var opened atomic.Int64
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		addLater(k)
		k.Expiry, k.Init = day, func(*tally) { opened.Add(1) }
	}), func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		ann.Emit("later", time.Minute, 5)
		ann.Emit("exit", "tally")
		s.Wait(59 * time.Second)
		same(t, opened.Load(), 1)
		s.Wait(2 * time.Second)
		same(t, opened.Load(), 2)
		same(t, ann.Emit("ask", "tally", "a", "add", 0), "5")
	})
}

func TestAPanicHarmsOneEvent(t *testing.T) {
	for saves, want := range map[rooms.Saves]string{rooms.NoSaves: "101", rooms.EveryChange: "1"} {
		roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
			k.Saves = saves
			k.Events["break"] = func(s *tally, r *room, p *seated, ack rooms.Ack) {
				if s.Count += 100; saves == rooms.EveryChange {
					r.Emit("half done")
					r.After(0, "add", 1000)
					ack("fine")
					r.Close()
					p.Leave()
				}
				panic("oops")
			}
		}), func(t *testing.T, s *node) {
			ann := inRoom(t, s, "ann", "a")
			same(t, ann.Emit("break"), refusal("internal error"))
			logs(t, s, "a handler panicked", "oops", "tally/a", "break", "saving_test.go")
			same(t, ann.Emit("add", 1), want)
			hears(t, ann)
		})
	}
}

func TestAChangeThatCannotBeStoredIsUndone(t *testing.T) {
	type gauge struct{ Level float64 }
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.Define(g, rooms.Type[gauge]{Name: "tally", OnDemand: true, Saves: rooms.EveryChange, Events: rooms.Handlers{
			"root": func(s *gauge, _ *room, _ *seated, n float64, ack rooms.Ack) { ack(s.Level); s.Level = math.Sqrt(n) },
		}})
		withDoor(g)
		return nil
	}, func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		ann.Emit("root", 9)
		same(t, ann.Emit("root", -1), refusal("internal error"))
		logs(t, s, "cannot be stored", "NaN")
		same(t, ann.Emit("root", 4), "3")
	})
}

type worded struct{ Count string }

func wordedTallies(version int, migrate func(*worded, *room, int, json.RawMessage) error) func(*rooms.Game) error {
	return func(g *rooms.Game) error {
		rooms.Define(g, rooms.Type[worded]{
			Name: "tally", OnDemand: true, Expiry: day, Version: version, Migrate: migrate,
			Events: rooms.Handlers{"read": func(s *worded, _ *room, _ *seated, ack rooms.Ack) { ack(s.Count) }},
		})
		withDoor(g)
		return nil
	}
}

func TestStateThatCannotBeReadStopsOneRoomAndIsKept(t *testing.T) {
	older := tallies(func(k *rooms.Type[tally]) { k.Expiry, k.Version = day, 1 })
	roomtest.Run(t, older, func(t *testing.T, s *node) {
		inRoom(t, s, "ann", "a").Emit("add", 42)
		for cause, build := range map[string]func(*rooms.Game) error{
			"above 1, and a Migrate": wordedTallies(1, nil),
			"this build has 0":       wordedTallies(0, nil),
			"not today":              wordedTallies(2, func(*worded, *room, int, json.RawMessage) error { return errors.New("not today") }),
		} {
			s.SetUp = build
			s.Restart(0)
			ann := named(s, "ann")
			same(t, ann.Emit("enter", "tally", "a"), refusal("broken"))
			logs(t, s, "tally/a", "is kept", cause)
			same(t, ann.Emit("enter", "tally", "b"), "")
			ann.Emit("exit", "tally")
			s.Restart(2 * day)
			s.Wait(time.Second)
			s.Log()
		}
		s.SetUp = wordedTallies(2, func(s *worded, _ *room, version int, stored json.RawMessage) error {
			var old tally
			err := json.Unmarshal(stored, &old)
			s.Count = fmt.Sprint(old.Count, " of version ", version)
			return err
		})
		s.Restart(0)
		same(t, named(s, "ann").Emit("read"), `"42 of version 1"`)
		s.Restart(0)
		same(t, named(s, "ann").Emit("read"), `"42 of version 1"`)
	})
}

func TestAFieldThatABuildLacksIsLoggedAsLost(t *testing.T) {
	roomtest.Run(t, tallies(nil), func(t *testing.T, s *node) {
		inRoom(t, s, "ann", "a")
		s.SetUp = func(g *rooms.Game) error {
			rooms.Define(g, rooms.Type[struct{ Total int }]{Name: "tally"})
			withDoor(g)
			return nil
		}
		s.Restart(0)
		same(t, named(s, "ann").Emit("where", "tally"), `"a"`)
		logs(t, s, "loses it", "Count")
	})
}

func TestADeployDoesNotMakeATimerLate(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) { addLater(k); k.Expiry = day }), func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		ann.Emit("later", 19*time.Second, 1)
		ann.Emit("exit", "tally")
		s.Wait(18 * time.Second)
		var ran atomic.Bool
		s.SetUp = tallies(func(k *rooms.Type[tally]) { k.Messages["add"] = func(*tally, *room) { ran.Store(true) } })
		s.Restart(0)
		s.Wait(2 * time.Second)
		same(t, ran.Load(), true)
	})
}

func TestMigrateCanReplaceATimerAndOthersAreLoggedAsLost(t *testing.T) {
	roomtest.Run(t, tallies(addLater), func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		same(t, ann.Emit("later", 10*time.Second, 1), "2")
		ann.Emit("later", 10*time.Second, 77)
		s.SetUp = tallies(func(k *rooms.Type[tally]) {
			k.Version, k.Messages["add"] = 1, func(_ *tally, r *room, text string) { r.Emit(text) }
			k.Migrate = func(_ *tally, r *room, _ int, _ json.RawMessage) error {
				r.After(r.Remaining(2), "add", "one")
				r.Cancel(2)
				return nil
			}
		})
		s.Restart(4 * time.Second)
		ann = named(s, "ann")
		s.Wait(5 * time.Second)
		hears(t, ann, `["resume","ann"]`)
		s.Wait(time.Second)
		hears(t, ann, `["one"]`)
		logs(t, s, "drops a message", "77")
	})
}
