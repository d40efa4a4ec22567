package main

import (
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tilewire/tilewire/server"
)

const (
	fuse        = 2 * time.Second
	victoryWait = 3 * time.Second

	spoilKinds = 3
	powerSpoil = 1 // the client handles the other kinds
)

// skins are the names of the client's pictures.
var skins = []string{"Baradir", "Biarid", "Godard", "Jeniffer", "Kedan", "Nigob", "Raviel", "Ringo", "Solia", "Theodora", "Valpo"}

type object = map[string]any

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type player struct {
	ID    string `json:"id"`
	Skin  string `json:"skin"`
	Spawn point  `json:"spawn"`

	visitor *visitor
	seat    int
	power   int
	dead    bool
}

type spoil struct {
	cell
	ID   int `json:"id"`
	Kind int `json:"spoil_type"`
}

// A match belongs to the lobby's loop until launch, and then to its own.
type match struct {
	ID         string             `json:"id"`
	Name       string             `json:"name"`
	MapName    string             `json:"map_name"`
	MaxPlayers int                `json:"max_players"`
	Players    map[string]*player `json:"players"`

	creator   *visitor // until someone is seated
	room      server.Audience
	loop      *server.Loop
	board     board
	freeSeats []int // each picks a spawn and a skin
	firstSkin int
	bombs     map[cell]bool
	spoils    map[int]*spoil
	lastID    int
	decided   bool
}

func newMatch(io *server.Server, id, name, mapName string, b board) *match {
	b.tiles = maps.Clone(b.tiles)
	return &match{
		ID: id, Name: name, MapName: mapName, MaxPlayers: b.seats, Players: map[string]*player{},
		room: io.To(id), loop: io.NewLoop(), board: b,
		freeSeats: rand.Perm(len(b.spawns)), firstSkin: rand.N(len(skins)),
		bombs: map[cell]bool{}, spoils: map[int]*spoil{},
	}
}

func (m *match) full() bool { return len(m.Players) == m.MaxPlayers }

func (m *match) seat(v *visitor) {
	seat := m.freeSeats[0]
	m.freeSeats, m.creator = m.freeSeats[1:], nil
	skin := skins[(m.firstSkin+seat)%len(skins)]
	m.Players[v.ID()] = &player{ID: v.ID(), Skin: skin, Spawn: m.board.spawns[seat], visitor: v, seat: seat, power: 1}
	v.Join(m.ID)
	m.room.Emit("update game", object{"current_game": m})
}

func (m *match) unseat(v *visitor) {
	m.freeSeats = append(m.freeSeats, m.Players[v.ID()].seat)
	delete(m.Players, v.ID())
	v.Leave(m.ID)
	m.room.Emit("update game", object{"current_game": m})
}

// launch moves the players to the match's loop. Back takes one who leaves.
func (m *match) launch(back func(*visitor)) {
	m.room.Emit("launch game", m)
	for _, p := range slices.Collect(maps.Values(m.Players)) {
		v := p.visitor
		v.handOver(m.loop, map[string]any{
			"update player position": func(at point) {
				v.To(m.ID).Emit("move player", object{"player_id": p.ID, "x": at.X, "y": at.Y})
			},
			"create bomb": func(at cell) { m.plant(p, at) },
			"pick up spoil": func(which struct {
				ID int `json:"spoil_id"`
			}) {
				m.pickUp(p, which.ID)
			},
			"player died": func(at cell) { m.bury(p, at) },
			"leave game": func() {
				p.dead = true
				v.Leave(m.ID)
				back(v)
			},
		}, func() {
			p.dead = true
			m.room.Emit("player disconnect", object{"player_id": p.ID})
		})
	}
}

func (m *match) plant(p *player, at cell) {
	if p.dead || m.bombs[at] || m.board.tiles[at] != floor {
		return
	}
	m.bombs[at] = true
	m.lastID++
	id, power := m.lastID, p.power
	m.room.Emit("show bomb", object{"bomb_id": id, "col": at.Col, "row": at.Row})
	m.loop.After(fuse, func() {
		delete(m.bombs, at)
		flames := m.board.blast(at, power)
		for i, f := range flames {
			if f.Destroyed && rand.N(2) == 0 {
				m.lastID++
				flames[i].Spoil = &spoil{f.cell, m.lastID, rand.N(spoilKinds)}
				m.spoils[m.lastID] = flames[i].Spoil
			}
		}
		m.room.Emit("detonate bomb", object{"bomb_id": id, "blastedCells": flames})
	})
}

func (m *match) pickUp(p *player, id int) {
	s := m.spoils[id]
	if s == nil {
		return
	}
	delete(m.spoils, id)
	if s.Kind == powerSpoil {
		p.power++
	}
	m.room.Emit("spoil was picked", object{"player_id": p.ID, "spoil_id": id, "spoil_type": s.Kind})
}

func (m *match) bury(p *player, at cell) {
	if p.dead {
		return
	}
	p.dead = true
	m.room.Emit("show bones", object{"player_id": p.ID, "col": at.Col, "row": at.Row})
	var winner any // null if nobody is left
	alive := 0
	for _, other := range m.Players {
		if !other.dead {
			winner, alive = other.Skin, alive+1
		}
	}
	if alive < 2 && !m.decided {
		m.decided = true
		m.loop.After(victoryWait, func() { m.room.Emit("player win", winner) })
	}
}
