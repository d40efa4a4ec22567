package storagetest

import (
	"errors"
	"fmt"
	"sync"

	"github.com/tilewire/tilewire/internal/storage"
)

// Host returns a listed node that may own some number of copies.
func (w *World) Host(limit int) storage.Store { return w.register(HostProfile(limit)) }

// HostProfile offers only the rooms named copy.
func HostProfile(limit int) storage.Profile {
	p := Profile("copy")
	p.Offers[0].Limit = limit
	return p
}

// Booking is for copies of 3.
func Booking(ticket, group string) storage.Booking {
	return storage.Booking{Ticket: ticket, Name: "copy", Group: group, RoomSize: 3}
}

func copyID(instance int) storage.RoomID { return storage.RoomID{Name: "copy", Instance: instance} }

// books ends the test unless each ticket of a group goes to that copy, and is told of its owner.
func (w *World) books(s storage.Store, instance int, owner storage.Store, group string, tickets ...string) {
	w.Helper()
	for _, ticket := range tickets {
		room, got, err := s.Book(w.Context(), Booking(ticket, group))
		w.OK(err)
		w.Equal([]any{ticket, room, got}, []any{ticket, copyID(instance), storage.Owner{Node: owner.Node(), Protocol: "words"}})
	}
}

func (w *World) denies(s storage.Store, want storage.Denial, group, ticket string) {
	w.Helper()
	_, _, err := s.Book(w.Context(), Booking(ticket, group))
	w.Is(err, want)
}

func (w *World) returns(s storage.Store, tickets ...string) {
	w.Helper()
	w.OK(s.Return(w.Context(), tickets))
}

func (w *World) release(owner storage.Store, instance int) {
	w.Helper()
	opening, _ := w.Open(owner, copyID(instance))
	w.OK(owner.Release(w.Context(), opening))
}

func arenas(w *World) {
	s := w.Host(2)
	w.books(s, 1, s, "", "a", "b", "c")
	w.books(s, 2, s, "", "d", "e", "f")
	w.denies(s, storage.ErrFull, "", "g")
	w.returns(s, "a", "b", "d")
	w.books(s, 2, s, "", "g")
	w.returns(s, "e", "f")
	w.books(s, 1, s, "", "h")
	w.Equal(Must(s.Directory(w.Context())), []storage.Listing{
		{Opening: storage.Opening{Room: copyID(1)}, Owner: storage.Owner{Node: s.Node(), Protocol: "words"}},
		{Opening: storage.Opening{Room: copyID(2)}, Owner: storage.Owner{Node: s.Node(), Protocol: "words"}},
	})

	w.release(s, 1) // with two tickets, it has space for one more
	w.books(s, 2, s, "", "i", "j")
	w.books(s, 1, s, "", "k")
	room, _, err := s.Book(w.Context(), storage.Booking{Ticket: "of any size", Name: "copy"})
	w.OK(err)
	w.Equal(room, copyID(1))
}

func groups(w *World) {
	s := w.Host(3)
	Must(s.Assign(w.Context(), copyID(2)))
	w.books(s, 2, s, "red", "r1", "r2", "r3")
	w.denies(s, storage.ErrFull, "red", "r4")
	w.books(s, 1, s, "green", "g1", "g2")
	w.books(s, 3, s, "blue", "b1")
	w.books(s, 3, s, "pink", "p1")
	w.books(s, 1, s, "grey", "y1")
	w.books(s, 3, s, "blue", "b2")
	w.denies(s, storage.ErrFull, "teal", "t1")

	w.returns(s, "r1", "r2", "r3", "b1")
	w.books(s, 3, s, "blue", "b3")
	w.returns(s, "b2", "b3")
	w.books(s, 2, s, "blue", "b4") // with its last ticket, the group was forgotten

	w.release(s, 1)
	w.books(s, 4, s, "teal", "t1")
}

