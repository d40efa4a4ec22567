// Four-in-a-row is a game of turns that never loses a move.
//
//	go run ./examples/four-in-a-row serve
//
// A client's auth is {player: "a secret of its own"}. It emits "join" with a table's code
// and "drop" with a column, and each is answered with {moves: [columns so far]} or {error}.
package main

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/rooms"
)

const (
	columns, rows = 7, 6
	month         = 30 * 24 * time.Hour
)

//go:embed public
var files embed.FS

func main() { tilewire.Main(tilewire.Game{Files: files, Rooms: setUp}) }

func setUp(g *rooms.Game) error {
	rooms.Define(g, rooms.Type[table]{
		Name: "table", OnDemand: true, Saves: rooms.EveryChange, Grace: month, Expiry: month,
		Join: (*table).sit, Resume: (*table).show,
		Events: rooms.Handlers{"join": (*table).look, "drop": (*table).drop},
	})
	g.Identify(identify)
	g.On("join", func(c *rooms.Client, code string) error { return c.Join("table", code, nil) })
	return nil
}

// identify hashes the secret, since a player's id is stored, and shown to operators.
func identify(_ context.Context, c *rooms.Client) (string, error) {
	var auth struct{ Player string }
	if json.Unmarshal(c.Auth(), &auth) != nil || auth.Player == "" {
		return "", errors.New("auth must be {player: a secret of your own}")
	}
	return fmt.Sprintf("%.16x", sha256.Sum256([]byte(auth.Player))), nil
}

type table struct {
	Players []string // the first moves first; each keeps its side even while it is at another table
	Moves   []int
	Won     bool // by the last move
}

type object = map[string]any

func (t *table) sit(r *rooms.Room, p *rooms.Player, _ json.RawMessage) error {
	if !slices.Contains(t.Players, p.ID()) {
		if len(t.Players) == 2 {
			return rooms.ErrFull
		}
		t.Players = append(t.Players, p.ID())
	}
	t.show(r, p)
	return nil
}

func (t *table) show(r *rooms.Room, p *rooms.Player) {
	p.Emit("table", object{"code": r.Key(), "side": slices.Index(t.Players, p.ID()), "moves": t.Moves, "won": t.Won})
}

func (t *table) look(_ *rooms.Room, _ *rooms.Player, ack rooms.Ack) { ack(object{"moves": t.Moves}) }

// drop takes a pointer, so that a missing column is not column 0.
func (t *table) drop(r *rooms.Room, p *rooms.Player, column *int, ack rooms.Ack) error {
	switch {
	case t.Won || len(t.Moves) == columns*rows:
		return errors.New("the game is over")
	case slices.Index(t.Players, p.ID()) != len(t.Moves)%2:
		return errors.New("it is not your turn")
	case column == nil || *column < 0 || *column >= columns:
		return errors.New("a column is a number from 0 to 6")
	case len(t.board()[*column]) == rows:
		return errors.New("that column is full")
	}
	t.Moves = append(t.Moves, *column)
	t.Won = t.board().topHasFour(*column)
	t.look(r, p, ack)
	for _, other := range r.Players() {
		t.show(r, other)
	}
	return nil
}

// A board has the sides of each column's discs, from the bottom up.
type board [columns][]int

func (t *table) board() (b board) {
	for turn, column := range t.Moves {
		b[column] = append(b[column], turn%2)
	}
	return b
}

// topHasFour reports whether the top disc of a column is one of four in a row.
func (b board) topHasFour(column int) bool {
	row := len(b[column]) - 1
	run := func(dx, dy int) (length int) {
		for x, y := column+dx, row+dy; x >= 0 && x < columns && y >= 0 && y < len(b[x]) && b[x][y] == b[column][row]; x, y = x+dx, y+dy {
			length++
		}
		return length
	}
	return slices.ContainsFunc([][2]int{{1, 0}, {0, 1}, {1, 1}, {1, -1}}, func(d [2]int) bool {
		return run(d[0], d[1])+run(-d[0], -d[1]) >= 3
	})
}
