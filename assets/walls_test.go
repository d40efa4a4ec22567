package assets_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/assets"
)

func tiles(name, ids string) string {
	return `<layer name="` + name + `"><data encoding="csv">` + ids + `</data></layer>`
}

// shaped is a tileset of one tile, with shapes from the collision editor.
func shaped(attributes string, width, height int, shapes string) string {
	return fmt.Sprintf(`<tileset firstgid="1" tilewidth="%d" tileheight="%d" %s><image source="t.png"/>
		<tile id="0"><objectgroup>%s</objectgroup></tile></tileset>`, width, height, attributes, shapes)
}

func TestWhichLayersBlock(t *testing.T) {
	layers := tiles("Tall walls", "1,0,0,0,0") + tiles("rocks, trees", "0,1,0,0,0") + tiles("rocks", "0,0,1,0,0") + tiles("[a]*", "0,0,0,1,0")
	for _, c := range []struct {
		collision assets.Collision
		walls     string
		drawn     int
	}{
		{assets.Collision{Layers: []string{"tall walls"}}, "#....", 3},
		{assets.Collision{Layers: []string{"tall\u00a0walls"}}, "#....", 3},
		{assets.Collision{Layers: []string{"Rocks, Trees"}}, ".#...", 3},
		{assets.Collision{Layers: []string{"rocks, tall walls"}}, "#.#..", 2},
		{assets.Collision{Layers: []string{"rocks, trees", "rocks"}}, ".##..", 2},
		{assets.Collision{Layers: []string{"[a]*"}}, "...#.", 3},
		{assets.Collision{Layers: []string{"*ROCK*"}}, ".##..", 4},
		{assets.Collision{Layers: []string{"rocks", "r*s"}}, ".##..", 3},
		{assets.Collision{Layer: "rocks, trees", Layers: []string{"", "Tall walls"}}, "##...", 2},
		{assets.Collision{Layer: "rocks,tall walls"}, ".....", 4},
	} {
		m, _, err := assets.LoadMap(files{"a.tmx": tmx(5, 1, layers)}.fs(), "a.tmx", c.collision)
		same(t, []any{c.collision, walls(m), len(m.Layers), err}, []any{c.collision, c.walls, c.drawn, nil})
	}
}

func TestShapesOfTilesBlockOnRequest(t *testing.T) {
	const (
		topLeft = `<object width="10" height="10"/>`
		trunk   = `<object x="10" y="20" width="10" height="10"/>` // of a tree of 20×30
		off     = `<properties><property name="collides" value="false"/></properties>`
	)
	inMiddle := func(gid uint32) string { return tiles("ground", fmt.Sprintf("0,0,0,0,%d,0,0,0,0", gid)) }
	atBottom := func(gid uint32) string { return tiles("ground", fmt.Sprintf("0,0,0,0,0,0,%d,0,0", gid)) }
	object := func(attributes string) string { return `<objectgroup><object ` + attributes + `/></objectgroup>` }
	tree := shaped("", 20, 30, trunk)
	for name, c := range map[string]struct{ content, walls string }{
		"the whole tile":       {shaped("", 10, 10, topLeft) + inMiddle(1), "... .#. ..."},
		"beside the centre":    {shaped("", 10, 10, `<object width="10" height="4"/>`) + inMiddle(1), "... ... ..."},
		"beyond its tile":      {shaped("", 10, 10, `<object x="-10" y="-10"><polygon points="0,0 21,0 0,21"/></object>`) + inMiddle(1), "##. #.. ..."},
		"a shape opts out":     {shaped("", 10, 10, `<object width="10" height="10">`+off+`</object>`) + inMiddle(1), "... ... ..."},
		"a layer opts out":     {shaped("", 10, 10, topLeft) + `<group>` + off + inMiddle(1) + `</group>`, "... ... ..."},
		"a large tile":         {tree + atBottom(1), "... ... .#."},
		"flipped across":       {tree + atBottom(1|flipX), "... ... #.."},
		"flipped down":         {tree + atBottom(1|flipY), ".#. ... ..."},
		"flipped diagonally":   {tree + atBottom(1|flipDiagonal), "... ... ..#"},
		"turned clockwise":     {tree + atBottom(1|flipDiagonal|flipX), "... ... #.."},
		"drawn at grid size":   {shaped(`tilerendersize="grid"`, 40, 40, `<object x="15" y="15" width="10" height="10"/>`) + inMiddle(1), "... .#. ..."},
		"drawn with an offset": {strings.Replace(tree, "<image", `<tileoffset x="10" y="-10"/><image`, 1) + atBottom(1), "... ..# ..."},
		"an object":            {tree + object(`gid="1" x="10" y="30"`), "... ... ..#"},
		"a turned object":      {tree + object(`gid="1" rotation="90"`), "... #.. ..."},
		"a stretched object":   {shaped("", 20, 20, topLeft) + object(`gid="1" y="20" width="40" height="20"`), "##. ... ..."},
		"a fitted object":      {shaped(`fillmode="preserve-aspect-fit"`, 20, 20, topLeft) + object(`gid="1" y="20" width="40" height="20"`), ".#. ... ..."},
		"a door":               {tree + object(`gid="1" y="30" type="door"`), "... ... ..."},
	} {
		t.Run(name, func(t *testing.T) {
			for shapes, want := range map[bool]string{true: c.walls, false: "... ... ..."} {
				m, _, err := assets.LoadMap(files{"a.tmx": tmx(3, 3, c.content)}.fs(), "a.tmx", assets.Collision{Shapes: shapes})
				same(t, []any{walls(m), err}, []any{want, nil})
			}
		})
	}
}

func TestShapesInJSON(t *testing.T) {
	folder := files{"a.tmj": `{"width":4,"height":4,"tilewidth":10,"tileheight":10,
		"tilesets":[{"firstgid":1,"tilewidth":10,"tileheight":10,"tiles":[{"id":0,"objectgroup":{"objects":[{"width":10,"height":10}]}}]}],
		"layers":[{"type":"tilelayer","data":[0,0,0,0, 0,0,0,0, 0,0,0,0, 1,0,0,0]},
			{"type":"objectgroup","name":"collision","objects":[{"capsule":true,"x":4,"y":4,"width":32,"height":22}]}]}`}
	for shapes, want := range map[bool]string{false: "#### #### #### ....", true: ".##. #### .##. #..."} {
		m, _, err := assets.LoadMap(folder.fs(), "a.tmj", assets.Collision{Shapes: shapes})
		same(t, []any{walls(m), err}, []any{want, nil})
	}
}
