package rooms_test

import (
	"testing"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

func TestATrackersUpdateIsPackedForThoseWhoAsk(t *testing.T) {
	for name, saves := range map[string]rooms.Saves{"sent at once": rooms.Checkpoints, "held until stored": rooms.EveryChange} {
		game := tallies(func(kind *rooms.Type[tally]) {
			kind.Saves = saves
			kind.Events["show"] = func(s *tally, r *room, p *seated) {
				s.Count++
				tracker := packets.NewTracker(packets.Int(func(n int) int { return n }))
				tracker.Put(3, s.Count)
				update, _ := tracker.Flush()
				r.Emit("all", update, "beside")
				p.Emit("one", update)
			}
		})
		t.Run(name, func(t *testing.T) {
			roomtest.Run(t, game, func(t *testing.T, s *node) {
				packed := s.Connect(map[string]string{"name": "ann", "encoding": "packed"})
				packed.Emit("enter", "tally", "a")
				plain := inRoom(t, s, "bob", "a")
				packed.Events()
				packed.Emit("show")
				plain.Emit("show")
				hears(t, packed, `["all","MBB","beside"]`, `["one","MBB"]`, `["all","MBC","beside"]`)
				hears(t, plain, `["all",{"rows":[[3,"1",1]]},"beside"]`, `["all",{"rows":[[3,"1",2]]},"beside"]`, `["one",{"rows":[[3,"1",2]]}]`)
			})
		})
	}
}
