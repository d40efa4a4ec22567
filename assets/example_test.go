package assets_test

import (
	"fmt"
	"testing/fstest"

	"github.com/tilewire/tilewire/assets"
)

// Load returns what it could read, and every fault.
func Example() {
	// A real game would use os.DirFS or an embed.FS.
	folder := fstest.MapFS{"maps/town.tmx": {Data: []byte(`
		<map width="3" height="1" tilewidth="16" tileheight="16">
			<layer name="collision"><data encoding="csv">1,0,0</data></layer>
			<objectgroup>
				<object id="1" name="gate" type="portal" x="32" y="0">
					<properties><property name="map" value="forest"/></properties>
				</object>
			</objectgroup>
		</map>`)}}

	game, err := assets.Load(folder, assets.Collision{})
	fmt.Println(game.Maps["town"].Blocked)
	fmt.Println(err)
	// Output:
	// [true false false]
	// maps/town.tmx: object 1 "gate": the portal leads to the map "forest", which does not exist
}
