package assets_test

import (
	"fmt"
	"image"
	"maps"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/world"
)

const (
	flipX, flipY, flipDiagonal, rotateHex = 1 << 31, 1 << 30, 1 << 29, 1 << 28

	tilesetXML = `name="land" tilewidth="10" tileheight="10"><image source="../art/land [1].png" width="20" height="20"/>
		<tile id="1"><properties><property name="Collides" type="bool" value="true"/></properties></tile>
		<tile id="2" type="Chest"><properties><property name="refill" type="int" value="9"/></properties></tile></tileset>`
	tilesetJSON = `"name":"land","tilewidth":10,"tileheight":10,"image":"../art/land [1].png","imagewidth":20,"imageheight":20,`
	newTiles    = `"columns":2,"tilecount":4,"tiles":[{"id":1,"properties":[{"name":"collides","type":"bool","value":true}]},
		{"id":2,"class":"chest","properties":[{"name":"refill","type":"int","value":9}]}]`
	oldTiles = `"tiles":{"2":{"type":"chest"}},"tileproperties":{"1":{"collides":""},"2":{"refill":"9"}}`

	objectsXML = `<objectgroup><object id="1" name="Trésor" gid="3" x="20" y="20" width="10" height="10">
		<properties><property name="Items">Clé</property></properties></object></objectgroup>`
	objectsJSON = `{"type":"objectgroup","objects":[{"id":1,"name":"Trésor","gid":3,"x":20,"y":20,"width":10,"height":10,
		"properties":[{"name":"items","value":"Clé"}]}]}`
)

// Tile 2 is a wall, however it is turned.
var ground = []uint32{2 | flipX, 1, 2 | flipY | flipDiagonal, 1 | flipX, 2 | rotateHex, 0}

func groundXML(data string) string {
	return tmx(3, 2, `<tileset firstgid="1" `+tilesetXML+`<layer name="ground" width="3" height="2">`+data+`</layer>`+objectsXML)
}

func groundJSON(tileset, data, objects string) string {
	return `{"width":3,"height":2,"tilewidth":10,"tileheight":10,"tilesets":[{"firstgid":1,` + tileset + `}],
		"layers":[{"type":"tilelayer","name":"ground","width":3,"height":2,` + data + `},` + objects + `]}`
}

