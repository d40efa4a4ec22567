package runner_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

func curse(storage.RoomID) { panic("the curse strikes") }

func TestAPanicHarmsOneRoomWhichReopensFromItsSave(t *testing.T) {
	run(t, func(r *rig) {
		r.on("curse", curse)
		ada, bo := r.join("ada", red), r.join("bo", blue)
		ada.do("add", "1")
		ada.send("add", "10")
		ada.do("curse", "")
		bo.do("add", "2")
		expect(r.t, "dismissals", []any{ada.seen().dismissal, bo.seen().dismissal}, "[moved ]")
		expect(r.t, "the other room's total", bo.seen().Total, 2)
		expect(r.t, "logged with its stack", r.Logged("red#1", "the curse strikes", "incidents_test.go"), 1)
		expect(r.t, "counted", r.count(inspect.RoomFailed), 1)
		expect(r.t, "the reopened room", r.relink(ada).seen().Board, "{red#1 1 [1] []}")
	})
}

func TestARoomThatFailsAgainIsShutForAWhile(t *testing.T) {
	run(t, func(r *rig) {
		r.on("curse", curse)
		ada := r.join("ada", red)
		ada.do("curse", "")
		ada = r.relink(ada)
		ada.do("curse", "")
		expect(r.t, "her dismissal", ada.seen().dismissal, link.Broken)
		expect(r.t, "a link at once", r.relink(ada).seen().dismissal, link.Broken)
		pass(5 * time.Second)
		expect(r.t, "broken rooms", r.Broken(), 1)
		r.Adopt(r.t.Context(), r.listing(red))
		expect(r.t, "rooms that open with nobody asking", r.openRooms(), "[]")
		expect(r.t, "a link after 5 s", r.relink(ada).seen().Here, "[1]")
		expect(r.t, "broken rooms afterwards", r.Broken(), 0)
	})
}

func TestACharacterWhoseRowTakesNoWriteAtAllStopsNobodyElse(t *testing.T) {
	run(t, func(r *rig) {
		ada, bo := r.join("ada", red), r.join("bo", red)
		refusals := 2 // her save, and then her leaving
		r.Store.Inject("Save", func(_ context.Context, call func() error) error {
			if refusals--; refusals >= 0 {
				return &storage.RowError{Row: "characters id=1", Character: 1, Err: errors.New("a trigger forbids it")}
			}
			return call()
		})
		ada.do("add", "1")
		bo = r.relink(r.relink(bo))
		bo.do("add", "2")
		expect(r.t, "his board", bo.seen().Board, "{red#1 2 [2] []}")
		expect(r.t, "her dismissal", r.relink(ada).seen().dismissal, link.Broken)
		expect(r.t, "her seat, which cannot be freed", r.storedCharacter(ada).Room, red)
	})
}

// gameCalls is every call that a room gets in the life that live gives it.
var gameCalls = []string{"Open", "Check", "Outdated", "Step", "TakeSave", "Saved", "Draw", "Close"}

func (r *rig) live(room storage.RoomID) {
	c := r.join("ada", room)
	c.do("add", "1")
	r.Answer(r.t.Context(), inspect.Question{Room: &room})
	c.End(link.Left)
	pass(period)
}

func TestAPanicInAnyCallSparesTheNode(t *testing.T) {
	for _, call := range gameCalls {
		run(t, func(r *rig) {
			r.on(call, curse)
			r.live(red)
			expect(r.t, call+": logged", r.Logged("red#1", "the curse strikes"), 1)
			expect(r.t, call+": open rooms", r.openRooms(), "[]")
		})
	}
}

func TestAHangInAnyCallIsFound(t *testing.T) {
	for _, call := range gameCalls {
		run(t, func(r *rig) {
			r.hangOn(call)
			r.live(red)
			pass(6 * time.Second)
			expect(r.t, call+": logged with its stack", r.Logged("is stuck", "red#1", "waitInTheGame"), 1)
			expect(r.t, call+": open rooms", r.openRooms(), "[]")
		})
	}
}

func TestAStuckRoomIsTakenFromItsGoroutine(t *testing.T) {
	run(t, func(r *rig) {
		free := r.hangOn("hang")
		ada, bo := r.join("ada", red), r.join("bo", blue)
		ada.do("add", "1")
		ada.send("add", "10")
		ada.do("hang", "")
		bo.do("add", "2")
		expect(r.t, "the other room's total", bo.seen().Total, 2)
		statuses := r.Answer(r.t.Context(), inspect.Question{}).Rooms // it waits a second
		expect(r.t, "stalled, of blue and red", []bool{statuses[0].Stalled, statuses[1].Stalled}, "[false true]")
		expect(r.t, "logged after 1 s", r.Logged(), 0)
		pass(3 * time.Second)
		expect(r.t, "its stack after 4 s", r.Logged("is stuck", "red#1", "waitInTheGame"), 1)
		expect(r.t, "stacks of other rooms", r.Logged("is stuck", "blue#1"), 0)
		expect(r.t, "her dismissal after 4 s", ada.seen().dismissal, "")
		pass(time.Second)
		expect(r.t, "her dismissal after 5 s", ada.seen().dismissal, link.Moved)

		back := r.relink(ada)
		free()
		pass(time.Second)
		expect(r.t, "the reopened room", back.seen().Board, "{red#1 1 [1] []}")
		expect(r.t, "the stored total", r.stored(red).Total, 1)
		expect(r.t, "logged", r.Logged("has come free"), 1)
	})
}

