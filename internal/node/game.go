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
	"strings"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/builtin/content"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/server"
	"github.com/tilewire/tilewire/world"
)

// Program is what a binary brings, as opposed to its settings. tilewire.Game describes the fields.
type Program struct {
	Dictionary []byte // the default network.json

	Files    fs.FS
	Rules    func(*world.Rules)
	Realm    func(world.Realm)
	Rooms    func(*rooms.Game) error
	Accounts func(ctx context.Context, token string) (string, error)
	Events   func(*server.Server)
	Handler  http.Handler
}

// AllRules returns the built-in rules of an edition for some resources, with the program's changes.
func (p Program) AllRules(resources *world.Resources, edition int) *world.Rules {
	rules := builtin.Rules(resources, edition)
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
	files, err := gameFiles(folder.Game, cmp.Or(p.Files, assets.Demo()))
	if err != nil {
		return &Game{Game: new(assets.Game)}, err
	}
	return readGame(p, files, folder)
}

// gameFiles opens the folder that the settings name or, if they name none, returns the program's own.
func gameFiles(dir string, own fs.FS) (fs.FS, error) {
	if dir == "" {
		return own, nil
	}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("the game folder: %w", err)
	}
	dir, err := filepath.Abs(dir) // "." would stay with the old folder when that is replaced
	return os.DirFS(dir), err
}

func readGame(p Program, files fs.FS, folder settings.Folder) (*Game, error) {
	loaded, err := assets.Load(files, collision(folder.Collision))
	g := &Game{Game: loaded, Files: files, Rules: p.AllRules(&loaded.Resources, builtin.Edition)}
	faults := split(err)
	for _, id := range slices.Sorted(maps.Keys(g.Resources.Monsters)) {
		if name := g.Resources.Monsters[id].Fields.Behaviour; g.Rules.Behaviours[name] == nil {
			faults = append(faults, fmt.Errorf("resources.json: monster %d: the rules have no behaviour %q", id, name))
		}
	}
	faults = append(faults, builtin.CheckSends(&g.Resources, g.Rules)...)
	g.Warnings, faults = under(folder.Game, g.Warnings), under(folder.Game, faults)
	return g, errors.Join(append(faults, split(g.loadDictionary(p.Dictionary, folder))...)...)
}

// LoadMap reads a map without its game. Its path is absolute, and its tilesets may be anywhere.
func LoadMap(path string, c settings.Collision) (m *world.Map, warnings []error, err error) {
	root := filepath.VolumeName(path) + string(filepath.Separator)
	m, warnings, err = assets.LoadMap(os.DirFS(root), filepath.ToSlash(path[len(root):]), collision(c))
	return m, under(root, warnings), errors.Join(under(root, split(err))...)
}

func collision(c settings.Collision) assets.Collision {
	return assets.Collision{Layers: c.CollisionLayer, Property: c.CollisionProperty, Tiles: c.CollisionTiles, Shapes: c.CollisionShapes}
}

// split undoes one errors.Join.
func split(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	}
	if err != nil {
		return []error{err}
	}
	return nil
}

func prefixed(prefix string, messages []error) (all []error) {
	for _, message := range messages {
		all = append(all, fmt.Errorf("%s%w", prefix, message))
	}
	return all
}

// under completes the paths that messages start with.
func under(folder string, messages []error) []error {
	if folder = filepath.ToSlash(filepath.Clean(folder)); folder == "." {
		return messages
	}
	return prefixed(strings.TrimSuffix(folder, "/")+"/", messages)
}

func (g *Game) loadDictionary(defaults []byte, folder settings.Folder) (err error) {
	var file []byte
	if folder.Network != "" {
		file, err = os.ReadFile(folder.Network)
	} else if file, err = fs.ReadFile(g.Files, g.spelling(dictionaryFile)); errors.Is(err, fs.ErrNotExist) {
		file, err = nil, nil
	}
	if err != nil {
		return fmt.Errorf("the dictionary: %w", err)
	}
	var warnings []error
	g.Dictionary, warnings, err = ParseDictionary(dictionaryPath(folder), defaults, file, g.Rules)
	g.Warnings = append(g.Warnings, warnings...)
	if err == nil && g.hasUsables() && len(g.Dictionary.Exports()) < packets.MaxFields {
		// A client that predicts must know what they block. The field comes last, so that a game's own keep their places.
		rules := *g.Rules
		rules.Exports = append(slices.Clip(rules.Exports), "solidSize")
		g.Dictionary, _, err = ParseDictionary(dictionaryPath(folder), defaults, file, &rules)
	}
	return err
}

