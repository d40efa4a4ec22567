package storagetest

import (
	"github.com/tilewire/tilewire/internal/storage"
)

func ownsUntilEvicted(w *World) {
	owner, ctx := w.Start(), w.Context()
	seat, opening := w.Play(owner, "ada", "town")
	heir := w.Start()
	for range 3 { // however soon after each other
		old := w.Stamp(owner)
		Must(owner.Renew(ctx, storage.Status{Reachable: true}))
		w.Equal(Must(heir.Evict(ctx, owner.Node(), old)), false)
	}
	w.OK(owner.Save(ctx, opening, 1, &storage.Save{}))

	stamp := w.Stamp(owner)
	w.Equal(Must(heir.Evict(ctx, owner.Node(), stamp)), true)
	w.Equal(Must(heir.Evict(ctx, owner.Node(), stamp)), false)
	w.Equal(len(Must(owner.Roster(ctx)).Nodes), 1)
	w.Is(ErrorOf(owner.Renew(ctx, storage.Status{})), storage.ErrEvicted)
	w.Is(ErrorOf(owner.Seat(ctx, Arrival("bo", "town"))), storage.ErrEvicted)
	w.Equal(Must(heir.Login(ctx, "bo")).Latest, int64(0))
	w.refusesAll(owner, opening, seat.Character)

	w.OK(owner.Register(ctx, Profile()))
	w.refusesAll(owner, opening, seat.Character)
}

func leavingFreesRooms(w *World) {
	owner := w.Start()
	_, opening := w.Play(owner, "ada", "town")
	heir := w.Start()
	w.OK(owner.Leave(w.Context()))
	w.OK(owner.Leave(w.Context()))
	w.Equal(Must(heir.Directory(w.Context())), []storage.Listing{{Opening: opening, Occupied: true}})
}

func rosterHasStatus(w *World) {
	first, second, ctx := w.Start(), w.Start(), w.Context()
	node := func(s storage.Store, draining, reachable bool) storage.Node {
		return storage.Node{
			ID: s.Node(), Address: "127.0.0.1:1", Content: "game", Protocol: "words",
			Draining: draining, Reachable: reachable, Stamp: w.Stamp(s),
		}
	}
	before := Must(first.Roster(ctx))
	w.Equal(before.Nodes, []storage.Node{node(first, false, true), node(second, false, true)})

	w.OK(first.Drain(ctx, second.Node()))
	w.OK(first.Drain(ctx, "nobody"))
	w.OK(first.Drain(ctx, "no\x00body"))
	login := Must(second.Login(ctx, "ada"))
	w.Equal(storage.FirstLogin <= before.LastLogin && before.LastLogin < login.Number, true)
	Must(first.Renew(ctx, storage.Status{Draining: true}))
	roster := Must(second.Renew(ctx, storage.Status{Reachable: true}))
	w.Equal(roster, storage.Roster{Nodes: []storage.Node{node(first, true, false), node(second, true, true)}, LastLogin: login.Number})
}

func solitaryNode(w *World) {
	solitary, ctx := Profile(), w.Context()
	solitary.Solitary = true
	first, second := w.register(solitary), w.unlisted()
	w.OK(first.Register(ctx, solitary))
	w.Is(second.Register(ctx, Profile("lake")), storage.ErrNotAlone)
	w.Is(ErrorOf(first.Assign(ctx, storage.RoomID{Name: "lake", Instance: 1})), storage.ErrNoNode)
	w.OK(first.Leave(ctx))
	w.OK(second.Register(ctx, Profile()))
	w.Is(first.Register(ctx, solitary), storage.ErrNotAlone)
}

func offers(w *World) {
	const odd = `forêt "1" \#2`
	s, ctx := w.Start("town", odd), w.Context()
	offered := func(names ...string) (list []storage.Offer) {
		for _, name := range names {
			offer, found, err := s.Offered(ctx, name)
			if w.OK(err); found {
				list = append(list, offer)
			}
		}
		return list
	}
	other := w.register(storage.Profile{Offers: []storage.Offer{{Name: "town", Entrance: true}, {Name: "town"}, {Name: "cave"}}})
	w.Equal(offered("town", odd, "cave", "Town", "\x00", "\xff"), []storage.Offer{{Name: "town", Entrance: true}, {Name: odd}, {Name: "cave"}})
	w.OK(other.Leave(ctx))
	w.OK(s.Register(ctx, Profile("town", "lake")))
	w.Equal(offered("town", odd, "cave", "lake"), []storage.Offer{{Name: "town"}, {Name: "lake"}})
}

func bestNode(w *World) {
	busy, ctx, instance := w.Start(), w.Context(), 1
	w.Play(busy, "ada", "town")
	next := func() storage.RoomID { instance++; return storage.RoomID{Name: "town", Instance: instance} }
	goesTo := func(want storage.Store) {
		w.Helper()
		w.Equal(Must(busy.Assign(ctx, next())), storage.Owner{Node: want.Node(), Protocol: "words"})
	}
	w.Start("lake")
	idle := w.Start()
	goesTo(idle)
	w.Equal(Must(idle.Assign(ctx, Town)).Node, busy.Node())

	sequel := Profile()
	sequel.Content = "a sequel"
	newer := w.register(sequel)
	w.Play(newer, "bo", "cave")
	late := w.Start() // its content is still the older
	goesTo(newer)
	Must(newer.Renew(ctx, storage.Status{Reachable: false}))
	goesTo(idle)
	for _, s := range []storage.Store{busy, idle, late} {
		w.OK(busy.Drain(ctx, s.Node()))
	}
	goesTo(newer)
	w.OK(busy.Drain(ctx, newer.Node()))
	w.Is(ErrorOf(busy.Assign(ctx, next())), storage.ErrNoNode)
}

func directory(w *World) {
	s, ctx := w.Start(), w.Context()
	_, cave := w.Play(s, "ada", "cave")
	_, town := w.Play(s, "bo", "town")
	wood, _ := w.Open(s, Must(s.Seat(ctx, Arrival("has not entered", "wood"))).Room)
	owner := storage.Owner{Node: s.Node(), Protocol: "words"}
	w.Equal(Must(s.Directory(ctx)), []storage.Listing{
		{Opening: cave, Owner: owner, Occupied: true}, {Opening: town, Owner: owner, Occupied: true}, {Opening: wood, Owner: owner},
	})
	w.OK(s.Leave(ctx))
	w.Equal(Must(w.Start("town", "wood").Directory(ctx)), []storage.Listing{{Opening: town, Occupied: true}})
}
