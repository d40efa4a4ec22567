package world

import (
	"encoding/json"
	"hash/fnv"
	"image"
	"slices"
)

// survey is what is worked out once about a map, for all its instances.
type survey struct {
	regions []int32 // tiles with the same number are joined by open ground; 0 is a wall
	byID    map[int]*Object
	byClass map[string][]*Object
	prints  map[int]uint32 // a hash of each object, by id
}

func (m *Map) surveyed() *survey {
	m.once.Do(func() {
		s := &m.survey
		*s = survey{regions: m.findRegions(), byID: map[int]*Object{}, byClass: map[string][]*Object{}, prints: map[int]uint32{}}
		for i := range m.Objects {
			o := &m.Objects[i]
			s.byID[o.ID], s.byClass[o.Class] = o, append(s.byClass[o.Class], o)
			hash, asInTiled := fnv.New32a(), *o
			asInTiled.Area = o.Area.Add(m.Origin)
			_ = json.NewEncoder(hash).Encode(asInTiled) // neither encoding an object nor hashing can fail
			s.prints[o.ID] = hash.Sum32()
		}
	})
	return &m.survey
}

func (m *Map) findRegions() []int32 {
	regions := make([]int32, len(m.Blocked))
	var edge, next []image.Point
	for first, blocked := range m.Blocked {
		if blocked || regions[first] != 0 {
			continue
		}
		region := int32(first + 1)
		regions[first] = region
		for edge = append(edge, image.Pt(first%m.Width, first/m.Width)); len(edge) > 0; edge, next = next, edge[:0] {
			for _, tile := range edge {
				for _, step := range steps {
					if beside := tile.Add(step); m.Open(beside) && regions[m.index(beside)] == 0 {
						regions[m.index(beside)] = region
						next = append(next, beside)
					}
				}
			}
		}
	}
	return regions
}

// connected is false if walls part two tiles, so that no search is spent on them.
func (m *Map) connected(from, to image.Point) bool {
	regions := m.surveyed().regions
	return regions[m.index(from)] == regions[m.index(to)]
}

// nearestOpen keeps walkers and stored items out of walls, whatever a rule or an edit of the map does.
func (m *Map) nearestOpen(tile image.Point) image.Point {
	tile = clamp(tile, m.Bounds())
	for away := range m.Width + m.Height {
		for dx := -away; dx <= away; dx++ {
			dy := away - max(dx, -dx)
			for _, offset := range [...]image.Point{{dx, -dy}, {dx, dy}} {
				if m.Open(tile.Add(offset)) {
					return tile.Add(offset)
				}
			}
		}
	}
	return tile
}

func clamp(tile image.Point, area image.Rectangle) image.Point {
	return image.Pt(max(area.Min.X, min(tile.X, area.Max.X-1)), max(area.Min.Y, min(tile.Y, area.Max.Y-1)))
}

// OfClass lists the objects of one class. The caller must not change the list.
func (m *Map) OfClass(class string) []*Object { return m.surveyed().byClass[class] }

// RandomTile picks an open tile in an area. It reports false if there is none.
func (w *World) RandomTile(area image.Rectangle) (image.Point, bool) {
	const guesses = 16
	area = area.Intersect(w.config.Map.Bounds())
	size := area.Dx() * area.Dy()
	for try, n := 0, 0; size > 0 && try < guesses+size; try++ {
		if n++; try < guesses {
			n = w.Random(size)
		}
		if tile := area.Min.Add(image.Pt(n%area.Dx(), n%size/area.Dx())); w.Open(tile) {
			return tile, true
		}
	}
	return area.Min, false
}

// SpawnTile picks a tile for a player to start on: in the object of a name, if
// one is given; else in a spawn, and one without a name first, since the named
// ones are mostly where portals lead; else anywhere.
func (w *World) SpawnTile(name string) image.Point {
	m := w.config.Map
	var named, plain []*Object
	for i := range m.Objects {
		if o := &m.Objects[i]; name != "" && o.Name == name {
			named = append(named, o)
		} else if o.Name == "" && o.Class == "spawn" {
			plain = append(plain, o)
		}
	}
	for _, objects := range [][]*Object{named, plain, slices.Clone(m.OfClass("spawn"))} {
		for len(objects) > 0 {
			i := w.Random(len(objects))
			if tile, ok := w.RandomTile(objects[i].Area); ok {
				return tile
			}
			objects = slices.Delete(objects, i, i+1)
		}
	}
	tile, _ := w.RandomTile(m.Bounds())
	return m.nearestOpen(tile) // shut doors may cover all that is open
}