func namesApart(w *World) {
	p := HostProfile(1)
	p.Offers = append(p.Offers, storage.Offer{Name: "other", Limit: 1})
	s := w.register(p)
	w.books(s, 1, s, "red", "a", "b", "c")
	room, _, err := s.Book(w.Context(), storage.Booking{Ticket: "d", Name: "other", Group: "red", RoomSize: 1})
	w.OK(err)
	w.Equal(room, storage.RoomID{Name: "other", Instance: 1})
}

func drainingHost(w *World) {
	old, ctx := w.Host(2), w.Context()
	w.books(old, 1, old, "red", "r1")
	w.OK(old.Drain(ctx, old.Node()))
	w.denies(old, storage.ErrNoNode, "", "a")
	w.denies(old, storage.ErrNoNode, "blue", "b1")
	w.books(old, 1, old, "red", "r1", "r2", "r3")
	w.denies(old, storage.ErrFull, "red", "r4")
	w.returns(old, "r3")

	heir := w.Host(1)
	w.books(old, 2, heir, "", "a")
	w.books(heir, 2, heir, "blue", "b1")
	w.books(heir, 1, old, "red", "r3")
}

func unreachableHost(w *World) {
	cut, sound := w.Host(1), w.Host(1)
	w.books(cut, 1, cut, "", "a", "b")
	Must(sound.Assign(w.Context(), copyID(2)))
	Must(cut.Renew(w.Context(), storage.Status{}))
	w.books(sound, 2, sound, "", "c", "d", "e")
	w.books(sound, 1, cut, "", "f")
}

func repeatedBooking(w *World) {
	gate, first := w.Start(), w.Host(1)
	w.books(gate, 1, first, "", "a", "a", "b", "c", "c")
	w.OK(first.Leave(w.Context()))
	w.denies(gate, storage.ErrNoNode, "", "a")

	second := w.Host(1)
	w.books(gate, 1, second, "", "a")
	w.denies(gate, storage.ErrFull, "", "d") // the denial took no ticket away

	w.release(second, 1)
	w.books(gate, 2, second, "", "d", "a", "b") // copy#1 was full, and now can get no owner
	w.denies(gate, storage.ErrFull, "", "c")
}

func orphanedGroup(w *World) {
	gate, lost, other := w.Start(), w.Host(1), w.Host(1)
	w.books(gate, 1, lost, "red", "r1", "r2")
	w.books(gate, 2, other, "blue", "b1")
	w.OK(lost.Leave(w.Context()))
	w.denies(gate, storage.ErrFull, "red", "r1")
	w.denies(gate, storage.ErrFull, "red", "r3")
	w.returns(gate, "r2")
	w.books(gate, 2, other, "red", "r1") // alone, it parts from nobody

	w.OK(other.Leave(w.Context()))
	heir := w.Host(1)
	w.books(gate, 2, heir, "red", "r2", "r1")
}

func ticketsGoWithTheirNode(w *World) {
	host, leaving, evicted, ctx := w.Host(1), w.Start(), w.Start(), w.Context()
	w.books(host, 1, host, "", "a")
	w.books(leaving, 1, host, "", "b")
	w.books(evicted, 1, host, "", "c")
	w.OK(leaving.Leave(ctx))
	w.Equal(Must(host.Evict(ctx, evicted.Node(), w.Stamp(evicted))), true)
	w.denies(evicted, storage.ErrEvicted, "", "c")
	w.returns(evicted, "c")
	w.OK(host.Register(ctx, HostProfile(1)))
	w.books(host, 1, host, "", "d", "e")
	w.denies(host, storage.ErrFull, "", "f")
}

