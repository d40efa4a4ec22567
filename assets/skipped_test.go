package assets_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tilewire/tilewire/assets"
)

const project = `{"propertyTypes": [
	{"type": "class", "members": [{"name": "of no class", "value": 1}]},
	{"name": "Mood", "type": "enum", "values": ["calm"]},
	{"name": "Rock", "type": "class", "members": [{"name": "collides", "type": "bool", "value": true}]},
	{"name": "Loot", "type": "class", "members": [{"name": "count", "type": "int", "value": 3}, {"name": "item", "type": "string", "value": ""}]},
	{"name": "spawn", "type": "class", "members": [{"name": "entrance", "type": "bool", "value": false}]}]}`

// TestWarnings compares what is said about games that load, but not whole, with testdata/warnings.txt.
func TestWarnings(t *testing.T) {
	const square = `x="10" width="10" height="10"`
	set := func(content string) string {
		return `<tileset firstgid="1" name="t" tilewidth="10" tileheight="10"><image source="t.png"/>` + content + `</tileset>`
	}
	objects := func(name string, list ...string) string {
		return `<objectgroup name="` + name + `">` + strings.Join(list, "") + `</objectgroup>`
	}
	game := func(contents ...string) files {
		folder := files{"maps/t.png": "picture"}
		for i, content := range contents {
			folder["maps/"+string(rune('a'+i))+".tmx"] = tmx(3, 1, content)
		}
		return folder
	}
	plain, wall, ground := set(""), tiles("collision", "1,0,0"), tiles("ground", "0,1,0")
	plural := objects("Collisions", `<object `+square+`/><object type="collision" `+square+`/>`)
	fence := shaped("", 10, 10, `<object width="10" height="2"/>`) + ground + objects("", `<object gid="1" y="10"/>`)
	var got []string
	for _, c := range []struct {
		name      string
		collision assets.Collision
		game      files
	}{
		{name: "a layer named nearly as the default, in many maps", game: game(plural, plural, plural)},
		{name: "several collision layers", game: game(plain + wall + tiles("a-collisions", "0,1,0") + `<group name="b" class="Collider">` + ground + `</group>`)},
		{name: "quiet: they would add no wall, or opt out", game: game(plain + wall + tiles("collisions", "1,0,0") +
			`<group name="no collision">` + properties("collides=false") + ground + `</group>`)},
		{name: "vague names count only in a map without walls", game: game(plain+wall+tiles("Walls", "0,1,0"), plain+tiles("Obstacles", "0,1,0"))},
		{"the default layer, once another is named", assets.Collision{Layers: []string{"ground"}}, game(plain + wall + ground)},
		{"settings that meet nothing", assets.Collision{Layers: []string{"ground,water", "*x"}, Property: "solid", Tiles: []uint32{9}}, game(plain+ground, "")},
		{name: "nothing blocks", game: game(plain + ground)},
		{name: "quiet: nothing is meant to", game: game(plain+ground+objects("collision"), plain+ground)},
		{name: "shapes, unasked", game: game(fence)},
		{"shapes that are too small", assets.Collision{Shapes: true}, game(fence)},
		{name: "blocking objects", game: game(objects("collision", `<object id="1" width="30" height="2"/>`, `<object id="2" `+square+`><capsule/></object>`,
			strings.Repeat(`<object><polyline points="0,0 9,9"/></object>`, 3), `<object x="99" width="10" height="10"/>`))},
		{name: "classes and properties of other engines", game: game(set(`<tile id="0" type="Wall"/><tile id="1">`+properties("ge_collide=true", "c")+`</tile>`) +
			tiles("ground", "1,2,0") + objects("things", `<object id="1" type="Solid" `+square+`/>`, `<object id="2">`+properties("onCollide=shout")+`</object>`))},
		{"a listed tile as an object", assets.Collision{Tiles: []uint32{1}}, game(plain + ground + objects("", `<object gid="1" y="10"/>`))},
		{name: "objects that rules do not get", game: game(plain + objects("paths", `<object id="1"/><object id="2"><point/></object>`,
			`<object id="3" gid="1" y="10">`+properties("price=3")+`</object>`, `<object id="4" `+square+`>`+properties("collides", "height=2")+`</object>`,
			`<object id="5" name="far" x="99"/><object id="6" gid="1" x="99"/>`))},
		{name: "properties that nobody gets", game: game(set(properties("collides=true")) + wall + `<group name="notes">` + properties("author=Ada") +
			objects("events", properties("when=night"), `<object id="1" name="gate">`+properties("Key=1", "key=2")+`</object>`) + `</group>`)},
		{name: "looks that clients do not get", game: game(`<tileset firstgid="1" name="t" tilewidth="20" tileheight="20" tilerendersize="grid">
			<image source="t.png" trans="ff00ff"/></tileset>` + objects("", `<object id="1" gid="1" y="10" width="5" height="5"/>`,
			`<object gid="1" y="10" rotation="5"/><object gid="1" y="10" opacity="0.5"/><object gid="1" y="10" width="20" height="20" opacity="1"/>`))},
		{name: "layers that do not fit", game: game(plain + `<layer name="collision" x="1" width="4" height="1"><data encoding="csv">1,0,0,1</data></layer>`)},
		{name: "XML of no Tiled", game: game(`<editorsettings><export/></editorsettings><Layer/><imagelayer visible="0"><image/></imagelayer>` +
			objects("", `<Object/><object name="a"><star/></object>`))},
		{name: "files that are no maps", game: game("").with("maps/all.world", "{}").with("maps/b.xml", tmx(1, 1, "")).with("maps/types.xml", "<objecttypes/>")},
		{name: "defaults of a project", game: game(set(`<tile id="0" type="Rock"/>`)+wall+ground+`<group name="g" class="Rock">`+objects("",
			`<object id="1" type="Loot">`+properties("Count=1")+`</object><object id="2" type="spawn" x="10"/>`,
			`<object id="3"><properties><property name="drop" type="class" propertytype="Loot"/></properties></object>`,
			`<object id="4"><properties><property name="all" type="list"><item type="class" propertytype="Loot"/></property></properties></object>`)+`</group>`).with("game.tiled-project", project)},
		{name: "one missing image in many maps", game: game(strings.Replace(plain, "t.png", "gone.png", 1), strings.Replace(plain, "t.png", "./gone.png", 1))},
		{name: "a broken project", game: game("").with("maps/a.tiled-project", "{")},
	} {
		game, err := assets.Load(c.game.fs(), c.collision)
		same(t, messages(err), nil)
		got = append(append(append(got, "# "+c.name), messages(game.Warnings...)...), "")
	}
	sameAsFile(t, got, "testdata/warnings.txt")
}

func TestALinkedFolderOfMapsIsNotSkippedInSilence(t *testing.T) {
	fsys := yard().with("caves/cave.tmx", tmx(1, 1, "")).fs()
	fsys["maps/more"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("../caves")}
	game, err := assets.Load(fsys, assets.Collision{})
	same(t, messages(append(game.Warnings, err)...), []string{"maps/more: a link to a folder is not searched for maps; link each map instead"})
}
