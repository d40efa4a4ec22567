package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

type cell struct {
	Col int `json:"col"`
	Row int `json:"row"`
}

type tile int

const (
	wall tile = iota // also all that is off the map
	floor
	crate
)

type board struct {
	tiles  map[cell]tile
	spawns []point
	seats  int
}

// loadBoards reads the client's Tiled maps, by name.
func loadBoards(client fs.FS) (map[string]board, error) {
	files, _ := fs.Glob(client, "maps/*.json") // the pattern is sound
	if len(files) == 0 {
		return nil, errors.New("no map in client/maps")
	}
	boards := map[string]board{}
	for _, file := range files {
		b, err := loadBoard(client, file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		boards[strings.TrimSuffix(path.Base(file), ".json")] = b
	}
	return boards, nil
}

func loadBoard(client fs.FS, file string) (board, error) {
	var tiled struct {
		TileWidth int
		Layers    []struct {
			Width      int
			Data       []int
			Properties struct {
				Wall, Balk int
				Spawns     []cell
				MaxPlayers int `json:"max_players"`
			}
		}
	}
	text, err := fs.ReadFile(client, file)
	if err != nil {
		return board{}, err
	}
	if err := json.Unmarshal(text, &tiled); err != nil {
		return board{}, err
	}
	if len(tiled.Layers) == 0 || tiled.Layers[0].Width <= 0 {
		return board{}, errors.New("no tile layer")
	}
	layer := tiled.Layers[0]
	b := board{tiles: map[cell]tile{}, seats: min(layer.Properties.MaxPlayers, len(layer.Properties.Spawns))}
	for i, id := range layer.Data {
		if at := (cell{i % layer.Width, i / layer.Width}); id == layer.Properties.Balk {
			b.tiles[at] = crate
		} else if id != layer.Properties.Wall {
			b.tiles[at] = floor
		}
	}
	for _, at := range layer.Properties.Spawns {
		b.spawns = append(b.spawns, point{float64(at.Col * tiled.TileWidth), float64(at.Row * tiled.TileWidth)})
	}
	return b, nil
}

// A flame is one cell of an explosion.
type flame struct {
	cell
	Picture   string `json:"type"`
	Destroyed bool   `json:"destroyed"`
	Spoil     *spoil `json:"spoil"`
}

var rays = []struct {
	step      cell
	body, tip string
}{
	{cell{0, -1}, "explosion_vertical", "explosion_up"},
	{cell{1, 0}, "explosion_horizontal", "explosion_right"},
	{cell{0, 1}, "explosion_vertical", "explosion_down"},
	{cell{-1, 0}, "explosion_horizontal", "explosion_left"},
}

// blast burns outward from a cell. A ray ends on the first wall or crate, and destroys a crate.
func (b board) blast(center cell, power int) []flame {
	flames := []flame{{cell: center, Picture: "explosion_center"}}
	for _, ray := range rays {
		at := cell{center.Col + ray.step.Col, center.Row + ray.step.Row}
		for reach := 1; reach < power && b.tiles[at] == floor; reach++ {
			flames = append(flames, flame{cell: at, Picture: ray.body})
			at = cell{at.Col + ray.step.Col, at.Row + ray.step.Row}
		}
		destroyed := b.tiles[at] == crate
		if destroyed {
			b.tiles[at] = floor
		}
		flames = append(flames, flame{cell: at, Picture: ray.tip, Destroyed: destroyed})
	}
	return flames
}
