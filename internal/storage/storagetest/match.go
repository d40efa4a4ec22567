package storagetest

import (
	"fmt"
	"time"

	"github.com/tilewire/tilewire/internal/storage"
)

type labels = map[string]string

// Wish is a player who wants any table, or else a new one for two that is named after the player.
func Wish(player string) storage.Match {
	return storage.Match{Player: player, New: Table(player + "'s"), Size: 2}
}

// Match returns the key of the room that a player is sent to.
func (w *World) Match(s storage.Store, m storage.Match) string {
	w.Helper()
	room, owner, err := s.Match(w.Context(), m)
	w.OK(err)
	w.Equal(Must(s.Find(w.Context(), room)), owner)
	return room.Key
}

func (w *World) publish(s storage.Store, entries ...storage.Entry) {
	w.Helper()
	for _, entry := range entries {
		w.Put(s, entry.Key, storage.NamedSave{Entry: &entry})
	}
}

func matchOrder(w *World) {
	s := w.Start("table")
	w.publish(s,
		storage.Entry{Key: "private", Players: 1, Size: 2},
		storage.Entry{Key: "locked", Public: true, Locked: true, Players: 1, Size: 2},
		storage.Entry{Key: "full", Public: true, Players: 2, Size: 2},
		storage.Entry{Key: "unlimited", Public: true, Players: 50},
		storage.Entry{Key: "roomy", Public: true, Players: 7, Size: 9},
		storage.Entry{Key: "older", Public: true, Players: 1, Size: 2},
		storage.Entry{Key: "newer", Public: true, Players: 3, Size: 4, Labels: labels{"mode": "duel"}},
	)
	var got []string
	for _, player := range []string{"a", "b", "c", "a", "d", "e", "f", "c"} {
		got = append(got, w.Match(s, Wish(player)))
	}
	w.Equal(got, []string{"older", "newer", "roomy", "older", "roomy", "unlimited", "unlimited", "roomy"})

	m := Wish("a")
	m.Avoid, m.Labels = []string{"older", "unlimited"}, labels{"mode": "duel"}
	w.Equal(w.Match(s, m), "a's")
	w.Equal(w.Match(s, m), "a's")
	w.Equal(Must(s.List(w.Context(), "table", m.Labels, 1)), []storage.Entry{{Key: "a's", Public: true, Labels: m.Labels, Size: 2}})
	w.Equal(w.Due(s), []string{"a's"})
}

func matchReservation(w *World) {
	s := w.Start("table")
	w.publish(s, storage.Entry{Key: "a", Public: true, Size: 1}, storage.Entry{Key: "spare", Public: true})
	w.Equal(w.Match(s, Wish("ada")), "a")
	w.Put(s, "a", storage.NamedSave{ClearSeats: true})
	w.Equal(w.Match(s, Wish("bo")), "spare")
	w.Put(s, "a", storage.NamedSave{Unseated: []string{"ada"}})
	w.Equal(w.Match(s, Wish("cy")), "a")
	w.Put(s, "a", storage.NamedSave{Seated: []string{"cy"}})
	w.Equal(w.Match(s, Wish("di")), "a")
	w.Pass(storage.ReservationPeriod + time.Second)
	w.Equal(w.Match(s, Wish("bo")), "a")

	w.Put(s, "a", *Deletion().Named)
	w.publish(s, storage.Entry{Key: "a", Public: true, Size: 1})
	w.Equal(w.Match(s, Wish("ed")), "a")
}

func matchWakes(w *World) {
	s, ctx := w.Start("table"), w.Context()
	w.Put(s, "asleep", storage.NamedSave{Entry: &storage.Entry{Public: true, Size: 1}, Parting: &storage.Parting{WakeIn: time.Hour}})
	w.publish(s, storage.Entry{Key: "awake", Public: true, Size: 1})
	w.OK(s.Drain(ctx, s.Node()))
	w.Equal(w.Match(s, Wish("ada")), "awake")
	_, _, err := s.Match(ctx, Wish("bo"))
	w.Is(err, storage.ErrNoNode)
	w.Is(ErrorOf(s.Find(ctx, Wish("bo").New)), storage.ErrNoRoom)

	heir := w.Start("table")
	room, owner, err := s.Match(ctx, Wish("cy"))
	w.OK(err)
	w.Equal([]any{room, owner.Node}, []any{Table("asleep"), heir.Node()})
}

func matchCrowd(w *World) { w.MatchCrowd([]storage.Store{w.Start("table"), w.Start("table")}, 30) }

// MatchCrowd matches players at once, a multiple of three, and checks that they fill tables for three.
func (w *World) MatchCrowd(nodes []storage.Store, players int) {
	w.Helper()
	rooms := make([]storage.RoomID, players)
	w.AtOnce(players, func(i int) (err error) {
		m := Wish(fmt.Sprint(i))
		m.Size = 3
		rooms[i], _, err = nodes[i%len(nodes)].Match(w.Context(), m)
		return err
	})
	sent := map[storage.RoomID]int{}
	for _, room := range rooms {
		sent[room]++
	}
	for _, count := range sent {
		w.Equal(count, 3)
	}
	w.Equal(len(Must(nodes[0].List(w.Context(), "table", nil, players))), players/3)
}

func listing(w *World) {
	s := w.Start("table", "lobby")
	z := storage.Entry{Key: "z", Public: true, Locked: true, Labels: labels{"mode": "duel", "map": ""}, Players: 2, Size: 2}
	y := storage.Entry{Key: "y", Public: true, Labels: labels{"mode": "duel"}}
	x := storage.Entry{Key: "x", Public: true, Players: 5}
	w.publish(s, z, y, x, storage.Entry{Key: "hidden", Public: true}, storage.Entry{Key: "hidden"}, z)
	w.Match(s, storage.Match{New: storage.RoomID{Name: "lobby", Key: "z"}})
	list := func(wanted labels, limit int) []storage.Entry {
		return Must(s.List(w.Context(), "table", wanted, limit))
	}
	w.Equal(list(nil, 9), []storage.Entry{z, y, x})
	w.Equal(list(nil, 2), []storage.Entry{y, x})
	w.Equal(list(nil, -1), []storage.Entry{})
	w.Equal(list(y.Labels, 2), []storage.Entry{z, y})
	w.Equal(list(labels{"map": ""}, 9), []storage.Entry{z})
	w.Equal(list(labels{"mode": "duel", "map": "duel"}, 9), []storage.Entry{})
}
