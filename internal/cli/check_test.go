package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/world"
)

// strip is a map of 4×1 tiles, whose ids are 1, 2, 2 and 3.
func strip(objects string) string {
	return `{"width": 4, "height": 1, "tilewidth": 8, "tileheight": 8, "tilesets": [{"firstgid": 1, "source": "../art/set.tsj"}], "layers": [
		{"type": "tilelayer", "name": "ground", "data": [1, 2, 2, 3]}, {"type": "objectgroup", "objects": [` + objects + `]}]}`
}

func TestCheck(t *testing.T) {
	const tileset = `{"name": "set", "image": "set.png", "tilecount": 3}`
	inFolderWith(t, map[string]string{
		"good/maps/a.json": "\ufeff" + strip(""), "good/art/set.tsj": tileset, "good/art/set.png": "", "good/tilewire.toml": "collision-tiles = [2]",
		"good/network.json": `{"game": {"id": 9}}`, "good/resources.json": `{"items": {}}`,

		"bad/maps/a.tmj": strip(`{"id": 1, "type": "portal", "properties": {"map": "nowhere"}}`), "bad/maps/b.tmj": "{", "bad/art/set.tsj": tileset,
		"bad/tilewire.toml": "room-sise = 1", "bad/network.json": `{"game": {"tick": 2, "entities": 2}}`,
		"bad/resources.json": `{"monsters": {"1": {"behaviour": "dance"}},
			"npcs": {"1": {"dialogue": {"start": {"text": "a", "choices": [{"text": "b", "send": {"command": "bless"}}]}}}}}`,

		"other.toml":       "start-map = 'A'\ncollision-tiles = [2]\nshard-by = 'table'",
		"cased/MAPS/a.TMJ": strip(""), "cased/art/set.tsj": tileset, "cased/art/set.png": "", "cased/Tilewire.toml": "collision-tiles = [2]", "cased/Network.JSON": "[",

		"start.toml": "start-map = 'b'\ncollision-tiles = [1]", "fields.json": `{"entity": {"exports": ["x", "count", "mana", "helth"]}}`,
	})
	here, _ := os.Getwd()
	summary := func(blocked int) string { return fmt.Sprintf("a: 4×1, %d blocked\nno faults\n", blocked) }
	clash := filepath.Join("bad", "network.json") + ": game.entities and game.tick have the same value, 2"
	mana := node.Program{Rules: func(r *world.Rules) { r.Exports = []string{"mana"} }}

	for line, want := range map[string]outcome{
		"good":                                 {stdout: summary(2)},
		"good --collision-tiles 3":             {stdout: summary(1)},
		"good/maps/a.json":                     {stdout: summary(2)},
		"good/network.json":                    {stdout: "no faults\n"},
		"--json good/network.json":             {stdout: "[]\n"},
		"--json absent good":                   {stdout: `[{"map":"a","width":4,"height":1,"blocked":2}]` + "\n", fault: "absent: no such file or directory"},
		"--settings start.toml good":           {stdout: "a: 4×1, 1 blocked\n", fault: `good: --start-map: there is no map "b" among ["a"]`},
		"cased":                                {stdout: "a: 4×1, 2 blocked\n", fault: filepath.Join("cased", "network.json") + ": line 1, column 1: unexpected end of JSON input"},
		"bad/network.json":                     {fault: clash},
		"--settings start.toml bad/art":        {fault: "bad/art/maps: no map found; a game needs a .tmj, .json or .tmx file from Tiled in this folder"},
		"good/resources.json":                  {fault: "good/resources.json: neither a map nor a dictionary; to check any other file of a game, name its folder"},
		"good/art/set.tsj":                     {fault: "good/art/set.tsj: " + errOtherFile.Error()},
		"--settings start.toml bad/maps/b.tmj": {fault: filepath.ToSlash(here) + "/bad/maps/b.tmj: line 1, column 1: not valid JSON: unexpected end of JSON input"},
		"--settings other.toml good": {
			stdout: summary(2),
			stderr: "warning: --shard-by means nothing for this kind of game, and is not used: it is for a hosted game, not a tile world\n",
		},
		"--collision-layer walls,water --collision-layer roofs good/maps/a.json good/maps/a.json": {
			stdout: "a: 4×1, 2 blocked\n" + summary(2),
			stderr: "warning: " + filepath.ToSlash(here) + `/good/maps/a.json: --collision-layer: no layer has the names "roofs", "walls", "water"` + "\n",
		},
		"fields.json": {
			stdout: "no faults\n",
			stderr: `warning: fields.json: entity.exports: "helth" is neither built in nor in the rules' Exports, so it may always be 0` + "\n",
		},
		"bad": {
			stdout: "a: 4×1, 0 blocked\n",
			stderr: `warning: bad/art/set.tsj: image "set.png": file does not exist, so clients cannot draw it` + "\n",
			fault: strings.Join([]string{
				filepath.Join("bad", "tilewire.toml") + ": room-sise: no such setting; did you mean room-size?",
				"bad/maps/b.tmj: line 1, column 1: not valid JSON: unexpected end of JSON input",
				`bad/maps/a.tmj: object 1: the portal leads to the map "nowhere", which does not exist`,
				`bad/resources.json: monster 1: the rules have no behaviour "dance"`,
				`bad/resources.json: npc 1: dialogue "start": choice 1: send: the rules have no command "bless"`,
				clash,
			}, "\n"),
		},
	} {
		if got := runLine(t, mana, "check "+line); got != want {
			t.Errorf("%s:\n got %q\nwant %q", line, got, want)
		}
	}
}
