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

type point struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
}

type tile byte

const (
	wall tile = iota // also all that is off the map
	floor
	crate
)

type board struct {
	Width  int
	Tiles  []tile // row by row
	Spawns []point
	Seats  int
}

func (b board) tile(at cell) tile {
	if at.Col < 0 || at.Col >= b.Width || at.Row < 0 || at.Row >= len(b.Tiles)/b.Width {
		return wall
	}
	return b.Tiles[b.index(at)]
}

func (b board) index(at cell) int { return at.Row*b.Width + at.Col }

// loadBoards reads the client's Tiled maps, by name.
func loadBoards(client fs.FS) (map[string]board, error) {
	files, _ := fs.Glob(client, "maps/*.json") // the pattern is sound
	if len(files) == 0 {
		return nil, errors.New("there is no map in client/maps: give --game a checkout of DmytroVasin/bomber")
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
	b := board{Width: layer.Width, Tiles: make([]tile, len(layer.Data)), Seats: min(layer.Properties.MaxPlayers, len(layer.Properties.Spawns))}
	for i, id := range layer.Data {
		if id == layer.Properties.Balk {
			b.Tiles[i] = crate
		} else if id != layer.Properties.Wall {
			b.Tiles[i] = floor
		}
	}
	for _, at := range layer.Properties.Spawns {
		b.Spawns = append(b.Spawns, point{float64(at.Col * tiled.TileWidth), float64(at.Row * tiled.TileWidth)})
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
		for reach := 1; reach < power && b.tile(at) == floor; reach++ {
			flames = append(flames, flame{cell: at, Picture: ray.body})
			at = cell{at.Col + ray.step.Col, at.Row + ray.step.Row}
		}
		destroyed := b.tile(at) == crate
		if destroyed {
			b.Tiles[b.index(at)] = floor
		}
		flames = append(flames, flame{cell: at, Picture: ray.tip, Destroyed: destroyed})
	}
	return flames
}
