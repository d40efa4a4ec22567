package storagetest

import (
	"context"
	"fmt"
	"slices"

	"github.com/tilewire/tilewire/internal/storage"
)

func saveComesBack(w *World) {
	s, ctx := w.Start(), w.Context()
	seat, _ := w.Play(s, "ada", "town")
	w.Equal(w.State(s, Town).Checkpoint == nil, true)
	opening, _ := w.Open(s, Town)
	Must(s.Seat(ctx, Arrival("has not entered", "town")))
	save := SaveOf(FullState(seat.Character))
	save.Characters[0].Login = 99
	slices.Reverse(save.Characters[0].Items)
	slices.Reverse(save.Ground)
	w.OK(s.Save(ctx, opening, 1, save))
	opening, state := w.Open(s, Town)
	want := FullState(seat.Character)
	w.Equal(state, want)

	// A save without a checkpoint keeps the last.
	want.Characters[0].Items, want.Ground, want.Marks[0].Until = want.Characters[0].Items[1:], want.Ground[1:], 99
	want.Ground[0].Count++
	w.OK(s.Save(ctx, opening, 1, &storage.Save{Characters: want.Characters, Taken: []int{5}, Ground: want.Ground, Marks: want.Marks}))
	w.Equal(w.State(s, Town), want)
}

func laterRowsWin(w *World) {
	s, ctx := w.Start(), w.Context()
	seat, opening := w.Play(s, "ada", "town")
	earlier, want := FullState(seat.Character), FullState(seat.Character)
	want.Characters[0].Medals, want.Characters[0].Items, want.Ground[0].Count, want.Marks[0].Until = []byte(`[3]`), nil, 77, 1
	w.OK(s.Save(ctx, opening, 1, SaveOf(earlier)))
	w.OK(s.Save(ctx, opening, 2, &storage.Save{
		Characters: slices.Concat(earlier.Characters, want.Characters), Taken: []int{5, 5},
		Ground: slices.Concat(earlier.Ground, want.Ground), Marks: slices.Concat(earlier.Marks, want.Marks),
	}))
	w.Equal(w.State(s, Town), want)
}

func repeatedSave(w *World) {
	s, ctx := w.Start(), w.Context()
	seat, opening := w.Play(s, "ada", "town")
	dropped := SaveOf(FullState(seat.Character))
	w.OK(s.Save(ctx, opening, 1, dropped))
	w.OK(s.Save(ctx, opening, 1, dropped))
	w.OK(s.Save(ctx, opening, 2, &storage.Save{Taken: []int{5, 6}}))
	w.OK(s.Save(ctx, opening, 1, dropped))
	w.OK(s.Save(ctx, opening, 2, dropped))
	w.Equal(len(w.State(s, Town).Ground), 0)
}

func refusedSave(w *World) {
	s, ctx := w.Start(), w.Context()
	seat, _ := w.Play(s, "ada", "town")
	id := seat.Character
	character, carried := fmt.Sprint("characters id=", id), fmt.Sprint("carried_items character_id=", id)
	for _, fault := range []struct {
		damage    func(*storage.Save)
		row       string
		character int64
	}{
		{func(s *storage.Save) { s.Checkpoint = []byte("\x00") }, "rooms name=town#1", 0},
		{func(s *storage.Save) { s.Characters[0].Traits = []byte("\xff") }, character, id},
		{func(s *storage.Save) { s.Characters[0].Medals = []byte("[\x00]") }, character, id},
		{func(s *storage.Save) { s.Characters[0].Items[1].Count = 0 }, carried, id},
		{func(s *storage.Save) { s.Characters[0].Items[1].Slot = 1 }, carried, id},
		{func(s *storage.Save) { s.Ground[1].Count = -1 }, "ground_items room=town#1 id=6", 0},
		{func(s *storage.Save) { s.Ground[0].Detail = []byte("\xc3") }, "ground_items room=town#1 id=5", 0},
	} {
		opening, before := w.Open(s, Town)
		save := SaveOf(FullState(id))
		fault.damage(save)
		w.Blames(s.Save(ctx, opening, 1, save), fault.row, fault.character)
		w.OK(s.Save(ctx, opening, 1, &storage.Save{Checkpoint: []byte(fault.row)})) // the serial is still free
		before.Checkpoint = []byte(fault.row)
		w.Equal(w.State(s, Town), before)
		w.Is(s.Save(ctx, opening, 2, save), storage.ErrNotOwner)
	}
}

// refusesAll checks that nothing can be written under an opening.
func (w *World) refusesAll(s storage.Store, stale storage.Opening, character int64) {
	w.Helper()
	save := SaveOf(FullState(character))
	save.Left = []int64{character}
	w.Is(s.Save(w.Context(), stale, 99, save), storage.ErrNotOwner)
	w.Is(ErrorOf(s.Enter(w.Context(), stale, []int64{character})), storage.ErrNotOwner)
	w.Is(s.Release(w.Context(), stale), storage.ErrNotOwner)
}

func earlierEpoch(w *World) {
	s := w.Start()
	seat, stale := w.Play(s, "ada", "town")
	arriving := Must(s.Seat(w.Context(), Arrival("bo", "town")))
	opening, before := w.Open(s, Town)
	w.Equal(opening.Epoch > stale.Epoch, true)
	w.refusesAll(s, stale, seat.Character)
	w.refusesAll(s, stale, arriving.Character)
	w.refusesAll(w.Start(), opening, seat.Character)
	w.Equal(w.State(s, Town), before)
}

func releasedRoom(w *World) {
	old, ctx := w.Start(), w.Context()
	seat, opening := w.Play(old, "ada", "town")
	heir := w.Start()
	for _, room := range []storage.RoomID{Town, {Name: "nowhere", Instance: 1}} {
		_, _, err := heir.Open(ctx, room)
		w.Is(err, storage.ErrNotOwner)
	}
	w.OK(old.Drain(ctx, old.Node()))
	w.OK(old.Save(ctx, opening, 1, SaveOf(FullState(seat.Character))))
	w.OK(old.Release(ctx, opening))
	w.refusesAll(old, opening, seat.Character)
	w.Equal(w.State(heir, Town), FullState(seat.Character))
}

func endedContext(w *World) {
	s := w.Start()
	seat, opening := w.Play(s, "ada", "town")
	ended, cancel := context.WithCancel(w.Context())
	cancel()
	w.Is(s.Save(ended, opening, 1, SaveOf(FullState(seat.Character))), context.Canceled)
	w.Is(ErrorOf(s.Directory(ended)), context.Canceled)
	w.Equal(len(w.State(s, Town).Ground), 0)
}
