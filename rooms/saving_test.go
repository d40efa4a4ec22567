package rooms

import (
	"image"
	"strconv"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

func TestASlowDatabaseDelaysOnlyTheReceipt(t *testing.T) {
	g := startGame(t, nil)
	ada, bo := g.join(), g.join()
	ada.do("mint", "3")
	ada.until(func() bool { return ada.coins() == 3 })

	release := g.store.save.shut(t)
	ada.do("drop", "[1,2]")
	ada.do("moveTo", "[3,1]")
	ada.until(func() bool { return ada.Self.Tile.X == 3 })
	bo.until(func() bool { return bo.Entities[ada.Self.ID].Tile.X == 3 })
	if ada.coins() != 3 || len(bo.sees("item")) != 0 {
		t.Fatalf("before the save, Ada is told of %d coins and Bo of %d on the ground", ada.coins(), len(bo.sees("item")))
	}
	release()
	ada.until(func() bool { return ada.coins() == 1 })
	bo.until(func() bool { return len(bo.sees("item")) == 1 })
	if len(bo.Inventory) != 0 {
		t.Errorf("Bo was told of the inventory %v", bo.Inventory)
	}
}

func TestAFailingDatabaseRefusesItemInputsAndLosesNothing(t *testing.T) {
	g := startGame(t, nil)
	p := g.join()
	release := g.store.save.shut(t)
	p.do("mint", "3")
	g.store.failing.Store(true)
	release()
	if drop, walk := p.do("drop", "[1,1]"), p.do("moveTo", "[2,1]"); drop != "unavailable" || walk != "" || p.coins() != 0 {
		t.Errorf("the drop got %q and the walk %q, with %d coins told", drop, walk, p.coins())
	}
	g.store.failing.Store(false)
	p.until(func() bool { return p.coins() == 3 })
}

func TestAPortalMovesThePlayerAndItsItemsOnce(t *testing.T) {
	g := startGame(t, func(c *host.Config) {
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

func TestAHiddenDropIsInNoneOfThePlayersBytes(t *testing.T) {
	const secret = 987654
	g := startGame(t, func(c *host.Config) {
		c.Rules.Inputs["hideFrom"] = func(w *world.World, player *world.Entity, v world.Value) world.Refusal {
			id, _ := v.Int()
			w.Drop(world.Drop{Stack: world.Stack{Item: secret, Count: 1}, Tile: player.Tile(), HiddenFrom: []*world.Entity{w.Entity(id)}})
			return world.OK
		}
	})
	ada, bo := g.join(), g.join()
	ada.do("hideFrom", strconv.Itoa(bo.Self.ID))
	ada.until(func() bool { return len(ada.sees("item")) == 1 })
	bo.Send("resync", "1")
	for last := must(bo.Send("stop", "1")); bo.MapInits < 2 || bo.Sequence < last; {
		if event := must(bo.Read()); strings.Contains(event, strconv.Itoa(secret)) {
			t.Fatal("Bo was sent " + event)
		}
	}
}
