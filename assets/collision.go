package assets

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/text"
	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// wallRules apply a Collision, and note which of its parts the maps have met.
type wallRules struct {
	Collision
	layers     []string // folded, as they were given; none for the default
	properties []string // folded
	tiles      idSet

	metLayers   map[string]bool // folded names and patterns
	metProperty bool
	metTile     bool
	advised     bool // a warning has said how to get walls
}

func newWallRules(c Collision) wallRules {
	r := wallRules{Collision: c, properties: []string{"collides", "collision"}, metLayers: map[string]bool{}}
	if c.Property != "" {
		r.properties = []string{text.Fold(c.Property)}
	}
	for _, name := range append([]string{c.Layer}, c.Layers...) {
		if name != "" {
			r.layers = append(r.layers, text.Fold(name))
		}
	}
	for _, id := range c.Tiles {
		r.tiles.add(id & tiled.IDMask)
	}
	return r
}

// meetTiles is shown each tile layer.
func (r *wallRules) meetTiles(ids []uint32) {
	if r.tiles != nil && !r.metTile {
		r.metTile = slices.ContainsFunc(ids, func(id uint32) bool { return r.tiles.has(id & tiled.IDMask) })
	}
}

// verdict is what has been said about whether something blocks.
type verdict int8

const (
	unsaid verdict = iota
	passable
	solid
)

// judge returns what properties say.
func (r *wallRules) judge(properties tiled.Properties) (v verdict) {
	for _, name := range r.properties {
		if value, ok := properties[name]; ok {
			r.metProperty = true
			if text.Fold(value) != "false" {
				return solid
			}
			v = passable
		}
	}
	return v
}

// others returns the names of the properties that are not about collision.
func (r *wallRules) others(properties tiled.Properties) (names []string) {
	for name := range properties {
		if !slices.Contains(r.properties, name) {
			names = append(names, name)
		}
	}
	return names
}

// layerRule says how a layer's name makes it block.
type layerRule int8

const (
	byPattern layerRule = iota + 1
	byName
)

// pickLayers returns the rule for each of a map's layers and groups that blocks, by folded name.
func (r *wallRules) pickLayers(layers []tiled.Layer) map[string]layerRule {
	rules := map[string]layerRule{}
	addNames(rules, layers)
	pick := func(name string) (found bool) {
		if _, found = rules[name]; found {
			rules[name], r.metLayers[name] = byName, true
		}
		return found
	}
	if r.layers == nil {
		pick("collision")
	}
	for _, given := range r.layers {
		if pick(given) || given == text.Fold(r.Layer) {
			continue
		}
		for _, part := range commaParts(given) {
			if pick(part) {
				continue
			}
			for name := range rules {
				if matches(part, name) {
					rules[name], r.metLayers[part] = max(rules[name], byPattern), true
				}
			}
		}
	}
	return rules
}

func addNames(names map[string]layerRule, layers []tiled.Layer) {
	for i := range layers {
		names[text.Fold(layers[i].Name)] = 0
		addNames(names, layers[i].Layers)
	}
}

func commaParts(list string) (parts []string) {
	for part := range strings.SplitSeq(list, ",") {
		if part = strings.TrimSpace(part); part != "" {
			parts = append(parts, part)
		}
	}
	return parts
}

// matches takes * for any text. Unlike path.Match, it leaves the brackets and slashes of real names alone.
func matches(pattern, name string) bool {
	found, _ := regexp.MatchString(`(?s)^`+strings.ReplaceAll(regexp.QuoteMeta(pattern), `\*`, `.*`)+`$`, name) // it fails only for what is not UTF-8
	return found
}

// checkWallSettings warns of those that have met nothing in any of the maps.
func (l *loader) checkWallSettings(at place, all []*mapFile) {
	if len(all) == 0 || slices.ContainsFunc(all, func(m *mapFile) bool { return m.whole() == nil }) {
		return // what could not be read may have met them
	}
	r := &l.collision
	var unmet []string
	for _, given := range r.layers {
		if !r.metLayers[given] {
			unmet = append(unmet, slices.DeleteFunc(commaParts(given), func(part string) bool { return r.metLayers[part] })...)
		}
	}
	if len(unmet) > 0 && (!l.alone || len(r.metLayers) == 0) { // a lone map need not have all the layers of its game
		l.advise(at, "--collision-layer: no layer has the %s", listed("name", "names", unmet))
	}
	if r.Property != "" && !r.metProperty {
		l.advise(at, "--collision-property: nothing has the property %.80q", r.Property)
	}
	if len(r.Tiles) > 0 && !r.metTile {
		l.advise(at, "--collision-tiles: no tile layer has any of these tiles; a tile's id there is its id in the tileset plus the tileset's firstgid")
	}
	isBare := !slices.ContainsFunc(all, (*mapFile).hasWalls) && slices.ContainsFunc(all, func(m *mapFile) bool { return len(m.Layers) > 0 })
	if isBare && !r.advised && !r.metProperty && len(r.metLayers) == 0 {
		at.warn("nothing blocks; say what does with --collision-layer, --collision-property or --collision-tiles, or add a layer named collision, which may be empty")
	}
}

// advise gives a warning that says how to get walls.
func (l *loader) advise(at place, format string, args ...any) {
	l.collision.advised = true
	at.warnOnce(format, args...)
}
