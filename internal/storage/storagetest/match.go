package storagetest

import "github.com/tilewire/tilewire/internal/storage"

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
