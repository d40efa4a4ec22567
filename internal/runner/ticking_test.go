package runner_test

import (
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
	"github.com/tilewire/tilewire/internal/storage"
)

func TestTicksDoNotDriftAndAnOverrunIsNotMadeUp(t *testing.T) {
	run(t, func(r *rig) {
		var at []int64
		began := time.Now().Truncate(time.Second)
		r.on("Step", func(storage.RoomID) {
			at = append(at, time.Since(began).Milliseconds())
			if time.Sleep(13 * time.Millisecond); len(at) == 3 {
				time.Sleep(120 * time.Millisecond)
			}
		})
		r.join("ada", red)
		pass(time.Minute - period)
		r.closeWithin(time.Second)
		expect(r.t, "the first ticks", at[:5], "[50 100 150 300 350]")
		expect(r.t, "ticks, and the last", []any{len(at), at[len(at)-1]}, "[1198 60000]")
		expect(r.t, "overruns, counted and logged", []any{r.Monitor.Overruns.Load(), r.Logged("overran")}, "[1 1]")
	})
}

func TestRunUnsavedTicksButRefusesChanges(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		r.allow(runner.RunUnsaved)
		r.game.Edition.Add(1) // it could not be stored in order to reopen
		ada.do("add", "1")
		expect(r.t, "her input", ada.seen().Own, tally.Own{Sequence: 1, Refusal: "unavailable"})
	})
}

func TestHoldStopsTicksAndKeepsInputs(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		r.allow(runner.Hold)
		ada.send("add", "1")
		pass(time.Minute)
		expect(r.t, "ticks and frames", []any{r.Monitor.Ticks.Load(), ada.seen().frames}, "[1 1]")
		r.allow(runner.Run)
		pass(2 * period)
		expect(r.t, "afterwards", ada.seen().Own, tally.Own{Points: 1, Sequence: 1})
		expect(r.t, "logged", r.Logged(), 0)
	})
}

func TestHandOverStoresAllAndGivesRoomsUp(t *testing.T) {
	run(t, func(r *rig) {
		ada := r.join("ada", red)
		r.Store.Inject("Save", tally.Delay(time.Second))
		ada.do("add", "1")
		ada.do("add", "2") // it waits behind the first save
		r.allow(runner.HandOver)
		pass(2 * time.Second)
		expect(r.t, "the stored total", r.stored(red).Total, 3)
		expect(r.t, "her dismissal and seat", []any{ada.seen().dismissal, r.storedCharacter(ada).Room}, "[moved red#1]")
		expect(r.t, "the owner", r.listing(red).Owner.Node, "")

		expect(r.t, "a link to a room that it is given", r.relink(ada).seen().dismissal, link.Moved)
		expect(r.t, "adopting that", r.Adopt(r.t.Context(), r.listing(red)), nil)
		expect(r.t, "its listing", r.listing(red), storage.Listing{Opening: storage.Opening{Room: red, Epoch: 1}, Occupied: true})
	})
}

func TestALostRoomStopsWithoutStoring(t *testing.T) {
	for name, lose := range map[string]func(*rig){"Abandon": func(r *rig) { r.allow(runner.Abandon) }, "LoseAll": (*rig).LoseAll} {
		run(t, func(r *rig) {
			ada := r.join("ada", red)
			r.Store.Inject("Save", tally.Delay(time.Second))
			ada.do("add", "1")
			lose(r)
			pass(period)
			expect(r.t, name+": her dismissal", ada.seen().dismissal, link.Moved)
			pass(time.Minute)
			expect(r.t, name+": the total, shown and stored", []int{ada.seen().Total, r.stored(red).Total}, "[0 0]")
			expect(r.t, name+": logged", r.Logged("has lost the room"), 1)
		})
	}
}
