package assets_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/world"
)

const (
	pondTilesetXML = `name="pond" tilewidth="10" tileheight="10"><image source="pond.png" width="40" height="10"/>
		<tile id="1"><properties><property name="secret" value="tile"/></properties>
			<animation><frame tileid="1" duration="100"/><frame tileid="3" duration="250"/></animation></tile></tileset>`
	pondTilesetJSON = `"name":"pond","tilewidth":10,"tileheight":10,"image":"pond.png","imagewidth":40,"imageheight":10,"tiles":[{"id":1,
		"properties":[{"name":"secret","type":"string","value":"tile"}],"animation":[{"duration":100,"tileid":1},{"duration":250,"tileid":3}]}]`

	pondXML = `<map width="2" height="1" tilewidth="10" tileheight="10" class="Outdoors" backgroundcolor="#102A30" parallaxoriginx="8" parallaxoriginy="-4.5">
		<properties>
			<property name="Music" type="file" value="../frogs.ogg"/><property name="gravity" type="float" value="9.50"/>
			<property name="code" value="007"/><property name="safe" type="bool" value="false"/><property name="sign">two
lines</property>
			<property name="wind" type="class" propertytype="Wind"><properties><property name="force" type="int" value="3"/>
				<property name="gusts" type="list"><item type="int" value="1"/><item type="list"><item value="b"/></item></property></properties></property>
		</properties>
		<tileset firstgid="1" %s
		<layer name="ground"><data encoding="csv">1,2</data></layer>
		<objectgroup name="lilies" draworder="index" offsetx="2"><object id="1" gid="2" y="10"/></objectgroup>
		<objectgroup name="secret plans"><properties><property name="secret" value="plan"/></properties>
			<object id="2" type="spawn"><properties><property name="secret" value="object"/></properties></object></objectgroup>
		<group name="secret group" visible="0"><layer name="secret"><data encoding="csv">1,0</data></layer>
			<objectgroup name="secret"><object id="3" gid="2" y="10"/></objectgroup></group>
		<layer name="collision"><data encoding="csv">0,1</data></layer>
		<group name="sky" opacity="0.5" offsetx="3" parallaxx="0.5" tintcolor="#ff8000">
			<properties><property name="above" type="bool" value="true"/><property name="height" type="int" value="1"/></properties>
			<group name="low">
				<layer name="Mist" class="Weather" opacity="0.5" offsetx="1" offsety="-2" parallaxx="0.5" parallaxy="0" tintcolor="#8080ffff" mode="add">
					<properties><property name="height" type="int" value="2"/></properties><data encoding="csv">0,3</data></layer></group>
			<objectgroup name="birds" opacity="0"><object id="4" gid="4" y="10"/></objectgroup></group></map>`

	pondJSON = `{"width":2,"height":1,"tilewidth":10,"tileheight":10,"class":"Outdoors","backgroundcolor":"#102a30","parallaxoriginx":8,"parallaxoriginy":-4.5,
		"properties":[{"name":"Music","type":"file","value":"..\/frogs.ogg"},{"name":"gravity","type":"float","value":9.5},
			{"name":"code","type":"string","value":"007"},{"name":"safe","type":"bool","value":false},{"name":"sign","type":"string","value":"two\nlines"},
			{"name":"wind","type":"class","propertytype":"Wind","value":{"force":3,
				"gusts":[{"type":"int","value":1},{"type":"list","value":[{"type":"string","value":"b"}]}]}}],
		"tilesets":[{"firstgid":1,%s}],"layers":[
		{"type":"tilelayer","name":"ground","opacity":1,"mode":"normal","visible":true,"data":[1,2]},
		{"type":"objectgroup","name":"lilies","draworder":"index","offsetx":2,"objects":[{"id":1,"gid":2,"y":10}]},
		{"type":"objectgroup","name":"secret plans","properties":[{"name":"secret","value":"plan"}],
			"objects":[{"id":2,"type":"spawn","properties":[{"name":"secret","value":"object"}]}]},
		{"type":"group","name":"secret group","visible":false,"layers":[{"type":"tilelayer","name":"secret","data":[1,0]},
			{"type":"objectgroup","name":"secret","objects":[{"id":3,"gid":2,"y":10}]}]},
		{"type":"tilelayer","name":"collision","data":[0,1]},
		{"type":"group","name":"sky","opacity":0.5,"offsetx":3,"parallaxx":0.5,"tintcolor":"#ff8000","properties":{"above":true,"height":1},"layers":[
			{"type":"group","name":"low","layers":[{"type":"tilelayer","name":"Mist","class":"Weather","opacity":0.5,"offsetx":1,"offsety":-2,
				"parallaxx":0.5,"parallaxy":0,"tintcolor":"#8080ffff","mode":"add","properties":[{"name":"height","type":"int","value":2}],"data":[0,3]}]},
			{"type":"objectgroup","name":"birds","opacity":0,"draworder":"topdown","objects":[{"id":4,"gid":4,"y":10}]}]}]}`
)

