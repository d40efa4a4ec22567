package world

import (
	"encoding/json"
	"image"
	"slices"
)

// actionAtTile wraps another input. The world handles it itself, unless the rules have an input of that name.
const actionAtTile = "atTile"

const (
	maxWaiting     = 64  // anchored inputs of one player
	maxAnchorBytes = 256 // of an atTile's value
	farthestAnchor = 256 // steps of a path in which an anchor is looked for
	farthestBack   = 8   // steps that a key walks back to a tile that it has overshot
)

// anchored is an input that takes effect on a tile of the player's walk. A client that predicts is ahead of
// the world, and its inputs take more or less time to come, so only a tile makes both turn at the same place.
type anchored struct {
	Tile     image.Point `json:"tile"`
	Sequence int         `json:"sequence,omitempty"`
	Action   string      `json:"action"`
	Value    []byte      `json:"value,omitempty"`
}

func changesWalk(action string) bool {
	return action == actionMoveTo || action == actionStop || action == actionSteer
}

// anchor takes an atTile, whose value is [x, y, action, value].
func (e *Entity) anchor(in *Input) Refusal {
	var parts []json.RawMessage
	value, err := json.Marshal(in.Value) // as a recording spells it, since a replay must keep the same bytes
	if err != nil || len(value) > maxAnchorBytes || json.Unmarshal(value, &parts) != nil || len(parts) != 4 {
		return Invalid
	}
	x, xOK := Value(parts[0]).Int()
	y, yOK := Value(parts[1]).Int()
	action, _ := Value(parts[2]).Text()
	switch tile := image.Pt(x, y); {
	case !xOK || !yOK || action != actionSteer && e.world.config.Rules.Inputs[action] == nil:
		return Invalid
	case len(e.body.Waiting) >= maxWaiting:
		return TooFast
	default:
		e.body.Waiting = append(e.body.Waiting, anchored{tile, in.Sequence, action, parts[3]})
		e.performDue()
		return OK
	}
}

// performDue handles the waiting inputs, in order, as far as they have nothing left to wait for.
func (e *Entity) performDue() {
	for len(e.body.Waiting) > 0 && !e.gone {
		in := &e.body.Waiting[0]
		walks := changesWalk(in.Action)
		switch {
		case walks && in.Tile == e.NextTile(): // a walk changes where the step under way ends
			e.performNext()
		case e.boundFor(in.Tile):
			return
		case walks && e.owesStep(in):
			in.Tile = in.Tile.Add(steps[e.body.Key.Direction])
		case walks && in.Tile == e.Tile():
			e.fromLastTile(e.performNext)
		case walks && e.overshot(in.Tile):
			e.fromLastTile(func() { e.askToMove(in.Sequence, in.Tile) })
			if e.body.Key.Held { // the rule does not let it back
				e.performNext()
			}
		default:
			e.performNext()
		}
	}
}

func (e *Entity) performNext() {
	in := e.body.Waiting[0]
	if e.body.Waiting = e.body.Waiting[1:]; len(e.body.Waiting) == 0 {
		e.body.Waiting = nil
	}
	e.world.refuse(e, in.Sequence, e.ask(in.Sequence, in.Action, in.Value))
}

// boundFor reports whether the walk has yet to reach a tile, or may have once its path is found.
func (e *Entity) boundFor(tile image.Point) bool {
	k, key, at := &e.body.Walk, e.body.Key, e.NextTile()
	if at == tile {
		return k.Arrives != 0
	}
	if key.Held {
		_, straight := stepsTo(tile, at, key.Direction)
		return straight && k.Going
	}
	for _, direction := range slices.Backward(k.Path[max(0, len(k.Path)-farthestAnchor):]) {
		if at = at.Add(steps[direction]); at == tile {
			return true
		}
	}
	return k.Wish.Made != 0
}

// keyedSteps is how many steps the held key has completed.
func (e *Entity) keyedSteps() int {
	if e.body.Walk.Arrives != 0 {
		return e.body.Key.Steps - 1
	}
	return e.body.Key.Steps
}

// owesStep reports whether an input ends a tap on the tile where that began, and so would undo its one step.
func (e *Entity) owesStep(in *anchored) bool {
	key := e.body.Key
	past, straight := stepsTo(e.Tile(), in.Tile, key.Direction)
	return isRelease(in.Action, in.Value) && key.Fresh && straight && past == e.keyedSteps()
}

// overshot reports whether the held key has just carried the player past a tile.
func (e *Entity) overshot(tile image.Point) bool {
	past, straight := stepsTo(e.Tile(), tile, e.body.Key.Direction)
	return e.body.Key.Held && straight && past <= min(e.keyedSteps(), farthestBack)
}

// fromLastTile runs a late input as if the step under way had not begun. If the input changes the walk, that
// step is taken back and the time spent on it is lost, so no speed is gained. A rule's own walk is never taken back.
func (e *Entity) fromLastTile(change func()) {
	k := &e.body.Walk
	arrives, direction := k.Arrives, byte(e.Direction())
	if arrives == 0 || k.Sequence == 0 {
		change()
		return
	}
	k.Arrives, k.Path = 0, append(k.Path, direction)
	wished := k.Wish
	change()
	if last := len(k.Path) - 1; last >= 0 && k.Path[last] == direction && (k.Wish == wished || k.Wish.Made == 0) {
		k.Arrives, k.Path = arrives, k.Path[:last]
	}
}

// guide lets a player's waiting inputs and held key decide its next step.
func (e *Entity) guide() {
	e.performDue()
	if k := &e.body.Walk; k.Arrives == 0 && !e.gone {
		e.keepSteering()
		e.routeNearby()
	}
}

func (e *Entity) guided() bool { return e.body.Key.Held || len(e.body.Waiting) > 0 }
