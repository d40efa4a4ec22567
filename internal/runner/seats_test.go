package runner_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
)

func TestAJoinBringsAWholeViewAndOthersSeeIt(t *testing.T) {
	run(t, func(r *rig) {
		ada, bo := r.join("ada", red), r.login("bo", red)
		bo.Token = "secret"
		r.attach(bo)
		expect(r.t, "Ada's board", ada.seen().Board, "{red#1 0 [1 2] []}")
		expect(r.t, "Bo's board", bo.seen().Board, ada.seen().Board)
		expect(r.t, "whole views", []int{ada.seen().wholes, bo.seen().wholes}, "[1 1]")
		expect(r.t, "tokens", []string{ada.seen().Token, bo.seen().Token}, "[ secret]")
		expect(r.t, "flushes", r.flushes.Load(), 2)
	})
}

func TestInputsWaitForTheWholeView(t *testing.T) {
	run(t, func(r *rig) {
		r.join("ada", red)
		again := r.login("ada", red)
		again.send("add", "1")
		expect(r.t, "answered with the view", r.attach(again).seen().Sequence, 0)
		pass(period)
		expect(r.t, "answered a tick later", again.seen().Sequence, 1)
	})
}

func TestACrowdIsReadInTwoCalls(t *testing.T) {
	run(t, func(r *rig) {
		r.Store.Inject("Enter", tally.Delay(time.Second))
		first := r.join("first", red)
		for i := range 9 {
			r.join(fmt.Sprint(i), red)
		}
		pass(2 * time.Second)
		expect(r.t, "players", len(first.seen().Here), 10)
		expect(r.t, "calls", r.Store.Calls("Enter"), 2)
	})
}

func TestALinkWithNoSeatIsSentOn(t *testing.T) {
	run(t, func(r *rig) {
		ada, stray := r.join("ada", red), r.login("bo", blue)
		stray.Room = red
		expect(r.t, "its dismissal", r.attach(stray).seen().dismissal, link.Unseated)
		expect(r.t, "the board", ada.seen().Board, "{red#1 0 [1] []}")
	})
}

func TestHowLongAPlaceIsKept(t *testing.T) {
	for ending, kept := range map[link.Ending]time.Duration{link.Dropped: grace, link.Superseded: grace, link.Left: 0} {
		run(t, func(r *rig) {
			ada, bo := r.join("ada", red), r.join("bo", red)
			bo.End(ending)
			if kept > 0 {
				pass(kept)
				expect(r.t, "away until the last tick of its grace", ada.seen().Away, "[2]")
			}
			pass(period)
			expect(r.t, "the board afterwards", ada.seen().Board, "{red#1 0 [1] []}")
			expect(r.t, "its seat", r.storedCharacter(bo).Room, "#0")
		})
	}
}

func TestTheLastInputsOfALeaverAreStored(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		ada.send("add", "4")
		ada.End(link.Left)
		pass(period)
		expect(r.t, "its points", string(r.storedCharacter(ada).Traits), 4)
		expect(r.t, "open rooms", r.openRooms(), "[]")
		expect(r.t, "the empty room's owner", r.listing(red).Owner.Node, "")
	})
}

func TestAConnectionThatEndsBeforeItsViewKeepsNoPlace(t *testing.T) {
	run(t, func(r *rig) {
		ada, bo := r.join("ada", red), r.login("bo", red)
		bo.End(link.Dropped)
		r.attach(bo)
		pass(period)
		expect(r.t, "the board", ada.seen().Board, "{red#1 0 [1] []}")
		expect(r.t, "its seat", r.storedCharacter(bo).Room, "#0")
	})
}

func TestADroppedPlayerResumesWithoutLeaving(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		ada.do("add", "2")
		ada.End(link.Dropped)
		pass(grace - time.Second)
		back := r.join("ada", red)
		pass(2 * grace)
		expect(r.t, "its board", back.seen().Board, "{red#1 2 [1] []}")
		expect(r.t, "taken for the same connection", back.seen().Resumed, false)
		expect(r.t, "times that it was read", r.Store.Calls("Enter"), 1)
	})
}

func TestANewLinkOfOneConnectionTakesOverItsInputs(t *testing.T) {
	run(t, func(r *rig) {
		old := r.join("ada", red)
		old.send("add", "3")
		fresh := r.relink(old)
		pass(2 * period)
		expect(r.t, "the old link", old.seen().dismissal, link.Lost)
		expect(r.t, "the new one", fresh.seen().Own, tally.Own{Points: 3, Sequence: 1, Resumed: true})
	})
}

func TestTheNewestLoginHasTheCharacterInAnyOrder(t *testing.T) {
	for name, order := range map[string][]int{"old first": {0, 1}, "new first": {1, 0}} {
		run(t, func(r *rig) {
			r.join("ada", red)
			logins := []*client{r.login("ada", red), r.login("ada", red)}
			for _, i := range order {
				r.attach(logins[i])
			}
			logins[0].send("add", "10")
			logins[1].do("add", "1")
			expect(r.t, name+": the older", logins[0].seen().dismissal, link.Replaced)
			expect(r.t, name+": the newer's board", logins[1].seen().Board, "{red#1 1 [1] []}")
		})
	}
}

func TestALoginThatTheStoreKnowsToBeOldSeesNothing(t *testing.T) {
	run(t, func(r *rig) {
		old := r.login("ada", red)
		r.login("ada", red)
		expect(r.t, "its dismissal", r.attach(old).seen().dismissal, link.Replaced)
		expect(r.t, "its frames", old.seen().frames, 0)
	})
}

func TestALateLoginYieldsOnlyToALiveConnection(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		claim := ada.Claim
		claim.Late = 99
		expect(r.t, "beside a live one", r.attach(newClient("ada", claim)).seen().dismissal, link.Replaced)
		expect(r.t, "the live one's dismissal", ada.seen().dismissal, "")
		ada.End(link.Dropped)
		expect(r.t, "after a dropped one", r.attach(newClient("ada", claim)).seen().Here, "[1]")
	})
}

func TestADepartedPlayerIsSentOnOnlyOnceThatIsStored(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		r.Store.Inject("Save", tally.Delay(time.Second))
		ada.send("add", "2")
		ada.do("go", "blue")
		expect(r.t, "before the save", ada.seen().dismissal, "")
		pass(time.Second)
		expect(r.t, "after it", ada.seen().dismissal, link.Unseated)
		there := r.join("ada", red).seen()
		expect(r.t, "its next room and points", []any{there.Room, there.Points}, "[blue#1 2]")
	})
}
