package runner_test

import (
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
)

func TestAPictureMarksDroppedPlayers(t *testing.T) {
	run(t, func(r *rig) {
		r.join("ada", red)
		r.join("bo", red).End(link.Dropped)
		r.join("cy", blue)
		answer := r.Answer(r.t.Context(), inspect.Question{Room: &red})
		expect(r.t, "rooms, players and ticks", []int{len(answer.Rooms), answer.Rooms[0].Players, answer.Rooms[0].Tick}, "[1 2 3]")
		expect(r.t, "markers", answer.Picture.Entities, []inspect.Marker{{Character: 1}, {Character: 2, Dropped: true}})
	})
}

func TestAKickedPlayerGetsNoGrace(t *testing.T) {
	run(t, func(r *rig) {
		ada, bo := r.join("ada", red), r.join("bo", red)
		kick := func() bool {
			defer pass(period)
			return r.Answer(r.t.Context(), inspect.Question{Room: &red, Character: bo.Character, Kick: true}).Kicked
		}
		expect(r.t, "two kicks", []bool{kick(), kick()}, "[true false]")
		expect(r.t, "its dismissal", bo.seen().dismissal, link.Kicked)
		expect(r.t, "the board", ada.seen().Board, "{red#1 0 [1] []}")
	})
}

func TestATapKeepsTheLatestPacketsWhileItIsRead(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		watch := func(after int) *inspect.Picture {
			return r.Answer(r.t.Context(), inspect.Question{Room: &red, Character: ada.Character, After: after}).Picture
		}
		watch(0)
		ada.do("wave", "7")
		first := watch(0)
		expect(r.t, "the input", first.Packets[0], `{true {"sequence":1,"action":"wave","value":7} }`)
		expect(r.t, "packets, in all and after the first", []int{first.LastPacket, len(watch(1).Packets)}, "[2 1]")
		for range 200 {
			ada.send("wave", "7")
		}
		pass(period)
		expect(r.t, "packets kept of a flood", len(watch(2).Packets), 100)
		pass(5 * time.Second)
		ada.do("wave", "7")
		expect(r.t, "packets after nobody has watched", watch(0).LastPacket, 0)
	})
}

func TestATapNeverHoldsAToken(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		question := inspect.Question{Room: &red, Character: ada.Character}
		r.Answer(r.t.Context(), question)
		guest := r.login("ada", red)
		guest.Token = "secret"
		expect(r.t, "told to the client", r.attach(guest).seen().Token, "secret")
		expect(r.t, "packets", r.Answer(r.t.Context(), question).Picture.Packets, "[]")
	})
}
