package assets_test

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tilewire/tilewire/assets"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

func xmlMap(content string) files { return files{"maps/a.tmx": tmx(2, 1, content)} }

func jsonMap(layers string) files {
	return files{"maps/a.tmj": `{"width":2,"height":1,"tilewidth":10,"tileheight":10,` + "\n" + `"layers":[` + layers + `]}`}
}

func infinite(layers string) files {
	return files{"maps/a.tmx": `<map infinite="1" tilewidth="10" tileheight="10">` + layers + `</map>`}
}

func data(attributes, content string) string {
	return `<layer name="ground"><data ` + attributes + `>` + content + `</data></layer>`
}

func chunk(x, y int) string {
	return fmt.Sprintf(`<chunk x="%d" y="%d" width="1" height="1">1</chunk>`, x, y)
}

func (f files) with(name, text string) files {
	f[name] = text
	return f
}

// TestMessages compares all that is said about faulty games with testdata/messages.txt.
func TestMessages(t *testing.T) {
	const zlib = `encoding="base64" compression="zlib"`
	var got []string
	for _, c := range []struct {
		name string
		game files
	}{
		{"no maps", files{"maps/notes.txt": "later"}},
		{"one name twice", yard().with("maps/old/Yard.tmx", tmx(1, 1, ""))},
		{"files that are no maps", files{
			"maps/a.tmj": " ", "maps/b.tmj": "{\n  \"width\": 2,\n}", "maps/c.tmj": "{\n\"width\": \"2\"}", "maps/d.tmj": "{}", "maps/e.tmj": "{\"caf\xe9\":1}",
			"maps/f.tmx": "<map>\n<layer></map>", "maps/g.tmx": `<map width="wide"/>`, "maps/h.tmx": "<html/>", "maps/i.tmx": `<?xml version="1.0" encoding="runes"?><map/>`,
			"maps/j.tmj": `{"layers":[{"properties":7}]}`, "maps/k.tmx": `<?xml version="1.0"?>`, "maps/l.tmx": tmx(1, 1, `<objectgroup><object><polygon points="1;2"/></object></objectgroup>`),
		}},
		{"grids", files{"maps/a.tmx": `<map orientation="isometric"/>`, "maps/b.tmx": "<map/>", "maps/c.tmx": tmx(4097, 4096, "")}},
		{"tile data", xmlMap(data(`encoding="csv"`, "1") + data(`encoding="csv"`, "1,2,3") + data(`encoding="csv"`, "1,-2") + data(`encoding="csv"`, "1,4294967296") +
			data(`encoding="hex"`, "0102") + data(`encoding="base64"`, "?") + data(`encoding="base64"`, "AAAAAAA=") +
			data(`encoding="base64" compression="lzma"`, "AAAA") + data(zlib, "AAAA") + data(zlib, pack([]uint32{1, 2}, "zlib")[:20]))},
		{"JSON layers", jsonMap(`{"type":"tilelayer","name":"a","data":[1,"x"]},{"type":"tilelayer","name":"b","data":7},{"type":"cloud","name":"c"}`)},
		{"data that inflates past its layer", xmlMap(data(zlib, pack(make([]uint32, 1<<16), "zlib")))},
		{"layers that inflate past the limit", files{"maps/a.tmx": tmx(4096, 4096, strings.Repeat(data(zlib, "AAAA"), 17))}},
		{"chunks far apart", infinite(data(`encoding="csv"`, chunk(-1e6, 0)+chunk(1e6, 1e6)))},
		{"a chunk far out", infinite(data(`encoding="csv"`, chunk(0, 1<<30+1)))},
		{"a short chunk", infinite(data(`encoding="csv"`, `<chunk x="16" y="0" width="16" height="16">1</chunk>`))},
		{"nothing painted", infinite(data(`encoding="csv"`, ""))},
		{"many layers", xmlMap(strings.Repeat("<layer/>", 1025))},
		{"deep groups", xmlMap(strings.Repeat(`<group name="g">`, 65) + strings.Repeat("</group>", 65))},
		{"many tilesets", xmlMap(strings.Repeat("<tileset/>", 1025))},
		{"many elements", jsonMap(strings.Repeat("{},", 2_000_000))},
		{"many objects", jsonMap(`{"type":"objectgroup","objects":[` + strings.Repeat("{},", 250_000) + `{}]}`)},
		{"many inherited properties", yard(strings.Repeat(`<object template="a.tx"/>`, 2001)).
			with("maps/a.tx", `<template><object><polygon points="`+strings.Repeat("0,0 ", 2000)+`"/></object></template>`)},
		{"a bad layer hides no other fault", xmlMap(data(`encoding="csv"`, "") + `<objectgroup>` + object(1, "portal", 0, "map=cave") + `</objectgroup>`)},
		{"long outlines", files{"maps/a.tmx": tmx(1, 1<<20, `<objectgroup name="collision"><object><polygon points="`+strings.Repeat("0,0 1,1e8 ", 5)+`"/></object></objectgroup>`)}},
		{"all walls", xmlMap(`<objectgroup name="collision"><object width="1e9" height="1e9"/></objectgroup>`)},
		{"tilesets", xmlMap(`<tileset firstgid="1" source="gone.tsx"/><tileset firstgid="2" source="../../out.tsx"/><tileset firstgid="3" source="C:\art\a.tsx"/>
			<tileset name="zero"/><tileset firstgid="4" source="b.tsj"/><tileset firstgid="5" source="../maps"/>`).with("maps/b.tsj", "{}")},
		{"images", xmlMap(`<tileset firstgid="1" name="a"><image source="gone.png"/></tileset><tileset firstgid="2" name="b"><image source="/art/b.png"/></tileset>
			<tileset firstgid="3" name="c"><image source="a.tmx"/></tileset><tileset firstgid="4" name="d"/>`)},
		{"what cannot be drawn", xmlMap(`<imagelayer name="sky"/><group offsetx="3">` + data(`encoding="csv"`, "0,9") + `</group>`)},
		{"looks that make no sense", xmlMap(`<tileset firstgid="1" name="a" tilewidth="10" tileheight="10"><image source="a.png" width="20" height="10"/>
			<tile id="0"><animation><frame tileid="0" duration="9"/><frame tileid="2" duration="9"/></animation></tile>
			<tile id="1"><animation><frame tileid="0" duration="-9"/></animation></tile></tileset>
			<group name="sky" tintcolor="red" opacity="NaN" parallaxy="Inf">`+data(`encoding="csv"`, "0,1")+`</group>
			<layer name="collision" offsety="2"><data encoding="csv">0,1</data></layer>`).with("maps/a.png", "picture")},
		{"templates", yard(`<object template="gone.tx"/><object template="a.tx"/><object template="b.tx"/>`, object(9, "portal", 1, "to=lost")).
			with("maps/a.tx", "<template/>").with("maps/b.tx", `<template><object gid="1"/></template>`)},
		{"placing", yard(`<object id="1" x="NaN"/><object id="1" type="zone" x="99"/><object id="3" type="spawn" y="-1"/>`,
			`<object id="4"><polyline points="0,0 9,9"/><properties><property name="collides"/></properties></object>`)},
		{"objects in walls", yard(`<object id="1" type="spawn" width="10" height="20"/>`, object(2, "portal", 0, "to=door3"), object(3, "door", 0),
			object(4, "item", 0, "item=1"), object(5, "monster", 0, "monster=1"))},
		{"properties", yard(object(1, "portal", 1, "map=cave", "instance=0"), object(2, "portal", 1, "to=well"), object(3, "door", 1, "open=ajar", "key=9"),
			object(4, "chest", 1), object(5, "chest", 1, "items=Axe, Potion*x", "refill=-1"), object(6, "chest", 1, "items=1", "item=1"), object(7, "chest", 1, "items=1*5000"),
			object(8, "item", 1, "item=Potion", "count=6"), object(9, "monster", 1, "count=1.5"), object(10, "monster", 1, "monster=Bat"))},
		{"a portal to a faulty map", yard(object(1, "portal", 1, "map=cave", "to=well")).with("maps/cave.tmj", "[]")},
		{"resources that are not JSON", yard(object(1, "item", 1, "item=Sword")).with("resources.json", "{\n// items\n}")},
		{"resources", yard(object(1, "item", 1, "item=Axe")).with("resources.json", `{
"items": {
  "1": {"name": "Axe", "slot": 9, "stack": "5", "heal": 1.5},
  "1": {},
  "02": {},
  "3": {"name": "axe", "name": "Saw"},
  "4": null
},
"monsters": {"1": {"speed": -1, "loot": [{"item": 7, "chance": 50}, {"item": 3, "count": 2}]}},
"medals": {"1": {"monster": 2}},
"abilities": [],
"spells": {}
}`)},
		{"RPG sections", yard(object(1, "npc", 1), object(2, "npc", 1, "npc=Tim"), object(3, "portal", 1, "private=yes"),
			object(4, "portal", 1, "private=true", "exit=true"), object(5, "portal", 1, "private=true", "instance=2"), object(6, "marker", 0),
			object(7, "chest", 1, "items=1*3")).with("resources.json", faultySections)},
		{"rules", yard().with("resources.json", `{"rules": {"channels": {"a:b": {}}, "private": ["tilewire.trade"]}, "Rules": {"channels": {"a:b": {}}, "private": [""]}}`)},
		{"a story that does not hold together", yard(object(1, "npc", 1, "npc=Mara")).with("resources.json", faultyStory)},
		{"flags that are counters", yard(object(1, "npc", 1, "npc=1")).with("resources.json", muddledVars)},
		{"loot by an unknown name", yard().with("resources.json", `{"monsters": {"1": {"loot": [{"item": "Axe"}]}}}`)},
		{"a private portal to an entrance", yard(object(1, "portal", 1, "private=true"), object(2, "spawn", 1, "entrance=shut"), object(3, "portal", 1, "private=true", "map=zoo")).
			with("maps/zoo.tmx", tmx(1, 1, "<objectgroup>"+object(1, "spawn", 0)+object(2, "spawn", 0, "entrance=FALSE")+"</objectgroup>")).with("resources.json", `{"rules": {}}`)},
		{"RPG properties in a game without rules", yard(object(3, "spawn", 1, "entrance=north"), object(1, "npc", 1), object(2, "portal", 1, "private=true"))},
	} {
		game, err := assets.Load(c.game.fs(), assets.Collision{})
		got = append(got, "# "+c.name)
		got = append(got, messages(err)...)
		for _, warning := range game.Warnings {
			got = append(got, "warning: "+warning.Error())
		}
		got = append(got, "")
	}
	sameAsFile(t, got, "testdata/messages.txt")
}

