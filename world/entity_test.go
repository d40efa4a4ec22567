package world

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"
)

func carried(e *Entity) (stacks []Stack) {
	for slot := 1; e.Inventory(slot).Count > 0; slot++ {
		stacks = append(stacks, e.Inventory(slot))
	}
	return stacks
}

func TestGiveIsAllOrNothing(t *testing.T) {
	player := start(t, field(1, 1), nil, pt(0, 0)).Player(1)
	equal(t, player.Give(Stack{coin, 7}, Stack{sword, 1}, Stack{coin, 7}), true)
	want := []Stack{{coin, 10}, {sword, 1}, {coin, 4}}
	equal(t, carried(player), want)
	for _, impossible := range []Stack{{sword, InventorySlots}, {coin, -1}, {0, 1}} {
		equal(t, player.Give(Stack{coin, 1}, impossible), false)
	}
	equal(t, carried(player), want)
	equal(t, []int{player.Find(sword), player.Find(axe), player.Find(0)}, []int{2, 0, 0})
}

func TestEquippingLosesNothingInAFullInventory(t *testing.T) {
	player := start(t, field(1, 1), nil, pt(0, 0)).Player(1)
	player.Give(Stack{sword, 1})
	equal(t, player.Equip(1), OK)
	player.Give(Stack{axe, 2}, Stack{coin, 10 * (InventorySlots - 1)})
	before := carried(player)
	equal(t, []Refusal{player.Equip(1), player.Unequip(1)}, []Refusal{Full, Full})
	equal(t, carried(player), before)

	player.Take(1, 1)
	equal(t, player.Equip(1), OK)
	equal(t, []int{player.Inventory(1).Item, player.Equipment(1)}, []int{sword, axe})
}

func TestWhoSeesADropAndForHowLong(t *testing.T) {
	r := start(t, field(1, 1), nil, pt(0, 0), pt(0, 0), pt(0, 0))
	item := r.Drop(Drop{Stack: Stack{coin, 1}, Owner: r.Player(1), Reserved: time.Second, HiddenFrom: []*Entity{r.Player(3)}, Lifetime: 2 * time.Second})
	seen := func() []bool {
		return []bool{item.VisibleTo(1), item.VisibleTo(2), item.VisibleTo(3), item.Public(), item.Gone()}
	}
	r.wait(time.Second - tickTime)
	equal(t, seen(), []bool{true, false, false, false, false})
	r.tick()
	equal(t, seen(), []bool{true, true, false, false, false})
	r.wait(time.Second)
	equal(t, item.Gone(), true)
}

func TestNearestPlayerIsLivingAndTheOldestOfEquals(t *testing.T) {
	r := start(t, field(40, 1), nil, pt(18, 0), pt(14, 0), pt(16, 0))
	r.Player(3).SetHealth(0)
	for within, want := range map[int]*Entity{-1: nil, 1: nil, 2: r.Player(1), math.MaxInt: r.Player(1)} {
		equal(t, r.NearestPlayer(pt(16, 0), within) == want, true)
	}
}

func TestWhereAPlayerJoins(t *testing.T) {
	m := drawn("S.#SN")
	m.Objects[1].Name, m.Objects[2].Name = "gate", "nest"
	r := open(t, m, nil, State{})
	for i, c := range []struct {
		place  Place
		want   int
		faults string
	}{
		{Place{Map: "yard", Tile: new(pt(1, 0))}, 1, "[]"},
		{Place{Map: "yard", Tile: new(pt(2, 0))}, 0, "[]"},
		{Place{Map: "gone", Tile: new(pt(1, 0))}, 0, `[a character arrives here, since the game has no map "gone"]`},
		{Place{Map: "yard", Object: "nest"}, 4, "[]"},
		{Place{Map: "yard", Object: "renamed"}, 0, `[a character arrives at a spawn, since the map has no object "renamed"]`},
	} {
		changes := r.play(Turn{Joins: []Character{{ID: int64(i + 1), Place: c.place}}})
		equal(t, fmt.Sprint(changes.Faults), c.faults)
		equal(t, r.Player(int64(i+1)).Tile().X, c.want)
	}
}

func TestVars(t *testing.T) {
	r := start(t, field(1, 1), nil, pt(0, 0))
	player, tags := r.Player(1), []string{"a"}
	Var[[]string]("tags").Set(player, tags)
	Var[bool]("brave").Set(player, true)
	Var[time.Time]("since").Set(player, epoch.In(time.FixedZone("east", 3600)))
	Var[int]("day").Set(r.World, -3)
	tags[0] = "changed"

	r = open(t, r.Map(), nil, r.Snapshot())
	player = r.Player(1)
	equal(t, Var[[]string]("tags").Get(player), []string{"a"})
	equal(t, Var[[]int]("tags").Get(player), nil)
	equal(t, Var[bool]("brave").Get(player), true)
	equal(t, Var[time.Time]("since").Get(player).String(), epoch.String())
	equal(t, Var[time.Time]("unset").Get(player).IsZero(), true)
	equal(t, Var[int]("day").Get(r.World), -3)

	r.TakeChanges()
	Var[bool]("brave").Set(player, true)
	equal(t, ids(r.TakeChanges().Entities), nil)
}

func TestValuesReadOnlyTheirOwnShape(t *testing.T) {
	var ints, pairs, texts []string
	for _, v := range []string{"", "-7", "1.5", "2147483648", "null", `"7"`, "[1, -2]", "[1]", "[1,2,3]", "[[1,2]]", `["1",2]`} {
		if _, ok := Value(v).Int(); ok {
			ints = append(ints, v)
		}
		if _, ok := Value(v).Pair(); ok {
			pairs = append(pairs, v)
		}
		if _, ok := Value(v).Text(); ok {
			texts = append(texts, v)
		}
	}
	equal(t, slices.Concat(ints, pairs, texts), []string{"-7", "[1, -2]", `"7"`})
}
