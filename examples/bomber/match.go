package main

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/tilewire/tilewire/rooms"
)

// skins are the names of the client's pictures.
var skins = []string{"Baradir", "Biarid", "Godard", "Jeniffer", "Kedan", "Nigob", "Raviel", "Ringo", "Solia", "Theodora", "Valpo"}

type object = map[string]any

// A match gathers players until one of them starts it.
type match struct {
	MapName   string
	Board     board
	Players   map[string]*player
	FreeSeats []int // each picks a spawn and a skin
	FirstSkin int

	Started, Decided bool
	Bombs            []cell
	Spoils           map[int]int // kinds, by id
}

type player struct {
	Seat, Power int
	Dead        bool
}

func matchType(boards map[string]board) rooms.Type[match] {
	return rooms.Type[match]{
		Name:  "match",
		Saves: rooms.NoSaves, // the client cannot be sent a whole board, so it could not go back to a checkpoint
		Grace: time.Second,   // only for a node that is slow to find the room: a client cannot come back
		Create: func(m *match, r *rooms.Room, options json.RawMessage) error {
			if json.Unmarshal(options, &m.MapName) != nil || boards[m.MapName].Seats == 0 {
				return errors.New("no such map")
			}
			m.Board = boards[m.MapName]
			m.Board.Tiles = slices.Clone(m.Board.Tiles)
			m.Players, m.Spoils = map[string]*player{}, map[int]int{}
			m.FreeSeats, m.FirstSkin = r.Rand().Perm(len(m.Board.Spawns)), r.Rand().IntN(len(skins))
			return nil
		},
		Join: (*match).join, Leave: (*match).leave,
		Events: rooms.Handlers{
			"enter pending game":     func(m *match, r *rooms.Room, _ *rooms.Player) { m.announce(r) },
			"start game":             (*match).start,
			"update player position": relay,
			"create bomb":            (*match).plant,
			"pick up spoil":          (*match).pickUp,
			"player died":            (*match).bury,
		},
		Messages: rooms.Handlers{
			"detonate": (*match).detonate,
			"win":      func(_ *match, r *rooms.Room, skin *string) { r.Emit("player win", skin) },
		},
	}
}

// join checks for space, since each map has its own number of seats.
func (m *match) join(_ *rooms.Room, p *rooms.Player, _ json.RawMessage) error {
	if m.full() {
		return rooms.ErrFull
	}
	m.Players[p.ID()], m.FreeSeats = &player{Seat: m.FreeSeats[0], Power: 1}, m.FreeSeats[1:]
	return nil
}

func (m *match) leave(r *rooms.Room, p *rooms.Player) {
	m.FreeSeats = append(m.FreeSeats, m.Players[p.ID()].Seat)
	delete(m.Players, p.ID())
	if m.announce(r); m.Started && !m.Decided {
		r.Emit("player disconnect", object{"player_id": p.ID()})
	}
}

func (m *match) full() bool { return len(m.Players) == m.Board.Seats }

// announce tells the players who wait, and the lobby, how the match stands.
func (m *match) announce(r *rooms.Room) {
	if m.Started {
		return
	}
	r.Emit("update game", object{"current_game": m.view(r)})
	if m.full() {
		r.Hide()
	} else {
		_ = r.Publish(nil) // only labels can be refused
	}
}

func (m *match) start(r *rooms.Room, _ *rooms.Player) {
	if !m.Started {
		m.Started = true
		r.Lock()
		r.Hide()
		r.Emit("launch game", m.view(r))
	}
}

func (m *match) view(r *rooms.Room) object {
	players := object{}
	for id, p := range m.Players {
		players[id] = object{"id": id, "skin": m.skin(p), "spawn": m.Board.Spawns[p.Seat]}
	}
	return object{"id": r.Key(), "name": nameOf(r.Key()), "map_name": m.MapName, "max_players": m.Board.Seats, "players": players}
}

func (m *match) skin(p *player) string { return skins[(m.FirstSkin+p.Seat)%len(skins)] }