func oddTickets(w *World) {
	const odd = `"é' \ ; --`
	s := w.Host(1)
	w.books(s, 1, s, `"' \`, odd, "7", "\ufffd")
	_, _, err := s.Book(w.Context(), Booking("\xff", ""))
	w.Blames(err, `tickets id="\xff"`, 0)
	w.returns(s)
	w.returns(s, "unknown", "\x00", "\xff")
	w.denies(s, storage.ErrFull, "", "a")

	many := []string{odd, odd, "7"}
	for i := range 1000 {
		many = append(many, fmt.Sprint("unknown", i))
	}
	w.returns(s, many...)
	w.books(s, 1, s, "", "a", "b")
	w.denies(s, storage.ErrFull, "", "c")
}

func copiesSpread(w *World) {
	small, large, ctx := w.Host(2), w.Host(3), w.Context()
	for i, want := range []storage.Store{small, large, small, large, large} {
		w.Equal(Must(small.Assign(ctx, copyID(i+1))).Node, want.Node())
	}
	w.Is(ErrorOf(small.Assign(ctx, copyID(6))), storage.ErrNoNode)
	w.release(large, 2)
	w.Equal(Must(small.Assign(ctx, copyID(6))).Node, large.Node())
}

func spreadWithoutLimit(w *World) {
	first, second := w.Start("copy", "town"), w.Start("copy", "town")
	w.books(first, 1, first, "red", "r")
	w.books(first, 2, second, "green", "g")
	w.books(first, 3, first, "blue", "b")
	for i := range 2 { // only seats count for other rooms
		w.Equal(Must(second.Assign(w.Context(), storage.RoomID{Name: "town", Instance: i + 1})).Node, first.Node())
	}
}

// bookAll books tickets at once, from all nodes in turn. It returns their instances, with 0 for ErrFull.
func (w *World) bookAll(nodes []storage.Store, count int, each func(int) storage.Booking) []int {
	w.Helper()
	instances, errs := make([]int, count), make([]error, count)
	var all sync.WaitGroup
	for i := range count {
		all.Go(func() {
			for range 10 { // on a busy machine, a wait for a lock can time out
				room, _, err := nodes[i%len(nodes)].Book(w.Context(), each(i))
				if instances[i], errs[i] = room.Instance, err; storage.IsFinal(err) {
					break
				}
			}
			if errors.Is(errs[i], storage.ErrFull) {
				errs[i] = nil
			}
		})
	}
	all.Wait()
	w.OK(errors.Join(errs...))
	return instances
}

func tally[T comparable](list []T) map[T]int {
	counts := map[T]int{}
	for _, element := range list {
		counts[element]++
	}
	return counts
}

func arenaCrowd(w *World) {
	nodes := []storage.Store{w.Host(2), w.Host(2), w.Host(2)}
	arrive := func(wave string, count int) map[int]int {
		return tally(w.bookAll(nodes, count, func(i int) storage.Booking { return Booking(fmt.Sprint(wave, i), "") }))
	}
	owners := func() (list []string) {
		for _, l := range Must(nodes[0].Directory(w.Context())) {
			list = append(list, l.Owner.Node)
		}
		return list
	}
	w.Equal(arrive("early", 8), map[int]int{1: 3, 2: 3, 3: 2})
	w.Equal(owners(), []string{nodes[0].Node(), nodes[1].Node(), nodes[2].Node()})
	w.Equal(arrive("late", 20), map[int]int{3: 1, 4: 3, 5: 3, 6: 3, 0: 10})
	w.Equal(tally(owners()), map[string]int{nodes[0].Node(): 2, nodes[1].Node(): 2, nodes[2].Node(): 2})
}

func groupCrowd(w *World) {
	const groups, members = 5, 4
	nodes := []storage.Store{w.Host(2), w.Host(2), w.Host(2)}
	instances := w.bookAll(nodes, groups*members, func(i int) storage.Booking { return Booking(fmt.Sprint(i), fmt.Sprint(i/members)) })
	w.Equal(tally(instances), map[int]int{1: 3, 2: 3, 3: 3, 4: 3, 5: 3, 0: groups})
	for group := range groups {
		fates := tally(instances[group*members:][:members])
		w.Equal([]int{len(fates), fates[0]}, []int{2, 1}) // one room, and one refusal
	}
	w.Equal(len(Must(nodes[0].Directory(w.Context()))), groups)
}
