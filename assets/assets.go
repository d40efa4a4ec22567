// Package assets reads a game folder, with its Tiled maps and its resources.json,
// into what package world takes. docs/game-folder.md describes the folder.
package assets

import (
	"embed"
	"errors"
	"io/fs"

	"github.com/tilewire/tilewire/assets/internal/text"
	"github.com/tilewire/tilewire/assets/internal/tiled"
	"github.com/tilewire/tilewire/internal/builtin/content"
	"github.com/tilewire/tilewire/world"
)

// Collision says what is a wall. Names match in any letter case.
type Collision struct {
	Layer    string   // the layer or group whose content blocks, and is not drawn; "collision" if this and Layers are empty
	Property string   // the property that blocks unless it is false; "collides" and "collision" if empty
	Tiles    []uint32 // ids of tiles that block on any tile layer, as the map numbers them

	// Layers are more names like Layer. In a map with no layer of such a name, it is read as a list
	// with commas, in which * stands for any text. A layer that only * matches is still drawn.
	Layers []string
	// Shapes makes the shapes from Tiled's tile collision editor block, and rounds the ends of capsules.
	Shapes bool
}

// Game is what a game folder holds.
type Game struct {
	Maps      map[string]*world.Map // by name
	Resources world.Resources
	Images    map[string]string // each tileset image that exists, from its unescaped URL path to its path in the folder
	Warnings  []error           // what looks wrong but need not stop the game
}

// Load reads the maps under maps/ and the optional resources.json, and checks
// them against each other.
//
// The error joins every fault, each with its file, place and cause. The Game is
// never nil: beside an error it holds the maps that could be read whole, which are fit
// to be described but not played.
func Load(game fs.FS, c Collision) (*Game, error) {
	l := newLoader(game, c)
	var all []*mapFile
	for _, file := range l.findMaps() {
		m, err := l.readMap(file)
		if errors.Is(err, tiled.ErrNotMap) {
			continue
		}
		key := text.Fold(mapName(file))
		if first := l.maps[key]; first != nil {
			m.at.fault("%s has the same name, %q; rename one, or move it out of maps/", first.path, mapName(file))
		} else {
			l.maps[key] = m
		}
		all = append(all, m)
	}
	if len(all) == 0 {
		l.in("maps").fault("no map found; a game needs a .tmj, .json or .tmx file from Tiled in this folder")
	}

	l.checkWallSettings(l.in("maps"), all)
	l.readResources()
	maps := map[string]*world.Map{}
	for _, m := range all {
		if m.Map == nil {
			continue
		}
		l.checkObjects(m)
		if m.whole() != nil && l.maps[text.Fold(m.Name)] == m {
			maps[m.Name] = m.Map
		}
	}
	if len(l.faults) == 0 && len(l.spots) > 0 { // or else it would blame one part for another's fault
		l.checkStory(all)
	}
	return &Game{Maps: maps, Resources: l.resources, Images: l.images, Warnings: l.warnings}, errors.Join(l.faults...)
}

// LoadMap reads one map without its game, so references to other maps and to
// resources are neither checked nor resolved. It may be from another engine, so an
// object that does not fit its class gets only a warning. The tilesets and templates that
// it names must be in fsys. The map is returned beside an error if all of it could be read.
func LoadMap(fsys fs.FS, path string, c Collision) (m *world.Map, warnings []error, err error) {
	l := newLoader(fsys, c)
	l.alone = true
	file, err := l.readMap(path)
	if errors.Is(err, tiled.ErrNotMap) {
		file.at.fault("%w", err)
	}
	if file.Map != nil {
		l.maps[text.Fold(file.Name)] = file
		l.checkWallSettings(file.at, []*mapFile{file})
		l.checkObjects(file)
	}
	return file.whole(), l.warnings, errors.Join(l.faults...)
}

//go:embed demo
var demo embed.FS

// Demo returns the folder of the built-in demo game.
func Demo() fs.FS {
	folder, err := fs.Sub(demo, "demo")
	if err != nil {
		panic(err) // only for an invalid name
	}
	return folder
}

// loader holds what the files of one game share.
type loader struct {
	report
	folder
	collision wallRules
	alone     bool // a map is being read without its game

	maps       map[string]*mapFile // by folded name
	resources  world.Resources
	content    content.Game
	catalogs   map[string]*catalog // by kind; none where they cannot be known
	spots      map[string]place    // of the parts of content, by their descriptions
	currencies []string
	images     map[string]string
	pictured   map[string]bool      // the paths of the images that are listed, or were warned of
	tilesets   map[string]*tileset  // by path; nil after a fault
	templates  map[string]*template // likewise
	projects   map[string]*project  // by directory; nil if it is in none
	decoder    tiled.Decoder
}

func newLoader(fsys fs.FS, c Collision) *loader {
	return &loader{
		folder:    folder{fsys: fsys, listings: map[string]map[string]string{}},
		collision: newWallRules(c),
		report:    report{causes: map[string]*cause{}},
		projects:  map[string]*project{},
		maps:      map[string]*mapFile{},
		catalogs:  map[string]*catalog{},
		spots:     map[string]place{},
		images:    map[string]string{},
		pictured:  map[string]bool{},
		tilesets:  map[string]*tileset{},
		templates: map[string]*template{},
	}
}
