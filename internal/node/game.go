package node

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/server"
	"github.com/tilewire/tilewire/world"
)

// Program is what a binary brings, as opposed to its settings. tilewire.Game describes the fields.
type Program struct {
	Dictionary []byte // the default network.json

	Files    fs.FS
	Rules    func(*world.Rules)
	Accounts func(ctx context.Context, token string) (string, error)
	Events   func(*server.Server)
	Handler  http.Handler
}

// AllRules returns the built-in rules with the program's changes.
func (p Program) AllRules() *world.Rules {
	rules := builtin.Rules()
	if p.Rules != nil {
		p.Rules(rules)
	}
	return rules
}

// Game is a game folder, read and checked.
type Game struct {
	*assets.Game
	Files      fs.FS
	Rules      *world.Rules
	Dictionary *packets.Dictionary
}

// LoadGame reads a game. The error joins every fault, and the Game beside it holds what could be read.
func LoadGame(p Program, folder settings.Folder) (*Game, error) {
	g := &Game{Game: new(assets.Game), Files: cmp.Or(p.Files, assets.Demo()), Rules: p.AllRules()}
	if folder.Game != "" {
		if _, err := os.ReadDir(folder.Game); err != nil {
			return g, fmt.Errorf("the game folder: %w", err)
		}
		g.Files = os.DirFS(folder.Game)
	}
	var faults [3]error
	g.Game, faults[0] = assets.Load(g.Files, assets.Collision{Layer: folder.CollisionLayer, Property: folder.CollisionProperty, Tiles: folder.CollisionTiles})
	g.Dictionary, faults[1] = g.loadDictionary(p.Dictionary, folder)
	for _, id := range slices.Sorted(maps.Keys(g.Resources.Monsters)) {
		if name := g.Resources.Monsters[id].Fields.Behaviour; g.Rules.Behaviours[name] == nil {
			faults[2] = errors.Join(faults[2], fmt.Errorf("resources.json: monster %d: the rules have no behaviour %q", id, name))
		}
	}
	return g, errors.Join(faults[:]...)
}

func (g *Game) loadDictionary(defaults []byte, folder settings.Folder) (*packets.Dictionary, error) {
	const inFolder = "network.json"
	name := cmp.Or(folder.Network, filepath.Join(folder.Game, inFolder))
	var file []byte
	var err error
	if folder.Network != "" {
		file, err = os.ReadFile(folder.Network)
	} else if file, err = fs.ReadFile(g.Files, inFolder); errors.Is(err, fs.ErrNotExist) {
		file, err = nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the dictionary: %w", err)
	}
	return ParseDictionary(name, defaults, file, g.Rules)
}

// ParseDictionary completes a dictionary for some rules, and puts the file's name before each fault.
func ParseDictionary(name string, defaults, file []byte, rules *world.Rules) (*packets.Dictionary, error) {
	own := packets.Additions{Inputs: slices.Collect(maps.Keys(rules.Inputs)), EventKinds: rules.EventKinds, Exports: rules.Exports}
	d, err := packets.ParseDictionary(defaults, file, own)
	faults := []error{err}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		faults = slices.Clone(joined.Unwrap())
	}
	for i, fault := range faults {
		if fault != nil {
			faults[i] = fmt.Errorf("%s: %w", name, fault)
		}
	}
	return d, errors.Join(faults...)
}

func (g *Game) startMap(chosen string) (string, error) {
	names := slices.Sorted(maps.Keys(g.Maps))
	if chosen != "" && g.Maps[chosen] == nil {
		return "", fmt.Errorf("--start-map: there is no map %q among %q", chosen, names)
	}
	return cmp.Or(chosen, names[0]), nil
}

// fingerprint is readable in parts, so that a refused node's message shows which differs.
func (g *Game) fingerprint(s *settings.Serve) string {
	digest := func(values ...any) []byte {
		hash := sha256.New()
		for _, v := range values {
			if layer, ok := v.([]uint32); ok {
				_ = binary.Write(hash, binary.LittleEndian, layer)
			} else {
				_ = json.NewEncoder(hash).Encode(v) // all came from files that parsed
			}
		}
		return hash.Sum(nil)[:6]
	}
	var drawn []any
	for _, name := range slices.Sorted(maps.Keys(g.Maps)) {
		m := g.Maps[name]
		drawn = append(drawn, m, m.Decorations, m.Tilesets)
		for _, layer := range m.Layers {
			drawn = append(drawn, layer)
		}
	}
	return fmt.Sprintf("dictionary %x, maps %x, resources %x, tick rate %d",
		digest(g.Dictionary.JSON()), digest(drawn...), digest(g.Resources), s.TickRate)
}
