package assets_test

import (
	"fmt"
	"image"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/world"
)

func TestWhatBlocks(t *testing.T) {
	const row = `<data encoding="csv">1,2,3,0</data>`
	property := func(name, value string) string {
		return `<properties><property name="` + name + `" value="` + value + `"/></properties>`
	}
	for name, c := range map[string]struct {
		collision assets.Collision
		content   string
		walls     string
		drawn     int
	}{
		"tile property":       {content: `<layer>` + row + `</layer>`, walls: ".#..", drawn: 1},
		"hidden layer":        {content: `<layer visible="0">` + row + `</layer>`, walls: ".#.."},
		"collision layer":     {content: `<layer name="Collision">` + row + `</layer>`, walls: "###."},
		"collision group":     {content: `<group name="collision"><layer>` + row + `</layer></group>`, walls: "###."},
		"layer property":      {content: `<layer>` + property("collides", "") + row + `</layer>`, walls: "###.", drawn: 1},
		"false property":      {content: `<layer>` + property("collision", "False") + row + `</layer>`, walls: ".#..", drawn: 1},
		"a game's layer":      {assets.Collision{Layer: "WALLS"}, `<layer name="walls">` + row + `</layer>`, "###.", 0},
		"a game's property":   {assets.Collision{Property: "Solid"}, `<layer>` + row + `</layer>`, "#...", 1},
		"a game's tiles":      {assets.Collision{Tiles: []uint32{3}}, `<layer>` + row + `</layer>`, ".##.", 1},
		"object property":     {content: `<objectgroup><object x="4" width="20" height="10">` + property("collides", "true") + `</object></objectgroup>`, walls: "##.."},
		"object opts out":     {content: `<objectgroup name="collision"><object width="20" height="10">` + property("collides", "false") + `</object></objectgroup>`, walls: "...."},
		"object of wall tile": {content: `<objectgroup><object gid="2" x="20" y="10"/></objectgroup>`, walls: "..#."},
		"door of wall tile":   {content: `<objectgroup><object type="door" gid="2" x="20" y="10"/></objectgroup>`, walls: "...."},
	} {
		t.Run(name, func(t *testing.T) {
			m, _, err := assets.LoadMap(files{"a.tmx": tmx(4, 1, `<tileset firstgid="1" tilewidth="10" tileheight="10">
				<tile id="0">`+property("solid", "1")+`</tile><tile id="1">`+property("collides", "true")+`</tile></tileset>`+c.content)}.fs(), "a.tmx", c.collision)
			if err != nil {
				t.Fatal(err)
			}
			same(t, walls(m), c.walls)
			same(t, len(m.Layers), c.drawn)
		})
	}
}

func TestShapesBlockTheCentresTheyCover(t *testing.T) {
	// Each says whether a point is inside, from the object's corner in units of its size.
	shapes := []func(x, y float64) bool{
		func(x, y float64) bool { return min(x, y) > 0 && max(x, y) < 1 },
		func(x, y float64) bool { return math.Hypot(x-.5, y-.5) < .5 },
		func(x, y float64) bool {
			return y > 0 && y < 1 && x > y/2 && x < 1-y/2 != (y < .5 && math.Abs(x-.5) < .25-y/2)
		},
	}
	inCapsule := func(x, y, w, h float64) bool { // within a radius of the line between its circles' centres
		r := min(w, h) / 2
		return math.Hypot(x-min(max(x, r), w-r), y-min(max(y, r), h-r)) < r
	}
	rapid.Check(t, func(t *rapid.T) {
		// The fractions keep outlines off the centres themselves.
		draw := func(name string, low, high int, fraction float64) float64 {
			return float64(rapid.IntRange(low, high).Draw(t, name)) + fraction
		}
		x, y, w, h := draw("x", -20, 120, .1372), draw("y", -20, 120, .2913), draw("w", 0, 80, .4171), draw("h", 0, 80, .0719)
		degrees := draw("rotation", -24, 24, 0) * 15
		kind := rapid.IntRange(0, 3).Draw(t, "shape")
		inside := append(shapes[:3:3], func(x, y float64) bool { return inCapsule(x*w, y*h, w, h) })[kind]
		notched := fmt.Sprintf(`<polygon points="0,0 %v,0 %v,%v %v,0 %v,0 %v,%v"/>`, w/4, w/2, h/2, w*3/4, w, w/2, h)
		m, _, err := assets.LoadMap(files{"a.tmx": tmx(12, 12, fmt.Sprintf(
			`<objectgroup name="collision"><object x="%v" y="%v" width="%v" height="%v" rotation="%v">%s</object></objectgroup>`,
			x, y, w, h, degrees, []string{"", "<ellipse/>", notched, "<capsule/>"}[kind]))}.fs(), "a.tmx", assets.Collision{Shapes: true})
		if err != nil {
			t.Fatal(err)
		}
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		for i, blocked := range m.Blocked {
			dx, dy := float64(i%12*10+5)-x, float64(i/12*10+5)-y
			if inside((dx*cos+dy*sin)/w, (dy*cos-dx*sin)/h) != blocked {
				t.Fatalf("tile %d,%d is wrong in %s", i%12, i/12, walls(m))
			}
		}
	})
}