func TestARoomLeavesAtMostTwoGoroutinesStuck(t *testing.T) {
	run(t, func(r *rig) {
		free := r.hangOn("hang")
		for range 2 {
			r.join("ada", red).send("hang", "")
			pass(2 * time.Minute)
		}
		expect(r.t, "a third try", r.join("ada", red).seen().dismissal, link.Broken)
		free()
		pass(period)
		expect(r.t, "once they are free", r.join("ada", red).seen().Here, "[1]")
	})
}

func TestAStopKeepsItsDeadlineAndSavesOtherRoomsBesideAStuckOne(t *testing.T) {
	for _, test := range []struct {
		deadline, takes time.Duration
		failure         string
	}{
		{time.Second, time.Second, "red#1: the time to stop ran out before the database had taken its last save"},
		{time.Minute, 2*time.Second + period/2, "red#1: it was stuck in the game's code"},
	} {
		run(t, func(r *rig) {
			r.hangOn("hang")
			ada, _ := r.join("ada", red), r.join("bo", blue)
			ada.do("hang", "")
			began := time.Now()
			r.allow(runner.HandOver)
			expect(r.t, "the stop", r.closeWithin(test.deadline), test.failure)
			expect(r.t, "its length", time.Since(began).Round(time.Second/2), test.takes.Round(time.Second/2))
			expect(r.t, "the age of the other room's save", began.Sub(r.stored(blue).Time), period/2)
			expect(r.t, "the other room's owner", r.listing(blue).Owner.Node, "")
		})
	}
}

func TestADamagedCharacterIsRefusedAloneUntilItIsMended(t *testing.T) {
	for _, seated := range []bool{false, true} {
		run(t, func(r *rig) {
			bo := r.login("bo", red)
			if seated {
				r.attach(bo)
				r.closeWithin(time.Second)
				r = newRig(r.t, r.db)
			}
			setTraits := func(traits string) {
				r.db.EditCharacter(bo.Character, func(c *storage.Character) { c.Traits = []byte(traits) })
			}
			setTraits("many")
			ada := r.join("ada", red)
			expect(r.t, "its dismissal", r.join("bo", red).seen().dismissal, link.Broken)
			ada.do("add", "1")
			expect(r.t, "the room", ada.seen().Board, "{red#1 1 [2] []}")
			expect(r.t, "its row", string(r.storedCharacter(bo).Traits), "many")
			if named := r.Logged("refused", "characters id=1"); named == 0 || r.count(inspect.CharacterRefused) != int64(named) {
				r.t.Errorf("it was named %d times, and counted %d", named, r.count(inspect.CharacterRefused))
			}
			setTraits("7")
			expect(r.t, "its points once mended", r.join("bo", red).seen().Points, 7)
		})
	}
}

func TestADamagedRoomIsRefusedAloneUntilItIsMended(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.login("ada", red)
		setCheckpoint := func(text string) { r.db.EditRoom(red, func(s *storage.State) { s.Checkpoint = []byte(text) }) }
		setCheckpoint("{")
		expect(r.t, "the first try", r.attach(ada).seen().dismissal, link.Moved)
		expect(r.t, "the next two", []any{r.relink(ada).seen().dismissal, r.relink(ada).seen().dismissal}, "[moved broken]")
		expect(r.t, "named", r.Logged("rooms name=red#1"), 2)
		expect(r.t, "its row", string(r.db.Dump().Rooms[red].Checkpoint), "{")
		expect(r.t, "another room", r.join("bo", blue).seen().Here, "[2]")
		setCheckpoint(`{"Total":8}`)
		pass(5 * time.Second)
		expect(r.t, "once mended", r.relink(ada).seen().Total, 8)
	})
}

func TestACharacterThatCannotBeWrittenIsKeptOutSoThatItsRoomGoesOn(t *testing.T) {
	run(t, func(r *rig) {
		ada, bo := r.join("ada", red), r.join("bo", red)
		var refused atomic.Bool
		r.Store.Inject("Save", func(_ context.Context, call func() error) error {
			if refused.Swap(true) {
				return call()
			}
			return &storage.RowError{Row: "characters id=2", Character: bo.Character, Err: errors.New("too large")}
		})
		bo.do("add", "10")
		ada = r.relink(ada)
		ada.do("add", "1")
		expect(r.t, "the room", ada.seen().Board, "{red#1 1 [1] []}")
		expect(r.t, "its next login", r.join("bo", red).seen().dismissal, link.Broken)
		expect(r.t, "named", r.Logged("has failed", "characters id=2"), 1)
		pass(time.Minute)
		expect(r.t, "a minute later", r.join("bo", red).seen().Here, "[1 2]")
	})
}
