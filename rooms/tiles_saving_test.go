package rooms_test

import (
	"image"
	"testing"

	"github.com/tilewire/tilewire/world"
)

func TestAFailingDatabaseRefusesItemInputsAndLosesNothing(t *testing.T) {
	g := startGame(t, nil)
	p := g.join()
	release := g.store.save.shut(t)
	p.do("mint", "3")
	g.store.failing.Store(true)
	release()
	eventually(t, "the save has failed", func() bool { return g.status().Health.UnsavedRooms == 1 })
	if drop, walk := p.do("drop", "[1,1]"), p.do("moveTo", "[2,1]"); drop != "unavailable" || walk != "" || p.coins() != 0 {
		t.Errorf("the drop got %q and the walk %q, with %d coins told", drop, walk, p.coins())
	}
	g.store.failing.Store(false)
	p.until(func() bool { return p.coins() == 3 })
}

func TestAPortalMovesThePlayerAndItsItemsOnce(t *testing.T) {
	g := startGame(t, func(c *setup) {
		c.Maps["yard"] = field("yard", 8, world.Object{Class: "portal", Area: image.Rect(2, 1, 3, 2), Properties: world.Properties{"map": "cave"}})
		c.Maps["cave"] = field("cave", 8)
	})
	ada, left, ahead := g.join(), g.join(), g.join("map", "cave")
	id := ada.Self.ID
	release := g.store.save.shut(t)
	ada.do("mint", "1")
	ada.do("moveTo", "[2,1]")
	left.until(func() bool { return left.Entities[id] == nil })
	if ahead.do("stop", "1"); len(ahead.Entities) != 1 {
		t.Fatal("it arrived before its leaving was stored")
	}
	release()
	ada.until(func() bool { return ada.Map == "cave" && ada.coins() == 1 })
	ahead.until(func() bool { return len(ahead.Entities) == 2 })
	g.awaitPopulation(3)
}

func TestAReplacedMapKeepsItsPlayersAndAnAddedOneCanBeEntered(t *testing.T) {
	g := startGame(t, nil)
	p := g.join()
	p.do("mint", "2")
	p.do("moveTo", "[2,1]")
	p.until(func() bool { return p.Self.Tile.X == 2 })

	g.SetMaps(map[string]*world.Map{"yard": field("yard", 8), "cave": field("cave", 8)})
	p.until(func() bool { return p.MapInits == 2 })
	if p.do("stop", "1"); p.Self.Tile.X != 2 || p.coins() != 2 || p.do("moveTo", "[20,1]") == "" {
		t.Errorf("it is at %v with %d coins, and was refused %v", p.Self.Tile, p.coins(), p.refused)
	}
	if newcomer := g.join("map", "cave"); newcomer.Map != "cave" {
		t.Errorf("a newcomer started in %s", newcomer.Map)
	}
}
