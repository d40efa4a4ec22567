package main

import (
	"encoding/json"
	"image"
	"io"

	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/world"
)

// request is a turn, on a new map if it has one.
type request struct {
	Map   *world.Map
	Walls []bool
	Turn  world.Turn
}

// row has the fields of an entity that a prediction reads, under their names in the dictionary.
type row struct {
	ID          int     `json:"id"`
	X           int     `json:"x"`
	Y           int     `json:"y"`
	Direction   int     `json:"direction"`
	Destination []int   `json:"destination"`
	Speed       float64 `json:"speed"`
	SolidSize   []int   `json:"solidSize"`
}

func lockstep(from io.Reader, to io.Writer) (err error) {
	rules := builtin.Rules(nil, builtin.Edition)
	addObstacles(rules)
	var w *world.World
	for decoder := json.NewDecoder(from); decoder.More(); {
		var r request
		if err := decoder.Decode(&r); err != nil {
			return err
		}
		if r.Map != nil {
			r.Map.Blocked = r.Walls
			if w, err = world.New(world.Config{Map: r.Map, Rules: rules}, world.State{}); err != nil {
				return err
			}
		}
		w.Step(r.Turn)
		changes, rows := w.TakeChanges(), []row{}
		for _, e := range changes.Entities {
			rows = append(rows, rowOf(e))
		}
		if err := json.NewEncoder(to).Encode(map[string]any{"rows": rows, "refused": changes.Refused, "self": w.Player(1).ID()}); err != nil {
			return err
		}
	}
	return nil
}

func rowOf(e *world.Entity) row {
	pair := func(p image.Point) []int { return []int{p.X, p.Y} }
	r := row{ID: e.ID(), X: e.Tile().X, Y: e.Tile().Y, Direction: e.Direction(), Speed: e.Pace()}
	if tile, walking := e.Destination(); walking {
		r.Destination = pair(tile)
	}
	if e.Solid() {
		r.SolidSize = pair(e.Object().Area.Size())
	}
	return r
}
