package rooms_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

func sender(k *rooms.Type[tally]) {
	k.Expiry = day
	k.Events["send"] = func(_ *tally, r *room, _ *seated, key, name string, n, times int) error {
		for i := range times {
			if err := r.Send("tally", key, name, n+i); err != nil {
				return err
			}
		}
		return nil
	}
	k.Messages["next"] = func(s *tally, _ *room, n int) {
		if n == s.Count+1 {
			s.Count = n
		} else {
			s.Count = -1
		}
	}
}

func TestMessagesMakeOrWakeARoomAndArriveOnceInOrder(t *testing.T) {
	forAllSaves(t, sender, func(t *testing.T, s *node) {
		ann := inRoom(t, s, "ann", "a")
		ann.Emit("send", "b", "next", 1, 600)
		s.Wait(time.Minute)
		ann.Emit("send", "b", "next", 601, 1)
		same(t, ann.Emit("ask", "tally", "b", "add", 0), "601")
		same(t, ann.Emit("send", "b", "unknown", 1, 1), refusal(`room type \"tally\" has no Messages[\"unknown\"]`))
	})
}

func TestAMessageToNoRoomIsLogged(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) { sender(k); k.OnDemand = false }), func(t *testing.T, s *node) {
		ann := named(s, "ann")
		ann.Emit("match", "tally")
		ann.Emit("send", "nowhere", "add", 1, 1)
		logs(t, s, "is dropped", "tally/nowhere")
		s.Wait(time.Minute)
		same(t, len(s.Log()), 0)
	})
}

func slowDouble(started *atomic.Int32) func(*rooms.Type[tally]) {
	return func(k *rooms.Type[tally]) {
		k.Events["double"] = func(_ *tally, r *room, _ *seated, n int) { r.Call("double", n) }
		k.Calls = map[string]rooms.Call{"double": {
			Do: func(ctx context.Context, n int) (int, error) {
				started.Add(1)
				switch {
				case n < 0:
					return 0, errBanned
				case n == 0:
					panic("zero")
				}
				select {
				case <-time.After(time.Duration(n) * time.Second):
					return 2 * n, nil
				case <-ctx.Done():
					return 0, ctx.Err()
				}
			},
			Then: func(s *tally, _ *room, in, out int, err error, ack rooms.Ack) {
				s.Count += out
				ack(in, out, err != nil, errors.Is(err, errBanned), errors.Is(err, context.DeadlineExceeded))
			},
		}}
	}
}

func TestACallsResultComesBackAsAnEvent(t *testing.T) {
	forAllSaves(t, slowDouble(new(atomic.Int32)), func(t *testing.T, s *node) {
		ann, bob := inRoom(t, s, "ann", "a"), inRoom(t, s, "bob", "a")
		for n, want := range map[int]string{3: "3,6,false,false,false", -1: "-1,0,true,true,false", 31: "31,0,true,false,true", 0: "0,0,true,false,false"} {
			ann.Emit("double", n)
			same(t, bob.Emit("add", 0) != roomtest.NoAnswer, true)
			s.Wait(30 * time.Second)
			same(t, ann.Answer(), want)
		}
		logs(t, s, "panicked", "zero")
	})
}

func TestACallUnderWayIsMadeAgainAfterAMove(t *testing.T) {
	var started atomic.Int32
	forAllSaves(t, slowDouble(&started), func(t *testing.T, s *node) {
		started.Store(0)
		inRoom(t, s, "ann", "a").Emit("double", 5)
		s.Restart(0)
		s.Wait(6 * time.Second)
		same(t, named(s, "ann").Emit("add", 0), "10")
		same(t, started.Load(), 2)
	})
}

func TestAClosedRoomFinishesItsCallsAndMessages(t *testing.T) {
	var finished atomic.Int32
	forAllSaves(t, func(k *rooms.Type[tally]) {
		k.Events["end"] = func(_ *tally, r *room, _ *seated) { r.Close() }
		k.Close = func(s *tally, r *room) {
			r.Call("report", s.Count)
			r.Send("tally", "total", "add", s.Count)
		}
		k.Calls = map[string]rooms.Call{"report": {Do: func(_ context.Context, n int) (bool, error) {
			time.Sleep(time.Second)
			finished.Store(int32(n))
			return true, nil
		}}}
	}, func(t *testing.T, s *node) {
		finished.Store(0)
		ann, watcher := inRoom(t, s, "ann", "a"), inRoom(t, s, "bob", "total")
		ann.Emit("add", 3)
		ann.Emit("end")
		hears(t, watcher, `["count",3]`)
		same(t, ann.Emit("enter", "tally", "a"), "") // which waits for the old room to go
		same(t, finished.Load(), 3)
		same(t, ann.Emit("add", 0), "0")
	})
}

func TestACallKeepsItsIDWhenItIsMadeAgain(t *testing.T) {
	ids := make(chan string, 4)
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		k.Events["call"] = func(_ *tally, r *room, _ *seated) { r.Call("slow", nil) }
		k.Calls = map[string]rooms.Call{"slow": {Do: func(ctx context.Context, _ struct{}) (bool, error) {
			ids <- rooms.CallID(ctx)
			time.Sleep(time.Second)
			return true, nil
		}}}
	}), func(t *testing.T, s *node) {
		inRoom(t, s, "ann", "a").Emit("call")
		s.Restart(0)
		named(s, "ann").Emit("call")
	})
	first, again, other := <-ids, <-ids, <-ids
	same(t, again, first)
	same(t, other == first, false)
}

func TestAnEventWhoseCallCannotAnswerIsRefused(t *testing.T) {
	roomtest.Run(t, tallies(func(k *rooms.Type[tally]) {
		slowDouble(new(atomic.Int32))(k)
		k.Events["regret"] = func(_ *tally, r *room, _ *seated) error { r.Call("double", 1); return errBanned }
		k.Events["end"] = func(_ *tally, r *room, _ *seated) { r.Close() }
	}), func(t *testing.T, s *node) {
		ann, bob := inRoom(t, s, "ann", "a"), inRoom(t, s, "bob", "a")
		same(t, ann.Emit("regret"), refusal("banned"))
		ann.Emit("double", 1)
		bob.Emit("end")
		same(t, ann.Answer(), refusal("unavailable"))
	})
}
