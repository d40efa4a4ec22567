package main

import (
	"crypto/rand"
	"slices"
	"strconv"

	"github.com/tilewire/tilewire/server"
)

const lobbyRoom = "lobby"

// A lobby holds the matches that have not started.
type lobby struct {
	io      *server.Server
	boards  map[string]board
	pending []*match
	created int
}

type matchID struct {
	ID string `json:"game_id"`
}

// welcome touches none of the lobby's state, so any loop may call it.
func (l *lobby) welcome(v *visitor) {
	leave := func() { l.leave(v) }
	v.handOver(l.io.Loop, map[string]any{
		"enter lobby": func(ack server.Ack) {
			v.Join(lobbyRoom)
			ack(l.open())
		},
		"leave lobby":        func() { v.Leave(lobbyRoom) },
		"create game":        func(mapName string, ack server.Ack) { l.create(v, mapName, ack) },
		"enter pending game": func(which matchID) { l.enter(v, which.ID) },
		"leave pending game": leave,
		"start game":         func() { l.start(v) },
	}, leave)
}

func (l *lobby) open() []*match { return slices.DeleteFunc(slices.Clone(l.pending), (*match).full) }

func (l *lobby) announce() { l.io.To(lobbyRoom).Emit("display pending games", l.open()) }

func (l *lobby) create(v *visitor, mapName string, ack server.Ack) {
	b, ok := l.boards[mapName]
	if !ok {
		return
	}
	l.leave(v) // so that nobody holds more than one match
	l.created++
	m := newMatch(l.io, rand.Text(), "Match "+strconv.Itoa(l.created), mapName, b)
	m.creator = v
	l.pending = append(l.pending, m)
	l.announce()
	ack(matchID{m.ID})
}

func (l *lobby) enter(v *visitor, id string) {
	i := slices.IndexFunc(l.pending, func(m *match) bool { return m.ID == id && !m.full() })
	if i < 0 || l.seatOf(v) >= 0 {
		return
	}
	l.pending[i].seat(v)
	l.announce()
}

func (l *lobby) leave(v *visitor) {
	before, i := len(l.pending), l.seatOf(v)
	if i >= 0 {
		l.pending[i].unseat(v)
	}
	l.pending = slices.DeleteFunc(l.pending, func(m *match) bool {
		return len(m.Players) == 0 && (m.creator == v || m.creator == nil)
	})
	if i >= 0 || len(l.pending) < before {
		l.announce()
	}
}

func (l *lobby) start(v *visitor) {
	if i := l.seatOf(v); i >= 0 {
		m := l.pending[i]
		l.pending = slices.Delete(l.pending, i, i+1)
		l.announce()
		m.launch(l.welcome)
	}
}

// seatOf returns the index of the pending match that v is in, or -1.
func (l *lobby) seatOf(v *visitor) int {
	return slices.IndexFunc(l.pending, func(m *match) bool { return m.Players[v.ID()] != nil })
}