func TestWhereObjectsLie(t *testing.T) {
	m := yard(
		`<object id="2" class="Zone" x="-50" y="1" width="71" height="90"/>`,
		`<object name="small" x="21" y="11" width="2" height="2"/>`,
		`<object name="turned" x="40" y="0" width="20" height="10" rotation="90"/>`,
		`<object gid="2147483649" x="12.4" y="20"/>`,
		`<object gid="1" type="decoration" x="0" y="10"/>`,
		`<object gid="1" x="0" y="10" visible="0"/>`,
		`<object x="10" y="10"/>`,
	).load(t).Maps["yard"]
	same(t, m.Objects, []world.Object{
		{ID: 2, Class: "zone", Area: image.Rect(0, 0, 2, 2)},
		{ID: 1, Name: "small", Area: image.Rect(2, 1, 3, 2)},
		{ID: 3, Name: "turned", Area: image.Rect(3, 0, 4, 2)},
	})
	same(t, m.Decorations, []world.Decoration{{Tile: 1 | flipX, X: 12, Y: 20}, {Tile: 1, X: 0, Y: 10}})
}

func TestPropertiesAreResolved(t *testing.T) {
	folder := yard(
		object(1, "portal", 1, "Map=..\\deep\\CAVE.tmx", "to=SPAWN1", "instance= 2"),
		object(2, "door", 1, "open=1", "key=clé"),
		object(3, "chest", 0, "items=Sword, 2 * 7,", "key=3"),
		object(4, "chest", 0, "item=potion", "count=2", "refill="),
		object(5, "item", 1, "item=2", "count=5", "refill=0.5"),
		object(6, "monster", 1, "monster=RAT"),
		`<object id="7" type="spawn" width="20" height="20"/>`,
	)
	folder["maps/deep/Cave.tmx"] = tmx(2, 1, `<objectgroup>`+object(1, "spawn", 1)+`</objectgroup>`)
	got := folder.load(t).Maps["yard"].Objects
	for i, o := range got {
		got[i] = world.Object{Properties: o.Properties, Key: o.Key, Monster: o.Monster, Stacks: o.Stacks}
	}
	same(t, got, []world.Object{
		{Properties: world.Properties{"map": "Cave", "to": "spawn1", "instance": "2"}},
		{Properties: world.Properties{"open": "true", "key": "clé"}, Key: 3},
		{Properties: world.Properties{"items": "Sword, 2 * 7,", "key": "3"}, Key: 3, Stacks: []world.Stack{{Item: 1, Count: 1}, {Item: 2, Count: 5}, {Item: 2, Count: 2}}},
		{Properties: world.Properties{"item": "potion", "count": "2"}, Stacks: []world.Stack{{Item: 2, Count: 2}}},
		{Properties: world.Properties{"item": "2", "count": "5", "refill": "0.5"}, Stacks: []world.Stack{{Item: 2, Count: 5}}},
		{Properties: world.Properties{"monster": "RAT"}, Monster: 1},
		{},
	})
}

func TestAccentsMatchHoweverTheyAreEncoded(t *testing.T) {
	game := yard(object(1, "portal", 1, "map=café"), object(2, "door", 1, "key=Cle\u0301")).with("maps/cafe\u0301.tmx", tmx(1, 1, "")).load(t)
	objects := game.Maps["yard"].Objects
	same(t, objects[0].Properties["map"], "cafe\u0301")
	same(t, objects[1].Key, 3)
}

