package storagetest

import (
	"errors"
	"fmt"

	"github.com/tilewire/tilewire/internal/storage"
)

func latestLoginWins(w *World) {
	s, other, ctx := w.Start(), w.Start(), w.Context()
	older, newer := Must(s.Login(ctx, "ada")), Must(other.Login(ctx, "ada"))
	w.Equal(storage.FirstLogin < older.Number && older.Number < newer.Number && newer.Latest == 0, true)
	arrive := func(login storage.Login, start string) (storage.Seat, error) {
		a := Arrival("ada", start)
		a.Login = login.Number
		return s.Seat(ctx, a)
	}
	seat := Must(arrive(older, "cave"))
	w.Equal(seat, storage.Seat{Character: seat.Character, Room: storage.RoomID{Name: "cave", Instance: 1}})
	w.Equal(seat.Character > 0 && seat.Character < 1<<53, true)
	w.Equal(Must(arrive(older, "town")), seat) // a start counts only for a new character

	opening, _ := w.Open(s, seat.Room)
	seat.Owner = storage.Owner{Node: s.Node(), Protocol: "words"}
	w.Equal(Must(arrive(newer, "town")), seat)
	w.Is(ErrorOf(arrive(older, "town")), storage.ErrReplaced)
	w.Equal(Must(s.Login(ctx, "ada")).Latest, newer.Number)
	w.Equal(Must(s.Enter(ctx, opening, []int64{seat.Character, 0, seat.Character})), []storage.Character{
		{ID: seat.Character, Login: newer.Number, Place: []byte(`{"map":"cave"}`), Traits: []byte(`{}`), Medals: []byte(`[]`)},
	})

	w.Blames(ErrorOf(s.Login(ctx, "a\x00")), `characters identity="a\x00"`, 0)
	w.Blames(ErrorOf(s.Seat(ctx, Arrival("a\xff", "town"))), `characters identity="a\xff"`, 0)
}

// SeatAll seats the arrivals at once, through each node in turn. One that is replaced gets no seat.
func (w *World) SeatAll(nodes []storage.Store, count int, each func(int) storage.Arrival) []storage.Seat {
	w.Helper()
	seats := make([]storage.Seat, count)
	w.AtOnce(count, func(i int) (err error) {
		if seats[i], err = nodes[i%len(nodes)].Seat(w.Context(), each(i)); errors.Is(err, storage.ErrReplaced) {
			return nil
		}
		return err
	})
	return seats
}

func loginsAtOnce(w *World) {
	nodes := []storage.Store{w.Start(), w.Start()}
	seats := w.SeatAll(nodes, 10, func(i int) storage.Arrival {
		a := Arrival("ada", []string{"town", "cave", "wood"}[i%3])
		a.Login += int64(i)
		return a
	})
	w.Equal(seats[9].Character != 0, true)
	for _, seat := range seats {
		if seat.Character != 0 {
			w.Equal(seat, seats[9])
		}
	}
	w.Equal(Must(nodes[0].Login(w.Context(), "ada")).Latest, int64(10))
}

func crowd(w *World) {
	nodes := []storage.Store{w.Start(), w.Start()}
	players := map[int]int{}
	for _, seat := range w.SeatAll(nodes, 45, func(i int) storage.Arrival { return Arrival(fmt.Sprint("bot", i), "town") }) {
		players[seat.Room.Instance]++
	}
	w.Equal(players, map[int]int{1: 10, 2: 10, 3: 10, 4: 10, 5: 5})
}

func reservationLapses(w *World) {
	s, ctx := w.Start(), w.Context()
	inRoomForThree := func(identity string) storage.Seat {
		a := Arrival(identity, "town")
		a.RoomSize = 3
		return Must(s.Seat(ctx, a))
	}
	_, opening := w.Play(s, "ada", "town")
	ghost, slow := inRoomForThree("ghost"), inRoomForThree("slow")
	w.Pass(2 * storage.ReservationPeriod)
	w.Equal(inRoomForThree("slow"), slow) // which reserves it anew
	w.Equal([]int{inRoomForThree("bo").Room.Instance, inRoomForThree("cy").Room.Instance}, []int{1, 2})
	entered := Must(s.Enter(ctx, opening, []int64{ghost.Character, slow.Character}))
	w.Equal(len(entered) == 1 && entered[0].ID == slow.Character, true)
}

func traveller(w *World) {
	s, ctx := w.Start(), w.Context()
	travel := func(identity string) (storage.Character, storage.RoomID) {
		seat, opening := w.Play(s, identity, "town")
		c := FullState(seat.Character).Characters[0]
		c.Place = []byte(`{"map":"cave","instance":3,"object":"mouth"}`)
		w.OK(s.Save(ctx, opening, 1, &storage.Save{Characters: []storage.Character{c}, Left: []int64{c.ID}}))
		a := Arrival(identity, "town")
		a.RoomSize = 1
		room := Must(s.Seat(ctx, a)).Room
		// The room that it left can no longer write it.
		w.OK(s.Save(ctx, opening, 2, &storage.Save{Characters: []storage.Character{{ID: c.ID}}, Left: []int64{c.ID}}))
		return c, room
	}
	ada, room := travel("ada")
	w.Equal(room, storage.RoomID{Name: "cave", Instance: 3})
	opening, _ := w.Open(s, room)
	w.Equal(Must(s.Enter(ctx, opening, []int64{ada.ID})), []storage.Character{ada})
	_, room = travel("bo")
	w.Equal(room, storage.RoomID{Name: "cave", Instance: 1})

	w.OK(s.Save(ctx, opening, 1, &storage.Save{Left: []int64{ada.ID}})) // without being saved
	w.Equal(len(w.State(s, opening.Room).Characters), 0)
}

func removedMap(w *World) {
	s, ctx := w.Start(), w.Context()
	seat, opening := w.Play(s, "ada", "cave")
	w.OK(s.Register(ctx, Profile("town")))
	w.Equal(Must(s.Seat(ctx, Arrival("ada", "town"))).Room, seat.Room) // while the room runs
	w.OK(s.Release(ctx, opening))
	w.Equal(Must(s.Seat(ctx, Arrival("ada", "town"))).Room, Town)
	w.Equal(Must(s.Seat(ctx, Arrival("bo", "cave"))).Room, Town)
}

func damagedPlace(w *World) {
	s, ctx := w.Start(), w.Context()
	seat, _ := w.Play(s, "ada", "town")
	for _, place := range []string{`{"map":`, `null`, `[]`, `{"map":7}`, ``} {
		w.SetPlace(seat.Character, place)
		a := Arrival("ada", "town")
		a.Login = 9
		w.Blames(ErrorOf(s.Seat(ctx, a)), fmt.Sprint("characters id=", seat.Character), seat.Character)
		c := w.State(s, Town).Characters[0]
		w.Equal([]any{string(c.Place), c.Login}, []any{place, int64(storage.FirstLogin)})
	}
	w.Play(s, "bo", "town")
}
