package store

import (
	"image"
	"math"
	"testing"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// state opens a room anew, and returns what is stored of it.
func (d *database) state(s *Store, room host.Room) world.State {
	_, state, err := s.Open(d.Context(), room)
	d.ok(err)
	return state
}

// fullState has something of every kind.
func fullState(character int64) world.State {
	ada := world.Character{
		ID: character, Place: world.Place{Map: "town", Tile: &image.Point{X: 2, Y: 3}},
		Traits: world.Traits{Name: "Ada 🎮", Health: 70, MaxHealth: 100, Speed: 5}, Medals: []int{2, 1},
	}
	ada.Inventory[0], ada.Inventory[world.InventorySlots-1] = world.Stack{Item: 1, Count: 1}, world.Stack{Item: 2, Count: 9}
	ada.Equipment[world.EquipmentSlots-1] = 3
	return world.State{
		Checkpoint: []byte(`{"tick":7}`), Characters: []world.Character{ada},
		Ground: []world.GroundItem{{ID: 5, Stack: world.Stack{Item: 2, Count: 4}, Detail: []byte(`{}`)}},
		Marks:  []world.Mark{{Origin: world.Origin{Object: 4, Index: 1}, Until: math.MaxInt64}},
	}
}

func TestASaveComesBackWhole(t *testing.T) {
	onBoth(t, func(d *database) {
		s, ctx := d.start(), d.Context()
		seat, lease := d.play(s, "ada", "town")
		must(s.Seat(ctx, arrival("has not entered", "town")))
		want := fullState(seat.Character)
		d.ok(s.Save(ctx, lease, 1, &world.Save{State: want}))

		// A save without a checkpoint keeps the last.
		want.Characters[0].Inventory[1], want.Ground, want.Marks[0].Until = want.Ground[0].Stack, nil, 99
		d.ok(s.Save(ctx, lease, 2, &world.Save{State: world.State{Characters: want.Characters, Marks: want.Marks}, Taken: []int{5}}))
		d.equal(d.state(s, town), want)
	})
}

func TestARepeatedSaveChangesNothing(t *testing.T) {
	onBoth(t, func(d *database) {
		s, ctx := d.start(), d.Context()
		seat, lease := d.play(s, "ada", "town")
		dropped := &world.Save{State: fullState(seat.Character)}
		d.ok(s.Save(ctx, lease, 1, dropped))
		d.ok(s.Save(ctx, lease, 1, dropped))
		d.ok(s.Save(ctx, lease, 2, &world.Save{Taken: []int{5}}))
		d.ok(s.Save(ctx, lease, 1, dropped))
		d.equal(len(d.state(s, town).Ground), 0)
	})
}

func TestASaveThatFailsStoresNothing(t *testing.T) {
	onBoth(t, func(d *database) {
		s, ctx := d.start(), d.Context()
		seat, lease := d.play(s, "ada", "town")
		save := &world.Save{State: fullState(seat.Character)}
		save.Ground[0].Stack.Count = 0 // the schema refuses it, after the character is written
		d.equal(s.Save(ctx, lease, 1, save) != nil, true)
		d.equal(s.Failure() != nil, true)

		state := d.state(s, town)
		d.equal(state.Characters[0].Inventory[0], world.Stack{})
		d.equal(string(state.Checkpoint), "")
		d.ok(s.Failure())
	})
}

// refusesAll checks that nothing can be written under a lease.
func (d *database) refusesAll(s *Store, stale host.Lease, character int64) {
	d.Helper()
	d.is(s.Save(d.Context(), stale, 99, &world.Save{State: fullState(character)}), host.ErrNotOwner)
	_, _, err := s.Enter(d.Context(), stale, character)
	d.is(err, host.ErrNotOwner)
	d.is(s.Release(d.Context(), stale), host.ErrNotOwner)
	d.ok(s.Failure())
}

func TestAnEarlierEpochIsFenced(t *testing.T) {
	onBoth(t, func(d *database) {
		s := d.start()
		seat, stale := d.play(s, "ada", "town")
		before := d.state(s, town)
		d.refusesAll(s, stale, seat.Character)
		d.equal(d.state(s, town), before)
	})
}

func TestAReleasedRoomGoesToAnotherNodeWhole(t *testing.T) {
	onBoth(t, func(d *database) {
		old, ctx := d.start(), d.Context()
		seat, lease := d.play(old, "ada", "town")
		heir := d.startBeside(old)
		_, _, err := heir.Open(ctx, town)
		d.is(err, host.ErrNotOwner)
		d.equal(must(heir.Occupied(ctx)), []host.Room{})

		must(old.Drain(ctx, old.Node()))
		d.ok(old.Save(ctx, lease, 1, &world.Save{State: fullState(seat.Character)}))
		d.ok(old.Release(ctx, lease))
		d.refusesAll(old, lease, seat.Character)
		d.equal(must(old.Occupied(ctx)), []host.Room{})
		d.equal(must(heir.Occupied(ctx)), []host.Room{town})
		d.equal(d.state(heir, town), fullState(seat.Character))
	})
}