func TestPropertiesOfEveryTypeBecomeText(t *testing.T) {
	game := files{
		"maps/a.tmx": tmx(1, 1, `<objectgroup><object><properties><property name="On" type="bool" value="true"/><property name="n" type="float" value="1.5"/>
			<property name="loot" type="class"><properties><property name="gold" type="int" value="3"/></properties></property></properties></object></objectgroup>`),
		"maps/b.tmj": `{"width":1,"height":1,"tilewidth":1,"tileheight":1,"layers":[{"type":"objectgroup","objects":[{"properties":{"On":true,"n":1.5,"loot":{"gold": 3}}}]}]}`,
	}.load(t)
	for _, name := range []string{"a", "b"} {
		same(t, game.Maps[name].Objects[0].Properties, world.Properties{"on": "true", "n": "1.5", "loot": `{"gold":3}`})
	}
}

func TestAChestsItemsMayBeAList(t *testing.T) {
	for _, folder := range []files{
		xmlMap(`<objectgroup><object type="chest"><properties><property name="items" type="list"><item value="Sword"/><item type="int" value="3"/>
			<item value="potion * 2"/><item type="class" propertytype="Loot"><properties><property name="count" type="int" value="4"/>
			<property name="item" value="Potion"/></properties></item></property></properties></object></objectgroup>`),
		jsonMap(`{"type":"objectgroup","objects":[{"type":"chest","properties":[{"name":"items","type":"list","value":[{"type":"string","value":"Sword"},
			{"type":"int","value":3},{"type":"string","value":"potion * 2"},{"type":"class","propertytype":"Loot","value":{"count":4,"item":"Potion"}}]}]}]}`),
		jsonMap(`{"type":"objectgroup","objects":[{"type":"chest","properties":{"items":["Sword",3,"potion * 2",{"item":2,"count":4}]}}]}`),
	} {
		game := folder.with("resources.json", resources).load(t)
		same(t, game.Maps["a"].Objects[0].Stacks, []world.Stack{{Item: 1, Count: 1}, {Item: 3, Count: 1}, {Item: 2, Count: 2}, {Item: 2, Count: 4}})
		same(t, messages(game.Warnings...), nil)
	}
}

func TestATextObjectHasItsWords(t *testing.T) {
	for _, folder := range []files{
		xmlMap(`<objectgroup><object><text wrap="1">Keep &lt;out&gt;</text></object></objectgroup>`),
		xmlMap(`<objectgroup><object template="a.tx"/></objectgroup>`).with("maps/a.tx", `<template><object><text>Keep &lt;out&gt;</text></object></template>`),
		jsonMap(`{"type":"objectgroup","objects":[{"text":{"text":"Keep <out>","wrap":true}}]}`),
	} {
		same(t, folder.load(t).Maps["a"].Objects[0].Properties, world.Properties{"text": "Keep <out>"})
	}
}

func TestResourcesKeepAGamesOwnFields(t *testing.T) {
	folder := yard()
	folder["resources.json"] = `{"__comment": "", "items": {"4": {"name": "Axe", "slot": 1, "icon": [3, 4]}}}`
	same(t, folder.load(t).Resources.Items, map[int]world.Record[world.Item]{
		4: {Fields: world.Item{Name: "Axe", Slot: 1}, JSON: []byte(`{"name":"Axe","slot":1,"icon":[3,4]}`)},
	})
}

func TestALoneMapIsNotBlamedForItsGame(t *testing.T) {
	folder := yard(object(1, "portal", 1, "map=cave"), object(2, "door", 1, "key=gold", "open=north"), object(3, "item", 1),
		object(4, "spawn", 0), object(5, "spawn", 0), object(6, "portal", 1, "to=town"), object(7, "monster", 1, "monster=Rat", "count=2d6"))
	m, warnings, err := assets.LoadMap(folder.fs(), "maps/yard.tmx", assets.Collision{})
	same(t, walls(m), "#... #...")
	same(t, messages(err), nil)
	same(t, messages(warnings...), []string{
		`maps/yard.tmx: object 2 "door2": open must be true or false, not "north"`,
		`maps/yard.tmx: object 3 "item3": the property "item" is missing: give it a name or an id from resources.json`,
		`maps/yard.tmx: object 4 "spawn4": the spawn lies wholly in walls (and 1 more like it)`,
		`maps/yard.tmx: object 6 "portal6": the portal leads to "town", but the map "yard" has no object of that name`,
		`maps/yard.tmx: object 7 "monster7": count must be a whole number from 1 to 10000, not "2d6"`,
	})

	_, _, err = assets.LoadMap(files{"a.tsx": "<tileset/>"}.fs(), "a.tsx", assets.Collision{})
	same(t, messages(err), []string{"a.tsx: this is a tileset or a template, not a map"})
}
