package main

import (
	"encoding/json"
	"fmt"
	"image"
	"math/rand/v2"
	"os"
	"path/filepath"
)

type object = map[string]any

const tileSize = 16

// ground is a square map.
type ground struct {
	side    int
	walls   []int
	objects []object
}

// pillars stand on half of the tiles whose row and column are odd, so they close no way.
func pillars(side int) *ground {
	g, random := &ground{side: side, walls: make([]int, side*side)}, rand.New(rand.NewPCG(1, 1))
	for i := range g.walls {
		g.walls[i] = (i % side) & (i / side) & random.IntN(2)
	}
	return g
}

func (g *ground) bounds() image.Rectangle { return image.Rect(0, 0, g.side, g.side) }

func (g *ground) place(class string, area image.Rectangle, properties object) {
	list := []object{}
	for name, value := range properties {
		list = append(list, object{"name": name, "value": value})
	}
	g.objects = append(g.objects, object{
		"id": len(g.objects) + 1, "type": class, "properties": list,
		"x": area.Min.X * tileSize, "y": area.Min.Y * tileSize, "width": area.Dx() * tileSize, "height": area.Dy() * tileSize,
	})
}

// game writes a folder with copies of the map, and returns it and their names.
func (g *ground) game(copies int, resources object) (folder string, maps []string) {
	folder = must(os.MkdirTemp(scratch, "game"))
	check(os.Mkdir(filepath.Join(folder, "maps"), 0o755))
	write := func(name string, content object) {
		check(os.WriteFile(filepath.Join(folder, name), must(json.Marshal(content)), 0o644))
	}
	for i := range copies {
		maps = append(maps, fmt.Sprint("map", i))
		write("maps/"+maps[i]+".tmj", object{
			"orientation": "orthogonal", "width": g.side, "height": g.side, "tilewidth": tileSize, "tileheight": tileSize,
			"tilesets": []object{{"firstgid": 1, "name": "wall", "tilecount": 1, "columns": 1, "tilewidth": tileSize, "tileheight": tileSize}},
			"layers": []object{
				{"type": "tilelayer", "name": "collision", "width": g.side, "height": g.side, "data": g.walls},
				{"type": "objectgroup", "name": "objects", "objects": g.objects},
			},
		})
	}
	if resources != nil {
		write("resources.json", resources)
	}
	return folder, maps
}

// walkingGame has maps on which players start anywhere.
func walkingGame(side, copies int) (folder string, maps []string) {
	g := pillars(side)
	g.place("spawn", g.bounds(), nil)
	return g.game(copies, nil)
}