// ponds are the same map, with all that a renderer may need and much that players must not get.
func ponds() map[string]files {
	return map[string]files{
		"TMX":             {"maps/a.tmx": fmt.Sprintf(pondXML, pondTilesetXML)},
		"TMX with CRLF":   {"maps/a.tmx": strings.ReplaceAll(fmt.Sprintf(pondXML, pondTilesetXML), "\n", "\r\n")},
		"JSON":            {"maps/a.tmj": fmt.Sprintf(pondJSON, pondTilesetJSON)},
		"TMX with a TSJ":  {"maps/a.tmx": fmt.Sprintf(pondXML, `source="pond.tsj"/>`), "maps/pond.tsj": "{" + pondTilesetJSON + "}"},
		"JSON with a TSX": {"maps/a.tmj": fmt.Sprintf(pondJSON, `"source":"pond.tsx"`), "maps/pond.tsx": "<tileset " + pondTilesetXML},
	}
}

func TestClientsGetWhatIsDrawnAndNothingElse(t *testing.T) {
	const appearance = `{"class":"Outdoors","backgroundcolor":"#102a30","parallaxoriginx":8,"parallaxoriginy":-4.5,` +
		`"properties":{"Music":"../frogs.ogg","code":"007","gravity":9.5,"safe":false,"sign":"two\nlines","wind":{"force":3,"gusts":[1,["b"]]}},"layers":[` +
		`{"type":"tilelayer","name":"ground"},` +
		`{"type":"objectgroup","name":"lilies","draworder":"index"},` +
		`{"type":"tilelayer","name":"Mist","groups":["sky","low"],"class":"Weather","opacity":0.25,"tintcolor":"#80808000","offsetx":4,"offsety":-2,` +
		`"parallaxx":0.25,"parallaxy":0,"mode":"add","properties":{"above":true,"height":2}},` +
		`{"type":"objectgroup","name":"birds","groups":["sky"],"opacity":0,"tintcolor":"#ff8000","parallaxx":0.5,"properties":{"above":true,"height":1}}]}`
	// The animation is not under "tiles", where the page of an earlier release would take it for a picture.
	const tilesets = `[{"firstgid":1,"name":"pond","image":"/tilesets/maps/pond.png","imagewidth":40,"imageheight":10,"tilewidth":10,"tileheight":10,` +
		`"columns":4,"tilecount":4,"margin":0,"spacing":0,"animations":{"1":[{"tileid":1,"duration":100},{"tileid":3,"duration":250}]}}]`
	for name, folder := range ponds() {
		t.Run(name, func(t *testing.T) {
			game := folder.with("maps/pond.png", "picture").load(t)
			m := game.Maps["a"]
			same(t, string(m.Appearance), appearance)
			same(t, string(m.Tilesets), tilesets)
			same(t, m.Layers, [][]uint32{{1, 2}, {0, 3}})
			same(t, m.Decorations, []world.Decoration{{Tile: 2, X: 2, Y: 10}, {Tile: 4, X: 3, Y: 10}})
			same(t, m.DecorationLayers, []int{0, 1})
			same(t, len(game.Warnings), 2)
			for _, warning := range messages(game.Warnings...) {
				same(t, strings.Contains(warning, "neither clients nor rules get") && strings.Contains(warning, `property "secret"`), true)
			}
		})
	}
}

func TestAListIsTheSameTextInBothFormats(t *testing.T) {
	const list = `[{"type":"int","value":1},{"propertytype":"Mood","type":"string","value":"calm"}]`
	for _, folder := range []files{
		xmlMap(`<objectgroup><object><properties><property name="list" type="list">
			<item type="int" value="1"/><item propertytype="Mood" value="calm"/></property></properties></object></objectgroup>`),
		jsonMap(`{"type":"objectgroup","objects":[{"properties":[{"name":"list","type":"list","value":` + list + `}]}]}`),
	} {
		same(t, folder.load(t).Maps["a"].Objects[0].Properties, world.Properties{"list": list})
	}
}

func TestAMapPlaysWithoutLooksThatPassTheLimits(t *testing.T) {
	tileset := `<tileset name="a" tilewidth="10" tileheight="10"><image source="a.png" width="10" height="10"/><tile id="0"><animation>` +
		strings.Repeat(`<frame tileid="0" duration="1"/>`, 1001) + `</animation></tile></tileset>`
	load := func(tilesets, layers int) (*world.Map, []string) {
		game := xmlMap(strings.Repeat(`<tileset firstgid="1" source="a.tsx"/>`, tilesets)+
			`<group><properties><property name="story" value="`+strings.Repeat("x", 10_000)+`"/></properties>`+
			strings.Repeat(data(`encoding="csv"`, "0,1"), layers)+`</group><objectgroup name="collision"/>`).with("maps/a.tsx", tileset).with("maps/a.png", "picture").load(t)
		return game.Maps["a"], messages(game.Warnings...)
	}
	animated := func(m *world.Map) bool { return strings.Contains(string(m.Tilesets), "animations") }

	m, warnings := load(99, 100)
	same(t, warnings, nil)
	same(t, []bool{animated(m), json.Valid(m.Appearance)}, []bool{true, true})

	m, warnings = load(100, 110)
	same(t, warnings, []string{
		"maps/a.tmx: no tile is animated: the tilesets have more than the limit of 100000 frames together",
		"maps/a.tmx: clients get no names, effects or properties of the map and its layers: they take more than the limit of 1 MiB",
	})
	same(t, []any{animated(m), len(m.Appearance), len(m.Layers)}, []any{false, 0, 110})
}
