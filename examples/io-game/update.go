package main

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/tilewire/tilewire/rooms"
)

const leaders = 5

// An updater sends each player its own view. It encodes every ship and bullet
// once and splices the views from those pieces, in buffers that it keeps.
type updater struct {
	ships, bullets pieces
	ranking        []*ship
	board, event   []byte
}

// pieces are JSON objects with a place. Each ends with a comma.
type pieces struct {
	text []byte
	list []piece
}

type piece struct {
	at         vector
	start, end int
}

func (u *updater) send(a *arena, r *rooms.Room) {
	u.encode(a)
	for i, s := range a.Ships {
		me := u.ships.list[i]
		e := strconv.AppendInt(append(u.event[:0], `["update",{"t":`...), r.Now().UnixMilli(), 10)
		e = append(append(e, `,"me":`...), u.ships.text[me.start:me.end]...)
		e = u.ships.appendNear(append(e, `"others":`...), s.At, i)
		e = u.bullets.appendNear(append(e, `,"bullets":`...), s.At, -1)
		u.event = append(append(append(e, `,"leaderboard":`...), u.board...), "}]"...)
		r.To(r.Player(s.Pilot)).Volatile().EmitRaw(u.event)
	}
}

func (u *updater) encode(a *arena) {
	u.ships.reset()
	for _, s := range a.Ships {
		text := append(append(u.ships.text, `{"id":`...), s.ID...)
		text = appendNumber(appendNumber(text, `,"direction":`, s.Angle), `,"hp":`, float64(s.Health))
		u.ships.finish(text, s.At)
	}
	u.bullets.reset()
	for _, b := range a.Bullets {
		u.bullets.finish(strconv.AppendInt(append(u.bullets.text, `{"id":`...), int64(b.ID), 10), b.At)
	}

	u.ranking = append(u.ranking[:0], a.Ships...)
	slices.SortStableFunc(u.ranking, func(a, b *ship) int { return cmp.Compare(b.Score, a.Score) })
	u.board = append(u.board[:0], '[')
	for _, s := range u.ranking[:min(len(u.ranking), leaders)] {
		u.board = append(append(u.board, `{"username":`...), s.Name...)
		u.board = append(appendNumber(u.board, `,"score":`, math.Round(s.Score)), "},"...)
	}
	u.board = endList(u.board)
}

func (p *pieces) reset() { p.text, p.list = p.text[:0], p.list[:0] }

// finish takes p.text with an open object appended, and closes it with its place.
func (p *pieces) finish(text []byte, at vector) {
	text = append(appendNumber(appendNumber(text, `,"x":`, at.X), `,"y":`, at.Y), "},"...)
	p.text, p.list = text, append(p.list, piece{at, len(p.text), len(text)})
}

// appendNear appends a list of the pieces in sight of a place, but for one.
func (p *pieces) appendNear(dst []byte, place vector, except int) []byte {
	dst = append(dst, '[')
	for i, piece := range p.list {
		if i != except && piece.at.within(sightRange, place) {
			dst = append(dst, p.text[piece.start:piece.end]...)
		}
	}
	return endList(dst)
}

func appendNumber(dst []byte, key string, n float64) []byte {
	return strconv.AppendFloat(append(dst, key...), n, 'g', -1, 64)
}

func endList(list []byte) []byte {
	if last := len(list) - 1; list[last] == ',' {
		list = list[:last]
	}
	return append(list, ']')
}
