package main

import (
	"slices"
	"time"

	"github.com/tilewire/tilewire/rooms"
)

const (
	fuse        = 2 * time.Second
	victoryWait = 3 * time.Second

	spoilKinds = 3
	powerSpoil = 1 // the client handles the other kinds
)

// A spoil, like a bomb, has the index of its cell as its id.
type spoil struct {
	cell
	ID   int `json:"id"`
	Kind int `json:"spoil_type"`
}

func (m *match) isPlaying(p *rooms.Player) bool { return m.Started && !m.Players[p.ID()].Dead }

// relay passes on a position, which is most of what is sent. A struct is quicker to encode than a map.
func relay(_ *match, r *rooms.Room, p *rooms.Player, to point) {
	r.Except(p).Emit("move player", struct {
		ID string `json:"player_id"`
		point
	}{p.ID(), to})
}

func (m *match) plant(r *rooms.Room, p *rooms.Player, at cell) {
	if !m.isPlaying(p) || m.Board.tile(at) != floor || slices.Contains(m.Bombs, at) {
		return
	}
	m.Bombs = append(m.Bombs, at)
	r.Emit("show bomb", object{"bomb_id": m.Board.index(at), "col": at.Col, "row": at.Row})
	r.After(fuse, "detonate", at, m.Players[p.ID()].Power)
}

func (m *match) detonate(r *rooms.Room, at cell, power int) {
	m.Bombs = slices.DeleteFunc(m.Bombs, func(bomb cell) bool { return bomb == at })
	flames := m.Board.blast(at, power)
	for i, f := range flames {
		if f.Destroyed && r.Rand().IntN(2) == 0 {
			s := &spoil{f.cell, m.Board.index(f.cell), r.Rand().IntN(spoilKinds)}
			flames[i].Spoil, m.Spoils[s.ID] = s, s.Kind
		}
	}
	r.Emit("detonate bomb", object{"bomb_id": m.Board.index(at), "blastedCells": flames})
}

func (m *match) pickUp(r *rooms.Room, p *rooms.Player, which struct {
	ID int `json:"spoil_id"`
}) {
	kind, there := m.Spoils[which.ID]
	if !there || !m.isPlaying(p) {
		return
	}
	delete(m.Spoils, which.ID)
	if kind == powerSpoil {
		m.Players[p.ID()].Power++
	}
	r.Emit("spoil was picked", object{"player_id": p.ID(), "spoil_id": which.ID, "spoil_type": kind})
}

func (m *match) bury(r *rooms.Room, p *rooms.Player, at cell) {
	if !m.isPlaying(p) {
		return
	}
	m.Players[p.ID()].Dead = true
	r.Emit("show bones", object{"player_id": p.ID(), "col": at.Col, "row": at.Row})
	var winner any // null if nobody is left
	alive := 0
	for _, other := range m.Players {
		if !other.Dead {
			winner, alive = m.skin(other), alive+1
		}
	}
	if alive < 2 && !m.Decided {
		m.Decided = true
		r.After(victoryWait, "win", winner)
	}
}
