package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/internal/builtin"
	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// The first version wrote these files when it was stopped in play. Never
// write them anew: they stand for the data that people already have.
const format1 = "testdata/format1"

func TestTheFirstFormatOpensWhole(t *testing.T) {
	onBoth(t, func(d *database) {
		if d.dir == "" {
			d.exec(string(must(os.ReadFile(format1 + "/postgres.sql"))))
		} else {
			d.ok(os.WriteFile(filepath.Join(d.dir, "tilewire.db"), must(os.ReadFile(format1+"/tilewire.db")), 0o600))
		}
		s := d.start()
		d.equal(must(s.Occupied(d.Context())), []host.Room{town})
		resources := must(s.Resources(d.Context(), world.Resources{}))
		d.equal([]int{len(resources.Items), len(resources.Monsters), len(resources.Medals)}, []int{2, 2, 1})

		state := d.state(s, town)
		d.equal(len(state.Characters), 1)
		ada := state.Characters[0]
		d.equal(ada.Inventory, [world.InventorySlots]world.Stack{1: {Item: 2, Count: 4}})
		d.equal(ada.Equipment, [world.EquipmentSlots]int{1})
		d.equal(ada.Medals, []int{1})

		game := must(assets.Load(os.DirFS(format1+"/game"), assets.Collision{}))
		w := must(world.New(world.Config{Map: game.Maps["town"], Resources: resources, Rules: builtin.Rules()}, state))
		w.Step(world.Turn{Now: w.Now().Add(time.Millisecond)}) // which would restock what is not marked as spent
		var entities []string
		for _, kind := range []world.Type{world.TypePlayer, world.TypeMonster, world.TypeItem, world.TypeUsable} {
			for e := range w.Entities(kind) {
				entities = append(entities, fmt.Sprintf("%v %q at %v, health %d, state %d, %v", kind, e.Name(), e.Tile(), e.Health(), e.State(), e.Stack()))
			}
		}
		d.equal(entities, []string{
			`player "Ada" at (3,2), health 100, state 0, {0 0}`,
			`monster "" at (1,2), health 995, state 0, {0 0}`,
			`item "" at (1,1), health 0, state 0, {2 3}`,
			`usable "" at (1,0), health 0, state 1, {0 0}`,
			`usable "" at (0,1), health 0, state 1, {0 0}`,
		})
	})
}
