package store

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

var town = host.Room{Map: "town", Instance: 1}

func TestAnIdentityHasOneCharacterAndItsLatestLoginWins(t *testing.T) {
	onBoth(t, func(d *database) {
		s, ctx := d.start(), d.Context()
		d.equal(must(s.Knows(ctx, "ada")), false)
		first := must(s.Seat(ctx, arrival("ada", "town")))
		d.equal(first, host.Seat{Character: first.Character, Login: 1, Room: town, Node: s.Node()})
		d.equal(must(s.Knows(ctx, "ada")), true)

		again := arrival("ada", "cave") // a map counts only for a new character
		again.Login = first.Login
		d.equal(must(s.Seat(ctx, again)), first)

		d.equal(must(s.Seat(ctx, arrival("ada", "cave"))), host.Seat{Character: first.Character, Login: 2, Room: town, Node: s.Node()})
		_, err := s.Seat(ctx, again)
		d.is(err, host.ErrReplaced)
		d.ok(s.Failure())
	})
}

// seatAll seats the arrivals at once, through each node in turn.
func (d *database) seatAll(nodes []*Store, count int, each func(int) host.Arrival) []host.Seat {
	seats := make([]host.Seat, count)
	var all errgroup.Group
	for i := range seats {
		all.Go(func() (err error) {
			for again := true; again; again = isContention(err) {
				seats[i], err = nodes[i%len(nodes)].Seat(d.Context(), each(i))
			}
			return err
		})
	}
	d.ok(all.Wait())
	return seats
}

func TestACrowdFillsEachInstanceToItsCapAndNoFurther(t *testing.T) {
	onBoth(t, func(d *database) {
		s := d.start()
		nodes := []*Store{s, d.startBeside(s), d.startBeside(s)}
		players, owners := map[int]int{}, map[int]string{}
		for _, seat := range d.seatAll(nodes, 45, func(i int) host.Arrival { return arrival(fmt.Sprint("bot", i), "town") }) {
			players[seat.Room.Instance]++
			if owner, seen := owners[seat.Room.Instance]; seen {
				d.equal(seat.Node, owner)
			}
			owners[seat.Room.Instance] = seat.Node
		}
		d.equal(players, map[int]int{1: 10, 2: 10, 3: 10, 4: 10, 5: 5})
	})
}

func TestLoginsAtOnceMakeOneCharacter(t *testing.T) {
	onBoth(t, func(d *database) {
		characters, logins := map[int64]bool{}, map[int64]bool{}
		for _, seat := range d.seatAll([]*Store{d.start()}, 10, func(int) host.Arrival { return arrival("ada", "town") }) {
			characters[seat.Character], logins[seat.Login] = true, true
		}
		d.equal([]int{len(characters), len(logins)}, []int{1, 10})
	})
}

func TestASeatThatIsNeverTakenUpIsFreed(t *testing.T) {
	onBoth(t, func(d *database) {
		s, ctx := d.start(), d.Context()
		_, lease := d.play(s, "ada", "town")
		ghost := must(s.Seat(ctx, arrival("ghost", "town")))
		d.exec(`UPDATE characters SET seat_expires = 1 WHERE seat_expires IS NOT NULL`)

		inRoomForTwo := func(identity string) int {
			a := arrival(identity, "town")
			a.RoomSize = 2
			return must(s.Seat(ctx, a)).Room.Instance
		}
		d.equal([]int{inRoomForTwo("bo"), inRoomForTwo("cy")}, []int{1, 2})
		_, _, err := s.Enter(ctx, lease, ghost.Character)
		d.is(err, host.ErrNotSeated)
	})
}

func TestATravellerIsSeatedWhereItIsBound(t *testing.T) {
	onBoth(t, func(d *database) {
		s, ctx := d.start(), d.Context()
		seat, lease := d.play(s, "ada", "town")
		ada := world.Character{ID: seat.Character, Place: world.Place{Map: "cave", Instance: 3, Object: "mouth"}}
		ada.Inventory[0] = world.Stack{Item: 1, Count: 1}
		d.ok(s.Save(ctx, lease, 1, &world.Save{State: world.State{Characters: []world.Character{ada}}, Left: []int64{ada.ID}}))

		// The room that it left can no longer write it.
		d.ok(s.Save(ctx, lease, 2, &world.Save{State: world.State{Characters: []world.Character{{ID: ada.ID}}}}))
		seat, lease = d.play(s, "ada", "town")
		d.equal(seat.Room, host.Room{Map: "cave", Instance: 3})
		d.equal(d.state(s, lease.Room).Characters, []world.Character{ada})
	})
}

func TestACharacterOnARemovedMapGoesToTheStart(t *testing.T) {
	onBoth(t, func(d *database) {
		s := d.start()
		d.play(s, "ada", "ruin")
		a := arrival("ada", "town")
		a.Resolve = func(string) string { return "town" }
		d.equal(must(s.Seat(d.Context(), a)).Room, town)
	})
}

func TestANewRoomGoesToTheLeastLoadedNodeThatIsNotDraining(t *testing.T) {
	onBoth(t, func(d *database) {
		busy, ctx := d.start(), d.Context()
		d.play(busy, "ada", "town")
		idle := d.startBeside(busy)
		d.equal(must(busy.Seat(ctx, arrival("bo", "cave"))).Node, idle.Node())
		must(busy.Seat(ctx, arrival("cy", "town")))

		d.equal(must(busy.Drain(ctx, idle.Node())), true)
		d.equal(must(busy.Drain(ctx, "nobody")), false)
		d.equal(must(idle.Seat(ctx, arrival("di", "wood"))).Node, busy.Node())

		must(busy.Drain(ctx, busy.Node()))
		_, err := busy.Seat(ctx, arrival("ed", "lake"))
		d.is(err, errNoNode)
	})
}
