package runner_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
	"github.com/tilewire/tilewire/internal/storage"
)

var errDown = errors.New("the database is down")

func TestASlowSaveHoldsBackOnlyWhatItStores(t *testing.T) {
	run(t, func(r *rig) {
		ada, saves := r.join("ada", red), r.Store.Calls("Save")
		r.Store.Inject("Save", tally.Delay(time.Second))
		for range 5 {
			ada.do("add", "1")
		}
		expect(r.t, "while the first is stored", ada.seen().Own, tally.Own{Sequence: 5})
		pass(time.Second)
		expect(r.t, "after the first save", ada.seen().Points, 1)
		pass(time.Second)
		expect(r.t, "after the second", ada.seen().Points, 5)
		expect(r.t, "saves", r.Store.Calls("Save")-saves, 2)
	})
}

func TestAFailingSaveRefusesChangesInItsRoomAndLosesNothing(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		r.Store.Inject("Save", tally.Fail(errDown))
		ada.do("add", "3")
		ada.do("add", "10")
		expect(r.t, "while it fails", ada.seen().Own, tally.Own{Sequence: 2, Refusal: "unavailable"})
		expect(r.t, "unsaved rooms", r.Unsaved(), 1)
		expect(r.t, "logged", r.Logged("database is failing", "save red#1", errDown.Error()), 1)
		r.Store.Inject("Save", nil)
		pass(time.Second)
		ada.do("add", "1")
		expect(r.t, "afterwards", ada.seen().Own, tally.Own{Points: 4, Sequence: 3})
		expect(r.t, "unsaved rooms afterwards", r.Unsaved(), 0)
	})
}

func TestASaveThatNeverAnswersIsReportedOnce(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		r.Store.Inject("Save", tally.Delay(time.Hour))
		ada.do("add", "1")
		pass(4 * time.Second)
		expect(r.t, "unsaved rooms after 4 s", r.Unsaved(), 0)
		pass(10 * time.Second)
		ada.do("add", "1")
		expect(r.t, "unsaved rooms after 14 s", r.Unsaved(), 1)
		expect(r.t, "a change", ada.seen().Refusal, "unavailable")
		expect(r.t, "logged", r.Logged("overdue", "red#1"), 1)

		began := time.Now()
		expect(r.t, "the stop", r.closeWithin(time.Second), "red#1: the time to stop ran out before the database had taken its last save")
		expect(r.t, "its length", time.Since(began), time.Second)
	})
}

// loseOneReply lets a call take effect, and says once that it has failed.
func loseOneReply() tally.Fault {
	var lost atomic.Bool
	return func(_ context.Context, call func() error) error {
		if err := call(); err != nil || lost.Swap(true) {
			return err
		}
		return errDown
	}
}

func TestLostRepliesAreNoFailure(t *testing.T) {
	run(t, func(r *rig) {
		for _, method := range []string{"Enter", "Save", "Release"} {
			r.Store.Inject(method, loseOneReply())
		}
		ada := r.join("ada", red)
		ada.do("add", "1")
		ada.do("add", "2")
		expect(r.t, "the board", ada.seen().Board, "{red#1 3 [1] []}")
		expect(r.t, "the stop", r.closeWithin(time.Second), nil)
		expect(r.t, "logged", r.Logged(), 0)
	})
}

func TestWhatIsStoredIsUnderFiveSecondsOld(t *testing.T) {
	run(t, func(r *rig) {
		r.join("ada", red)
		pass(5 * time.Second)
		for range 300 {
			pass(period)
			if age := time.Since(r.stored(red).Time); age > 4*time.Second+period {
				r.t.Fatalf("the checkpoint is %v old", age)
			}
		}
		expect(r.t, "saves in 20 s", r.Store.Calls("Save"), 5)
		r.closeWithin(time.Second)
		expect(r.t, "its age after a stop", time.Since(r.stored(red).Time), period/2)
	})
}

func TestARoomWithAnOldEpochShowsAndStoresNothingMore(t *testing.T) {
	run(t, func(r *rig) {
		ada, bo := r.join("ada", red), r.join("bo", blue)
		ada.do("add", "1")
		if _, _, err := r.Store.Open(r.t.Context(), red); err != nil {
			r.t.Fatal(err)
		}
		ada.do("add", "10")
		expect(r.t, "the total, shown and stored", []int{ada.seen().Total, r.stored(red).Total}, "[1 1]")
		expect(r.t, "dismissals", []any{ada.seen().dismissal, bo.seen().dismissal}, "[moved ]")
		expect(r.t, "logged", r.Logged("has lost the room", "red#1"), 1)
		expect(r.t, "failures", r.count(inspect.RoomFailed), 0)
	})
}

func TestALinkToAnotherNodesRoomIsSentOn(t *testing.T) {
	run(t, func(r *rig) {
		stray := r.attach(newClient("ada", link.Claim{Room: red, Character: 1}))
		expect(r.t, "its dismissal", stray.seen().dismissal, link.Moved)
		expect(r.t, "logged", r.Logged(), 0)
	})
}

func TestARestartKeepsTheStateAndWhatIsLeftOfTheGrace(t *testing.T) {
	// The runner cannot know when in the 4 s after a checkpoint a room stopped, so it allows for them.
	for downtime, left := range map[time.Duration]time.Duration{0: grace, 9 * time.Second: grace - 5*time.Second} {
		run(t, func(r *rig) {
			r.join("ada", red).do("add", "2")
			bo := r.join("bo", red)
			bo.do("add", "3")
			expect(r.t, "the stop", r.closeWithin(time.Second), nil)
			expect(r.t, "its players", bo.seen().dismissal, link.Moved)
			expect(r.t, "a link after it", r.relink(bo).seen().dismissal, link.Moved)
			pass(downtime)

			ada := newRig(r.t, r.db).join("ada", red)
			expect(r.t, "Ada's points", ada.seen().Points, 2)
			pass(left - 4*period)
			expect(r.t, "the board within Bo's grace", ada.seen().Board, "{red#1 5 [1] [2]}")
			pass(4 * period)
			expect(r.t, "the board after it", ada.seen().Board, "{red#1 5 [1] []}")
		})
	}
}

func TestAnAdoptedRoomFreesTheSeatsOfThoseWhoStayAway(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		r.closeWithin(time.Second)
		r = newRig(r.t, r.db)
		for _, room := range []storage.RoomID{red, blue} {
			must(r.Store.Assign(r.t.Context(), room))
			expect(r.t, "adopting", r.Adopt(r.t.Context(), r.listing(room)), nil)
		}
		expect(r.t, "the empty room's openings", r.listing(blue).Epoch, 0)
		expect(r.t, "open rooms", r.openRooms(), "[red#1]")
		pass(grace + period)
		expect(r.t, "her seat", r.storedCharacter(ada).Room, "#0")
		expect(r.t, "open rooms afterwards", r.openRooms(), "[]")
	})
}

func TestAnOutdatedRoomReopensOnceItCanSave(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		r.Store.Inject("Save", tally.Fail(errDown))
		ada.do("add", "2")
		r.game.Edition.Add(1)
		pass(time.Second)
		ada.do("wave", "")
		expect(r.t, "answered while it cannot save", ada.seen().Sequence, 2)
		r.Store.Inject("Save", nil)
		pass(time.Second)
		expect(r.t, "its dismissal", ada.seen().dismissal, link.Moved)
		expect(r.t, "the reopened room", r.relink(ada).seen().Board, "{red#1 2 [1] []}")
	})
}