// layouts are the same map, saved in every way.
func layouts() map[string]files {
	list := `"data":[` + csv(ground) + `]`
	plainXML := groundXML(`<data encoding="csv">` + "\n" + csv(ground) + "\n" + `</data>`)
	plainJSON := groundJSON(tilesetJSON+newTiles, list, objectsJSON)
	var elements strings.Builder
	for _, id := range ground {
		elements.WriteString(strings.Replace(fmt.Sprintf(`<tile gid="%d"/>`, id), ` gid="0"`, "", 1))
	}
	encode := func(e encoding.Encoding, text string) string {
		text, _ = e.NewEncoder().String(text)
		return text
	}
	declare := func(name string) string { return `<?xml version="1.0" encoding="` + name + `"?>` + plainXML }
	instance := `{"type":"objectgroup","objects":[{"id":1,"template":"chest.tx","x":20,"y":20,"properties":{"items":"Clé"}}]}`
	all := map[string]files{
		"JSON":         {"maps/a.tmj": plainJSON},
		"CSV":          {"maps/a.tmx": plainXML},
		"XML elements": {"maps/a.tmx": groundXML(`<data>` + elements.String() + `</data>`)},
		"old JSON": {"maps/a.json": groundJSON(tilesetJSON+oldTiles, list,
			`{"type":"objectgroup","objects":[{"name":"Trésor","type":"","gid":3,"x":20,"y":20,"width":0,"height":0,"properties":{"items":"Clé"}}]}`)},
		"groups": {"maps/a.tmj": groundJSON(tilesetJSON+newTiles, list,
			`{"type":"group","offsetx":15,"layers":[{"type":"group","offsetx":5,"layers":[`+strings.Replace(objectsJSON, `"x":20`, `"x":0`, 1)+`]}]}`)},
		"XML tileset": {"maps/a.tmj": groundJSON(`"source":"..\\ART\\Land.tsx"`, list, objectsJSON), "art/land.TSX": `<tileset ` + tilesetXML},
		"JSON tileset among the maps": {
			"maps/a.tmj": groundJSON(`"source":"land.json"`, list, objectsJSON), "maps/land.json": `{` + tilesetJSON + oldTiles + `}`,
		},
		"XML template": {
			"maps/a.tmj": groundJSON(`"source":"land.tsx"`, list, instance), "maps/land.tsx": `<tileset ` + tilesetXML,
			"maps/chest.tx": `<template><tileset firstgid="7" source="land.tsx"/><object name="Trésor" gid="9">
				<properties><property name="items" value="Sword"/></properties></object></template>`,
		},
		"JSON template, embedded tileset": {
			"maps/a.tmj":      groundJSON(tilesetJSON+newTiles, list, strings.Replace(instance, ".tx", ".json", 1)),
			"maps/land.tsx":   `<tileset ` + tilesetXML,
			"maps/chest.json": `{"type":"template","tileset":{"firstgid":1,"source":"land.tsx"},"object":{"name":"Trésor","gid":3}}`,
		},
		"upper case and litter": {"Maps/a.TMX": plainXML, "Maps/._a.tmx": "?", "Maps/a.tmx~": "?", "Maps/.old/a.tmx": "?", "Maps/#a.tmx": "?"},
		"BOM and CRLF":          {"maps/a.tmx": "\uFEFF" + strings.ReplaceAll(plainXML, "\n", "\r\n")},
		"UTF-16 JSON":           {"maps/a.tmj": encode(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), plainJSON)},
		"UTF-16 XML":            {"maps/a.tmx": encode(unicode.UTF16(unicode.BigEndian, unicode.UseBOM), declare("UTF-16"))},
		"Latin-1 XML":           {"maps/a.tmx": encode(charmap.ISO8859_1, declare("ISO-8859-1"))},
	}
	for _, c := range []string{"", "zlib", "gzip", "zstd"} {
		all["XML base64 "+c] = files{"maps/a.tmx": groundXML(`<data encoding="base64" compression="` + c + `">` + "\n  " + pack(ground, c) + "\n </data>")}
		all["JSON base64 "+c] = files{"maps/a.tmj": groundJSON(tilesetJSON+newTiles,
			`"encoding":"base64","compression":"`+c+`","data":"`+pack(ground, c)+`"`, objectsJSON)}
	}
	return all
}

func TestEveryLayoutGivesTheSameMap(t *testing.T) {
	want := &world.Map{
		Name: "a", Width: 3, Height: 2, TileSize: image.Pt(10, 10),
		Blocked: []bool{true, false, true, false, true, false},
		Layers:  [][]uint32{ground},
		Objects: []world.Object{{
			ID: 1, Class: "chest", Name: "Trésor", Area: image.Rect(2, 1, 3, 2), Tile: 3,
			Properties: world.Properties{"items": "Clé", "refill": "9"}, Stacks: []world.Stack{{Item: 3, Count: 1}},
		}},
		Tilesets: []byte(`[{"firstgid":1,"name":"land","image":"/tilesets/art/land%20%5B1%5D.png","imagewidth":20,"imageheight":20,` +
			`"tilewidth":10,"tileheight":10,"columns":2,"tilecount":4,"margin":0,"spacing":0}]`),
		Appearance: []byte(`{"layers":[{"type":"tilelayer","name":"ground"}]}`),
	}
	for name, folder := range layouts() {
		t.Run(name, func(t *testing.T) {
			maps.Copy(folder, files{"resources.json": resources, "art/land [1].png": "picture"})
			game := folder.load(t)
			same(t, game.Maps, map[string]*world.Map{"a": want})
			same(t, game.Images, map[string]string{"/tilesets/art/land [1].png": "art/land [1].png"})
			same(t, messages(game.Warnings...), nil)
		})
	}
}

func TestAnInfiniteMapEqualsThePlainOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, height := rapid.IntRange(2, 20).Draw(t, "width"), rapid.IntRange(1, 20).Draw(t, "height")
		origin := image.Pt(rapid.IntRange(-40, 40).Draw(t, "x"), rapid.IntRange(-40, 40).Draw(t, "y"))
		ids := rapid.SliceOfN(rapid.SampledFrom(ground[:5]), width*height, width*height).Draw(t, "ids")
		ids[0] = 1
		compression := rapid.SampledFrom([]string{"", "zlib", "gzip", "zstd"}).Draw(t, "compression")

		chunks := map[image.Point][]uint32{}
		for i, id := range ids {
			x, y := origin.X+i%width, origin.Y+i/width
			corner := image.Pt(x&^15, y&^15)
			if chunks[corner] == nil {
				chunks[corner] = make([]uint32, 16*16)
			}
			chunks[corner][y&15*16+x&15] = id
		}
		var inXML, inJSON []string
		for c, ids := range chunks {
			data := pack(ids, compression)
			inXML = append(inXML, fmt.Sprintf(`<chunk x="%d" y="%d" width="16" height="16">%s</chunk>`, c.X, c.Y, data))
			inJSON = append(inJSON, fmt.Sprintf(`{"x":%d,"y":%d,"width":16,"height":16,"data":%q}`, c.X, c.Y, data))
		}
		game, err := assets.Load(files{
			"maps/plain.tmx": tmx(width, height, `<layer><data encoding="csv">`+csv(ids)+`</data></layer><objectgroup><object type="spawn"/></objectgroup>`),
			"maps/xml.tmx": fmt.Sprintf(`<map infinite="1" tilewidth="10" tileheight="10"><layer><data encoding="base64" compression=%q>%s</data></layer>
				<objectgroup><object type="spawn" x="%d" y="%d"/></objectgroup></map>`, compression, strings.Join(inXML, "\n"), origin.X*10, origin.Y*10),
			"maps/json.tmj": fmt.Sprintf(`{"infinite":true,"tilewidth":10,"tileheight":10,"layers":[{"type":"tilelayer","encoding":"base64","compression":%q,"chunks":[%s]},
				{"type":"objectgroup","objects":[{"type":"spawn","x":%d,"y":%d}]}]}`, compression, strings.Join(inJSON, ","), origin.X*10, origin.Y*10),
		}.fs(), assets.Collision{Tiles: []uint32{2}})
		if err != nil {
			t.Fatal(err)
		}
		want := game.Maps["plain"]
		for _, name := range []string{"xml", "json"} {
			want.Name, want.Origin = name, origin
			same(t, game.Maps[name], want)
		}
	})
}

func TestImageCollections(t *testing.T) {
	game := files{"maps/tree.png": "picture", "maps/a.tmx": tmx(4, 4, `
		<tileset firstgid="5" name="props" tilewidth="20" tileheight="30" tilecount="1" objectalignment="center"><tileoffset x="1" y="2"/>
			<tile id="7"><image source="tree.png" width="20" height="30"/></tile></tileset>
		<objectgroup><object gid="12" x="20" y="20"/></objectgroup>`)}.load(t)
	same(t, string(game.Maps["a"].Tilesets), `[{"firstgid":5,"name":"props","tilewidth":20,"tileheight":30,"columns":0,"tilecount":1,"margin":0,"spacing":0,`+
		`"tileoffset":{"x":1,"y":2},"tiles":[{"id":7,"image":"/tilesets/maps/tree.png","imagewidth":20,"imageheight":30}]}]`)
	same(t, game.Maps["a"].Decorations, []world.Decoration{{Tile: 12, X: 10, Y: 35}})
	same(t, messages(game.Warnings...), nil)
}

func TestTheDemoIsClean(t *testing.T) {
	game, err := assets.Load(assets.Demo(), assets.Collision{})
	same(t, messages(append(game.Warnings, err)...), nil)
}

func BenchmarkLoad(b *testing.B) {
	const side, layers = 1024, 12
	ids := make([]uint32, side*side)
	for i := range ids {
		ids[i] = uint32(i*i/7%200 + 1)
	}
	for name, text := range map[string]string{
		"csv.tmx":  tmx(side, side, strings.Repeat(`<layer><data encoding="csv">`+csv(ids)+`</data></layer>`, layers)),
		"zlib.tmx": tmx(side, side, strings.Repeat(`<layer><data encoding="base64" compression="zlib">`+pack(ids, "zlib")+`</data></layer>`, layers)),
		"list.tmj": fmt.Sprintf(`{"width":%d,"height":%[1]d,"tilewidth":10,"tileheight":10,"layers":[%s]}`,
			side, strings.Repeat(`,{"type":"tilelayer","data":[`+csv(ids)+`]}`, layers)[1:]),
	} {
		b.Run(name, func(b *testing.B) {
			fsys := files{"maps/" + name: text}.fs()
			b.ReportAllocs()
			for b.Loop() {
				if _, err := assets.Load(fsys, assets.Collision{Tiles: []uint32{2}}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