func sameAsFile(t *testing.T, got []string, golden string) {
	t.Helper()
	if *update {
		os.WriteFile(golden, []byte(strings.Join(got, "\n")), 0o644)
	}
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	same(t, got, strings.Split(strings.ReplaceAll(string(want), "\r\n", "\n"), "\n"))
}

func TestReadableMapsAreReturnedBesideFaults(t *testing.T) {
	game, err := assets.Load(yard(object(1, "spawn", 0)).with("maps/broken.tmx", tmx(1, 1, "<layer/>")).fs(), assets.Collision{})
	same(t, len(messages(err)), 2)
	same(t, len(game.Maps), 1)
	same(t, walls(game.Maps["yard"]), "#... #...")
}

// hugeFS claims that its files are a gigabyte each.
type hugeFS struct{ fstest.MapFS }

type hugeFile struct{ fs.FileInfo }

func (hugeFile) Size() int64 { return 1 << 30 }

func (h hugeFS) Stat(name string) (fs.FileInfo, error) {
	info, err := h.MapFS.Stat(name)
	return hugeFile{info}, err
}

func TestAHugeFileIsRefusedUnread(t *testing.T) {
	_, _, err := assets.LoadMap(hugeFS{yard().fs()}, "maps/yard.tmx", assets.Collision{})
	same(t, messages(err), []string{"maps/yard.tmx: the file is larger than the limit of 256 MiB"})
}
