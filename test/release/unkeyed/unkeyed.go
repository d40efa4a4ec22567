// Package unkeyed compiles only while the small structs that programs write without
// keys, as in world.Stack{1, 5}, keep their fields in order and gain none. apidiff allows both.
package unkeyed

import "github.com/tilewire/tilewire/world"

var (
	_ = world.Stack(struct{ Item, Count int }{})
	_ = world.Origin(struct{ Object, Index int }{})
	_ = world.Mark(struct {
		Origin world.Origin
		Until  int64
	}{})
	_ = world.Loot(struct {
		Item, Count int
		Chance      *float64
	}{})
	_ = world.Decoration(struct {
		Tile uint32
		X, Y int
	}{})
	_ = world.Refused(struct {
		Character int64
		Sequence  int
		Reason    world.Refusal
	}{})
)
