package storagetest

import (
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

// Table is a named room of the type that most tests use.
func Table(key string) storage.RoomID { return storage.RoomID{Name: "table", Key: key} }

// Part is the last save of a room that sleeps for a time.
func Part(wakeIn time.Duration) *storage.Save {
	return &storage.Save{Named: &storage.NamedSave{Parting: &storage.Parting{WakeIn: wakeIn}}}
}

func deletion() *storage.Save {
	return &storage.Save{Named: &storage.NamedSave{Parting: &storage.Parting{Delete: true}}}
}

// Due returns the keys of the named rooms in a node's directory.
func (w *World) Due(s storage.Store) (keys []string) {
	w.Helper()
	for _, l := range Must(s.Directory(w.Context())) {
		if l.Room.IsNamed() {
			w.Equal(l.Occupied, true)
			keys = append(keys, l.Room.Key)
		}
	}
	return keys
}

// Put opens a table anew, and saves it once.
func (w *World) Put(s storage.Store, key string, named storage.NamedSave) storage.Opening {
	w.Helper()
	opening, _ := w.Open(s, Table(key))
	w.OK(s.Save(w.Context(), opening, 1, &storage.Save{Named: &named}))
	return opening
}

func namedLife(w *World) {
	s, other, ctx, room := w.Start("table"), w.Start("table"), w.Context(), Table("a")
	w.Is(ErrorOf(s.Find(ctx, room)), storage.ErrNoRoom)
	owner := Must(s.Assign(ctx, room))
	w.Equal(owner, storage.Owner{Node: s.Node(), Protocol: "words"})
	w.Equal(Must(other.Find(ctx, room)), owner)
	w.Equal(Must(other.Assign(ctx, room)), owner)
	w.Equal(Must(s.Directory(ctx)), []storage.Listing{{Opening: storage.Opening{Room: room}, Owner: owner, Occupied: true}})
	w.Equal(w.Due(other), []string{})
	_, _, err := other.Open(ctx, room)
	w.Is(err, storage.ErrNotOwner)

	first, state := w.Open(s, room)
	w.Equal(state, storage.State{})
	w.Equal(w.Due(s), []string{})
	w.OK(s.Save(ctx, first, 1, &storage.Save{Checkpoint: []byte(`{"moves":[3]}`)}))
	w.OK(s.Save(ctx, first, 2, Part(time.Hour)))
	w.Is(s.Save(ctx, first, 3, &storage.Save{}), storage.ErrNotOwner)
	w.Pass(59 * time.Minute)
	w.Equal(w.Due(other), []string{})
	w.Pass(time.Minute)
	w.Equal(Must(other.Directory(ctx)), []storage.Listing{{Opening: first, Occupied: true}})

	w.Equal(Must(other.Find(ctx, room)).Node, other.Node())
	w.Equal(w.Due(s), []string{})
	w.Equal(w.Due(other), []string{"a"})
	second, state := w.Open(other, room)
	w.Equal(string(state.Checkpoint), `{"moves":[3]}`)
	w.OK(other.Save(ctx, second, 1, deletion()))
	w.Is(ErrorOf(s.Find(ctx, room)), storage.ErrNoRoom)
	w.Equal(w.Due(other), []string{})

	third, state := w.Open(other, room)
	w.Equal(state, storage.State{})
	w.Equal(first.Epoch < second.Epoch && second.Epoch < third.Epoch && third.Epoch < 1<<53, true)
	w.Is(other.Save(ctx, second, 1, deletion()), storage.ErrNotOwner)
}

func lettersOnce(w *World) {
	s, other, ctx := w.Start("table"), w.Start("table"), w.Context()
	bodies := func(key string, limit int) (list []string) {
		for _, letter := range Must(other.Letters(ctx, Table(key), limit)) {
			w.Equal(letter.To, Table(key))
			list = append(list, string(letter.Body))
		}
		return list
	}
	to := func(key, body string) storage.Letter {
		return storage.Letter{ID: 1, To: Table(key), Body: []byte(body)}
	}
	sender, _ := w.Open(s, Table("a"))
	unoffered := storage.Letter{To: storage.RoomID{Name: "gone", Key: "x"}}
	for range 2 {
		w.OK(s.Save(ctx, sender, 1, &storage.Save{Sent: []storage.Letter{to("b", "z"), to("c", ""), unoffered, to("b", "y")}}))
	}
	w.OK(s.Save(ctx, sender, 2, &storage.Save{Sent: []storage.Letter{to("b", "x")}}))
	w.Equal(bodies("b", 9), []string{"z", "y", "x"})
	w.Equal(bodies("b", 2), []string{"z", "y"})
	w.Equal(bodies("b", -1), []string{})
	w.Equal(Must(s.Directory(ctx)), []storage.Listing{
		{Opening: storage.Opening{Room: Table("b")}, Occupied: true}, {Opening: storage.Opening{Room: Table("c")}, Occupied: true},
	})

	receiver, _ := w.Open(other, Table("b"))
	w.Equal(w.Due(s), []string{"c"})
	w.Equal(w.Due(other), []string{"b", "c"})
	letters, foreign := Must(s.Letters(ctx, Table("b"), 9)), Must(s.Letters(ctx, Table("c"), 9))
	last := deletion()
	last.Read = []int64{letters[2].ID, letters[0].ID, letters[0].ID, foreign[0].ID}
	w.OK(other.Save(ctx, receiver, 1, last))
	w.Equal(bodies("b", 9), []string{"y"})
	w.Equal(bodies("c", 9), []string{""})

	receiver, _ = w.Open(other, Table("b"))
	w.OK(other.Save(ctx, receiver, 1, &storage.Save{Read: []int64{letters[1].ID}}))
	w.Equal(w.Due(other), []string{"c"})
	w.OK(other.Save(ctx, receiver, 2, &storage.Save{Sent: []storage.Letter{to("b", "to itself")}}))
	w.Equal(Must(s.Letters(ctx, Table("b"), 9))[0].ID > letters[2].ID, true)
}
