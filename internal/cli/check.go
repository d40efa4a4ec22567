package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/world"
)

type checkCommand struct {
	Paths []string `arg:"" name:"path" help:"A game folder, a map or a dictionary."`
	JSON  bool     `name:"json" help:"Print the maps as a JSON list."`
	settings.Collision
	settings.File
}

func (*checkCommand) Help() string {
	return `It prints each map's size and count of walls, and exits with 1 on a fault. Warnings stop nothing.

A program with room types sets them up on the folder as serve would, and reports their faults and those of the settings.

Examples:

	tilewire check my-game
	tilewire check --json --collision-tiles 4,5 level.tmx
	tilewire check --collision-layer Walls,Water --collision-shapes level.tmx
	tilewire check network.json
	go run . check .`
}

type mapSummary struct {
	Map     string `json:"map"`
	Width   int    `json:"width"`
	Height  int    `json:"height"`
	Blocked int    `json:"blocked"`
}

func (c *checkCommand) Run(env *environment, line *kong.Context) error {
	all := checker{program: env.program, sources: env.sources(line), maps: []mapSummary{}}
	for _, path := range c.Paths {
		all.check(path)
	}
	for _, warning := range all.warnings {
		fmt.Fprintln(env.stderr, "warning:", warning)
	}
	if c.JSON {
		return errors.Join(append(all.faults, json.NewEncoder(env.stdout).Encode(all.maps))...)
	}
	for _, m := range all.maps {
		fmt.Fprintf(env.stdout, "%s: %d×%d, %d blocked\n", m.Map, m.Width, m.Height, m.Blocked)
	}
	for _, name := range all.roomTypes {
		fmt.Fprintln(env.stdout, "room type", name)
	}
	if len(all.faults) == 0 {
		fmt.Fprintln(env.stdout, "no faults")
	}
	return errors.Join(all.faults...)
}

var errOtherFile = errors.New("neither a map nor a dictionary; to check any other file of a game, name its folder")

// checker gathers what is found in all the paths.
type checker struct {
	program node.Program
	sources settings.Sources

	maps             []mapSummary
	roomTypes        []string
	faults, warnings []error
}

func (c *checker) fault(err error)        { c.faults = appendNew(c.faults, err) }
func (c *checker) warn(warnings ...error) { c.warnings = appendNew(c.warnings, warnings...) }

// appendNew leaves out what an earlier path has said, as of a settings file or a tileset that several maps share.
func appendNew(known []error, messages ...error) []error {
	earlier := known
	for _, message := range messages {
		if message != nil && !slices.ContainsFunc(earlier, func(err error) bool { return err.Error() == message.Error() }) {
			known = append(known, message)
		}
	}
	return known
}

func (c *checker) add(m *world.Map) {
	summary := mapSummary{Map: m.Name, Width: m.Width, Height: m.Height}
	for _, blocked := range m.Blocked {
		if blocked {
			summary.Blocked++
		}
	}
	c.maps = append(c.maps, summary)
}

func (c *checker) settings(game string) *settings.Serve {
	sources := c.sources
	sources.Game = game
	s, err := sources.Load()
	c.fault(err)
	return s
}

func (c *checker) check(path string) {
	info, err := os.Stat(path)
	switch ending := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
		c.fault(fmt.Errorf("%s: %w", path, errors.Unwrap(err)))
	case info.IsDir() && c.program.Rooms != nil:
		c.checkRoomTypes(path)
	case info.IsDir():
		c.checkGame(path)
	case ending == ".json":
		c.checkJSON(path)
	case ending == ".tmj" || ending == ".tmx" || ending == ".xml":
		c.checkMap(path)
	default:
		c.fault(fmt.Errorf("%s: %w", path, errOtherFile))
	}
}

func (c *checker) checkGame(folder string) {
	if err := otherKind(c.program, folder); err != nil {
		c.fault(err)
		return
	}
	s := c.settings(folder)
	c.warn(s.Unused()...)
	game, err := node.LoadGame(c.program, s.Folder)
	c.fault(err)
	c.warn(game.Warnings...)
	for _, name := range slices.Sorted(maps.Keys(game.Maps)) {
		c.add(game.Maps[name])
	}
	if err == nil { // else the start map may be one that could not be read
		if _, err := game.StartMap(s.StartMap); err != nil {
			c.fault(fmt.Errorf("%s: %w", folder, err))
		}
	}
}

func (c *checker) checkRoomTypes(folder string) {
	s := c.settings(folder)
	c.fault(s.Conflicts())
	c.warn(s.Unused()...)
	names, warnings, err := node.CheckRoomTypes(c.program, s)
	c.fault(err)
	c.warn(warnings...)
	c.roomTypes = append(c.roomTypes, names...)
}

func (c *checker) checkMap(path string) {
	path, err := filepath.Abs(path)
	if err != nil {
		c.fault(err)
		return
	}
	m, warnings, err := node.LoadMap(path, c.settings(gameOf(path)).Collision)
	c.fault(err)
	c.warn(warnings...)
	if m != nil {
		c.add(m)
	}
}

// gameOf returns the folder whose settings hold for a map: the one with its maps/, or else its own.
func gameOf(path string) string {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if strings.EqualFold(filepath.Base(dir), "maps") {
			return filepath.Dir(dir)
		}
	}
	return filepath.Dir(path)
}

// checkJSON goes by a file's keys. A dictionary may hold anything, so any other object would pass as one.
func (c *checker) checkJSON(path string) {
	data, err := os.ReadFile(path)
	if err != nil {
		c.fault(err)
		return
	}
	keys, err := topKeys(data)
	groups, _ := topKeys(c.program.Dictionary) // the default one parses
	switch {
	case err != nil || slices.Contains(keys, "layers") || slices.Contains(keys, "tilewidth"):
		c.checkMap(path) // which also places a syntax error
	case len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(groups, key) }):
		_, warnings, err := node.ParseDictionary(path, c.program.Dictionary, data, c.program.AllRules(nil, builtin.Edition))
		c.fault(err)
		c.warn(warnings...)
	default:
		c.fault(fmt.Errorf("%s: %w", path, errOtherFile))
	}
}

func topKeys(file []byte) ([]string, error) {
	var object map[string]json.RawMessage
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), file)
	if err == nil {
		err = json.Unmarshal(text, &object)
	}
	delete(object, "__comment")
	return slices.Collect(maps.Keys(object)), err
}
