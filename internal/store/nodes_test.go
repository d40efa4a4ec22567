package store

import (
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// lapsed is a lease that has run out.
const lapsed = -time.Minute

func TestALeaseThatRanOutHoldsUntilItIsEvicted(t *testing.T) {
	onBoth(t, func(d *database) {
		owner, ctx := d.start(), d.Context()
		seat, lease := d.play(owner, "ada", "town")
		heir := d.startBeside(owner)
		d.equal(must(heir.Evict(ctx, time.Hour)), []string{})

		d.equal(must(owner.Renew(ctx, beat(lapsed))), false)
		d.ok(owner.Save(ctx, lease, 1, &world.Save{}))
		d.equal(must(heir.Occupied(ctx)), []host.Room{})

		d.equal(must(heir.Evict(ctx, time.Hour)), []string{owner.Node()})
		d.equal(must(heir.Nodes(ctx)), []Node{{ID: heir.Node(), Address: "127.0.0.1:1"}})
		d.refusesAll(owner, lease, seat.Character)
		d.equal(must(heir.Occupied(ctx)), []host.Room{town})

		d.equal(must(owner.Renew(ctx, beat(time.Hour))), true)
		d.refusesAll(owner, lease, seat.Character)
	})
}

func TestAStallAfterARenewalEvictsNobody(t *testing.T) {
	onBoth(t, func(d *database) {
		s := d.start()
		d.startBeside(s)
		d.exec(`UPDATE nodes SET expires = expires - 2 * 3600 * 1000`) // two hours pass
		d.equal(must(s.Evict(d.Context(), time.Hour)), []string{})
	})
}

func TestANodeThatLeavesFreesItsRooms(t *testing.T) {
	onBoth(t, func(d *database) {
		owner := d.start()
		d.play(owner, "ada", "town")
		heir := d.startBeside(owner)
		d.ok(owner.Leave(d.Context()))
		d.equal(must(heir.Occupied(d.Context())), []host.Room{town})
	})
}

func TestAnotherGameEntersOnlyByDisplacingLapsedNodes(t *testing.T) {
	onBoth(t, func(d *database) {
		old, ctx := d.start(), d.Context()
		newcomer := beside(old)
		enter := func(displace bool) error {
			_, err := newcomer.Renew(ctx, Heartbeat{Fingerprint: "sequel", Lease: time.Hour, Displace: displace})
			return err
		}
		d.is(enter(true), ErrOtherGame)
		d.equal(strings.Contains(enter(true).Error(), "has game, and this one has sequel"), true)

		must(old.Renew(ctx, beat(lapsed)))
		d.is(enter(false), ErrOtherGame)
		d.ok(enter(true))
		_, err := old.Renew(ctx, beat(time.Hour))
		d.is(err, ErrOtherGame)
	})
}

func TestNodesThatStartTogetherShareOneSchema(t *testing.T) {
	defer failOnPanic(t)
	d := newPostgres(t)
	var all errgroup.Group
	for range 3 {
		all.Go(func() error {
			s, err := d.open()
			if err != nil {
				return err
			}
			defer s.Close()
			_, err = s.Renew(t.Context(), beat(time.Hour))
			return err
		})
	}
	d.ok(all.Wait())
	d.equal(len(must(d.start().Nodes(t.Context()))), 4)
}

func TestJoinsThatWaitCostNoLeaseAndNoSave(t *testing.T) {
	defer failOnPanic(t)
	d := newPostgres(t)
	s, ctx := d.start(), t.Context()
	_, lease := d.play(s, "ada", "town")
	raw := d.raw()
	defer raw.Close()
	frozen := must(raw.Begin())
	must(frozen.Exec(s.locking, "map cave"))

	var crowd errgroup.Group
	crowd.Go(func() error {
		defer frozen.Rollback()
		for len(s.joins) < cap(s.joins) {
			time.Sleep(time.Millisecond)
		}
		if _, err := s.Renew(ctx, beat(time.Hour)); err != nil {
			return err
		}
		return s.Save(ctx, lease, 1, &world.Save{})
	})
	d.seatAll([]*Store{s}, 100, func(i int) host.Arrival { return arrival(strings.Repeat("x", i+1), "cave") })
	d.ok(crowd.Wait())
}

func TestANodeThatFreezesInATransactionLetsGoOfItsLocks(t *testing.T) {
	defer failOnPanic(t)
	d := newPostgres(t)
	frozen, other := d.start(), d.start()
	err := frozen.write(t.Context(), frozen.joins, func(t *tx) error {
		frozen.lock(t, "map town")
		d.seatAll([]*Store{other}, 1, func(int) host.Arrival { return arrival("ada", "town") })
		return nil
	})
	d.equal(err != nil, true)
	d.ok(other.Failure())
}
