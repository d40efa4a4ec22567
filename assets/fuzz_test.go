package assets_test

import (
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/tilewire/tilewire/assets"
)

// checkPromises loads a game and holds it to what package world relies on.
func checkPromises(t *testing.T, folder files) {
	collision := assets.Collision{Layers: []string{"collision,*wall*"}, Shapes: true}
	game, err := assets.Load(folder.fs(), collision)
	_, again := assets.Load(folder.fs(), collision)
	same(t, messages(again), messages(err))
	if _, err := json.Marshal(game.Resources); err != nil {
		t.Error(err)
	}
	for _, m := range game.Maps {
		if len(m.Blocked) != m.Width*m.Height || !json.Valid(m.Tilesets) {
			t.Errorf("%d×%d has %d tiles and the tilesets %s", m.Width, m.Height, len(m.Blocked), m.Tilesets)
		}
		if m.Appearance != nil {
			var appearance struct{ Layers []struct{ Type string } }
			same(t, json.Unmarshal(m.Appearance, &appearance), nil)
			counts := map[string]int{}
			for _, layer := range appearance.Layers {
				counts[layer.Type]++
			}
			same(t, counts["tilelayer"], len(m.Layers))
			same(t, counts["objectgroup"], len(slices.Compact(slices.Clone(m.DecorationLayers))))
		}
		same(t, len(m.DecorationLayers), len(m.Decorations))
		for _, layer := range m.Layers {
			same(t, len(layer), len(m.Blocked))
		}
		seen := map[int]bool{}
		for _, o := range m.Objects {
			if o.ID < 1 || seen[o.ID] || o.Area.Empty() || !o.Area.In(m.Bounds()) {
				t.Errorf("bad object %+v", o)
			}
			seen[o.ID] = true
		}
	}
}

// FuzzMap also reads its input as a tileset and as a template of another map.
func FuzzMap(f *testing.F) {
	all := layouts()
	for name, folder := range ponds() {
		all["pond in "+name] = folder
	}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		for _, file := range slices.Sorted(maps.Keys(all[name])) {
			f.Add(all[name][file])
		}
	}
	f.Add(infinite(data(`encoding="csv"`, chunk(-3, 2)+chunk(4, 5)))["maps/a.tmx"])
	f.Add(tmx(9, 9, `<objectgroup name="collision"><object width="40" height="20" rotation="30"><ellipse/></object>
		<object type="spawn"><polygon points="0,0 90,10 20,70"/></object></objectgroup>`))
	f.Add(tmx(3, 1, shaped(`fillmode="preserve-aspect-fit"`, 20, 10, `<object width="9" height="20"><capsule/></object>`)+tiles("ground", "0,2684354561,0")+
		`<objectgroup><object gid="1" y="10" rotation="10"/></objectgroup>`))
	f.Add(project)
	f.Fuzz(func(t *testing.T, text string) {
		checkPromises(t, files{"resources.json": resources, "a.tiled-project": text, "maps/a.tmx": text,
			"maps/b.tmx": tmx(2, 2, `<tileset firstgid="1" source="a.tmx"/><objectgroup><object template="a.tmx"/><object gid="2" y="9"/></objectgroup>`)})
	})
}

func FuzzResources(f *testing.F) {
	for _, text := range []string{resources, soundStory, faultyStory, faultySections} {
		f.Add(text)
	}
	f.Add(`{"monsters":{"1":{"loot":[{"item":1,"chance":0.5}]}},"medals":{"1":{"monster":1}},"abilities":{"1":{"range":2}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		checkPromises(t, yard(object(1, "chest", 1, "items=1*3, Potion"), object(2, "monster", 1, "monster=Rat"), object(3, "npc", 1, "npc=Mara")).with("resources.json", text))
	})
}
