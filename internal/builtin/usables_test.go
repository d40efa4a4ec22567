package builtin_test

import (
	"image"
	"maps"
	"testing"
	"time"

	"github.com/tilewire/tilewire/world"
)

func TestNoBuiltInRulePutsAPlayerInAShutDoor(t *testing.T) {
	door, beside := image.Rect(0, 0, 8, 1), image.Pt(8, 0)
	hall := &world.Map{Name: "hall", Width: 10, Height: 1, Blocked: make([]bool, 10), Objects: []world.Object{
		{ID: 1, Class: "door", Name: "gate", Area: door},
		{ID: 2, Class: "spawn", Area: image.Rect(0, 0, 9, 1)},
		{ID: 3, Class: "portal", Area: image.Rect(9, 0, 10, 1), Properties: world.Properties{"to": "gate"}},
	}}
	r := newRealm(t)
	game := *r.game // the tests share it
	game.Maps = maps.Clone(game.Maps)
	game.Maps[hall.Name], r.game = hall, &game

	ada := r.join("Ada", hall.Name, 1)
	equal(t, ada.self().Tile(), beside)
	for _, act := range []func(){
		func() { ada.command("move", `{"x":3,"y":0}`) },
		func() { ada.command("move", `{"object":"gate"}`) },
		func() { ada.does("moveTo", "[9,0]") },
		func() { ada.self().Teleport(image.Pt(9, 0)); ada.self().SetHealth(0) },
	} {
		act()
		r.wait(time.Second)
		equal(t, ada.self().Tile(), beside)
	}
}