// spelling returns the name that a file of the folder has, in whatever letter case.
func (g *Game) spelling(name string) string {
	entries, _ := fs.ReadDir(g.Files, ".")           // reading the file reports that
	for _, entry := range slices.Backward(entries) { // lower case first
		if strings.EqualFold(entry.Name(), name) {
			return entry.Name()
		}
	}
	return name
}

func (g *Game) hasUsables() bool {
	for _, m := range g.Maps {
		if m != nil && slices.ContainsFunc(m.Objects, func(o world.Object) bool { return g.Rules.Usables[o.Class] != nil }) {
			return true
		}
	}
	return false
}

const dictionaryFile = "network.json"

func dictionaryPath(folder settings.Folder) string {
	return cmp.Or(folder.Network, filepath.Join(folder.Game, dictionaryFile))
}

// unlistedFields are built in, but not in the default entity.exports.
var unlistedFields = []string{"count", "character", "class", "itemData", "effects", "solidSize"}

// ParseDictionary completes a dictionary for some rules, and puts the file's name before each message.
func ParseDictionary(name string, defaults, file []byte, rules *world.Rules) (d *packets.Dictionary, warnings []error, err error) {
	own := packets.Additions{Inputs: slices.Collect(maps.Keys(rules.Inputs)), EventKinds: rules.EventKinds, Exports: rules.Exports}
	if d, err = packets.ParseDictionary(defaults, file, own); err != nil {
		return nil, nil, errors.Join(prefixed(name+": ", split(err))...)
	}
	standard, err := packets.ParseDictionary(defaults, nil, own)
	if err != nil {
		return nil, nil, fmt.Errorf("the rules: %w", err)
	}
	for _, field := range d.Exports() {
		if !slices.Contains(standard.Exports(), field) && !slices.Contains(unlistedFields, field) {
			warnings = append(warnings, fmt.Errorf("%s: entity.exports: %q is neither built in nor in the rules' Exports, so it may always be 0", name, field))
		}
	}
	return d, warnings, nil
}

// StartMap returns the map that the setting names in any letter case or, without it, the first that is not closed to new characters.
func (g *Game) StartMap(chosen string) (string, error) {
	names := slices.Sorted(maps.Keys(g.Maps))
	if chosen == "" {
		isOpen := func(name string) bool {
			return content.IsEntrance(g.Maps[name]) || len(g.Maps[name].OfClass("spawn")) == 0
		}
		return names[max(0, slices.IndexFunc(names, isOpen))], nil
	}
	name, found := tileroom.FindMap(g.Maps, chosen)
	if !found {
		return "", fmt.Errorf("--start-map: there is no map %q among %q", chosen, names)
	}
	return name, nil
}

// digest tells versions of a game apart.
func (g *Game) digest(tickRate int) string {
	parts := []any{g.Dictionary.JSON(), g.Resources, tickRate}
	for _, name := range slices.Sorted(maps.Keys(g.Maps)) {
		parts = append(parts, mapDigest(g.Maps[name]))
	}
	return digest(parts...)
}

func mapDigest(m *world.Map) string {
	parts := []any{m, m.Decorations, m.DecorationLayers, m.Tilesets, m.Appearance}
	for _, layer := range m.Layers {
		parts = append(parts, layer)
	}
	return digest(parts...)
}

func digest(values ...any) string {
	hash := sha256.New()
	for _, v := range values {
		if layer, ok := v.([]uint32); ok {
			_ = binary.Write(hash, binary.LittleEndian, layer)
		} else {
			_ = json.NewEncoder(hash).Encode(v) // all came from files that parsed
		}
	}
	return fmt.Sprintf("%.6x", hash.Sum(nil))
}
