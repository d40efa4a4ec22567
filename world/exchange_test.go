package world

import (
	"encoding/json"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const (
	wear  Var[int] = "wear"
	level Var[int] = "level"
)

func gold(amount int) Bundle { return Bundle{Money: Money{"gold": amount}} }

func goods(list ...Goods) Bundle { return Bundle{Goods: list} }

func worn(item, by int) Goods {
	g := Goods{Item: item, Count: 1}
	wear.Set(&g, by)
	return g
}

// store takes what has to be saved and calls it stored.
func (r *rig) store() *Save {
	save := r.TakeSave(false)
	if save != nil {
		r.Saved(save)
	}
	return save
}

func TestARefusedExchangeChangesNothing(t *testing.T) {
	for name, c := range map[string]struct {
		pay, get Bundle
		want     Refusal
	}{
		"too little money":         {gold(11), goods(Goods{Item: coin, Count: 1}), Lacking},
		"money, but not the goods": {Bundle{Money: Money{"gold": 1}, Goods: []Goods{{Item: axe, Count: 1}}}, gold(5), Lacking},
		"goods with other data":    {goods(worn(sword, 2)), gold(5), Lacking},
		"one sword twice":          {goods(worn(sword, 1), worn(sword, 1)), gold(5), Lacking},
		"no space":                 {gold(1), goods(Goods{Item: sword, Count: InventorySlots}), Full},
		"more than a balance":      {Bundle{}, gold(maxBalance), Full},
		"a negative price":         {gold(-1), Bundle{}, Invalid},
		"a negative gift":          {Bundle{}, gold(-1), Invalid},
		"a negative count":         {goods(Goods{Item: coin, Count: -1}), Bundle{}, Invalid},
		"a nameless currency":      {Bundle{}, Bundle{Money: Money{"": 1}}, Invalid},
		"paying with a Var":        {Bundle{Vars: Vars{"level": []byte("1")}}, Bundle{}, Invalid},
		"a Var that is no JSON":    {Bundle{}, Bundle{Vars: Vars{"level": []byte("{")}}, Invalid},
	} {
		t.Run(name, func(t *testing.T) {
			r := start(t, field(1, 1), nil, pt(0, 0))
			player := r.Player(1)
			player.Exchange(Bundle{}, Bundle{Money: Money{"gold": 10}, Goods: []Goods{worn(sword, 1)}})
			r.store()
			before := toJSON(r.Snapshot())
			equal(t, player.Exchange(c.pay, c.get), c.want)
			equal(t, toJSON(r.Snapshot()), before)
			equal(t, r.TakeSave(false) == nil, true)
		})
	}
}

func TestAnExchangeMakesNothingThatTheGameLacks(t *testing.T) {
	r := start(t, field(1, 1), &Rules{Currencies: []string{"gold"}}, pt(0, 0))
	for fault, get := range map[string]Bundle{`no currency "glod"`: {Money: Money{"glod": 1}}, "no item 99": goods(Goods{Item: 99, Count: 1})} {
		equal(t, r.Player(1).Exchange(Bundle{}, get), Invalid)
		equal(t, r.TakeChanges().Faults[0].Error(), "an exchange is refused, since there is "+fault)
	}
}

func TestWhatIsPaidMakesSpaceForWhatIsGot(t *testing.T) {
	player := start(t, field(1, 1), nil, pt(0, 0)).Player(1)
	player.Give(Stack{sword, InventorySlots})
	equal(t, player.Exchange(goods(Goods{Item: sword, Count: 1}), goods(Goods{Item: coin, Count: 10})), OK)
	equal(t, player.Inventory(InventorySlots), Stack{coin, 10})
}

func TestNobodyPaysWhileTheDatabaseFails(t *testing.T) {
	r := start(t, field(1, 1), nil, pt(0, 0))
	r.play(Turn{CannotSave: true})
	equal(t, r.Player(1).Exchange(Bundle{}, gold(3)), OK) // a kill's reward must not be lost
	equal(t, r.Player(1).Exchange(gold(1), Bundle{}), Unavailable)
}

func TestAnExchangeIsStoredWithTheWorldsVars(t *testing.T) {
	const pot Var[int] = "pot"
	r := start(t, field(1, 1), nil, pt(0, 0))
	r.Player(1).Exchange(Bundle{}, gold(5))
	equal(t, r.store().Checkpoint, nil)

	r.Player(1).Exchange(gold(5), Bundle{})
	pot.Set(r.World, 5)
	reopened := open(t, field(1, 1), nil, r.store().State)
	equal(t, [2]int{pot.Get(reopened.World), reopened.Player(1).Balance("gold")}, [2]int{5, 0})
}

func TestAnExchangedVarShowsAsEachSaveIsStored(t *testing.T) {
	r := start(t, field(1, 1), nil, pt(0, 0))
	player := r.Player(1)
	promote := func(to int) {
		var reward Bundle
		level.Set(&reward, to)
		player.Exchange(Bundle{}, reward)
	}
	level.Set(player, 1)
	promote(2)
	first := r.TakeSave(false)
	promote(3)
	equal(t, level.Get(player), 3)
	equal(t, string(player.shownVar("level")), "1")
	r.Saved(first)
	equal(t, string(player.shownVar("level")), "2")
	equal(t, player.unsaved(), true)
	r.store()
	equal(t, string(player.shownVar("level")), "3")
	equal(t, player.unsaved(), false)
}

func TestTradesKeepTheTotalsInEverySave(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := start(t, field(1, 1), nil, pt(0, 0), pt(0, 0), pt(0, 0))
		kinds := []Goods{{Item: coin, Count: 1}, {Item: sword, Count: 1}, worn(sword, 1), worn(axe, 1)}
		for e := range r.Entities(TypePlayer) {
			e.Exchange(Bundle{}, Bundle{Money: Money{"gold": 9}, Goods: []Goods{kinds[0].counted(15), kinds[1].counted(9), kinds[2].counted(9), kinds[3].counted(4)}})
		}
		database := map[int64]Character{}
		totals := func() map[string]int {
			if save := r.store(); save != nil {
				for _, c := range save.Characters {
					database[c.ID] = c
				}
			}
			sums := map[string]int{}
			for _, c := range database {
				sums["gold"] += c.Balances["gold"]
				for slot := range c.Slots {
					sums[toJSON(slot.counted(1))] += slot.Count
				}
			}
			return sums
		}
		want := totals()
		offer := rapid.Custom(func(t *rapid.T) Bundle {
			b := gold(rapid.IntRange(0, 6).Draw(t, "gold"))
			for _, g := range rapid.SliceOfN(rapid.SampledFrom(kinds), 0, 3).Draw(t, "goods") {
				b.Goods = append(b.Goods, g.counted(rapid.IntRange(1, 4).Draw(t, "count")))
			}
			return b
		})
		for range 20 {
			a, b := r.Player(rapid.Int64Range(1, 3).Draw(t, "a")), r.Player(rapid.Int64Range(1, 3).Draw(t, "b"))
			r.Trade(a, offer.Draw(t, "fromA"), b, offer.Draw(t, "fromB"))
			equal(t, totals(), want)
		}
	})
}

func TestATradeNeedsBothSides(t *testing.T) {
	r := start(t, field(1, 1), nil, pt(0, 0), pt(0, 0))
	ann, bob := r.Player(1), r.Player(2)
	ann.Exchange(Bundle{}, gold(5))
	equal(t, r.Trade(ann, gold(5), bob, goods(worn(sword, 1))), Lacking)
	equal(t, r.Trade(ann, gold(5), ann, Bundle{}), Invalid)
	bob.Exchange(Bundle{}, goods(worn(sword, 1)))
	equal(t, r.Trade(ann, gold(5), bob, goods(worn(sword, 1))), OK)
	equal(t, [3]int{ann.Balance("gold"), bob.Balance("gold"), wear.Get(new(ann.Carried(1)))}, [3]int{0, 5, 1})
}

func TestGoodsStackOnlyWithEqualData(t *testing.T) {
	player := start(t, field(1, 1), nil, pt(0, 0)).Player(1)
	var written Goods
	if err := json.Unmarshal([]byte(`{"item":3,"count":1,"data":{ "wear" : 1 }}`), &written); err != nil {
		t.Fatal(err)
	}
	player.Exchange(Bundle{}, goods(worn(axe, 1), worn(axe, 2), written))
	equal(t, toJSON([]Goods{player.Carried(1), player.Carried(2)}), `[{"item":3,"count":2,"data":{"wear":1}},{"item":3,"count":1,"data":{"wear":2}}]`)
}

func TestDataGoesThroughEquipmentTheGroundAndAPortal(t *testing.T) {
	r := start(t, field(1, 1), nil, pt(0, 0))
	player := r.Player(1)
	player.Exchange(Bundle{}, goods(worn(sword, 1), worn(axe, 2)))
	player.Equip(1)
	player.Equip(2) // puts the sword away
	player.SetWorn(1, worn(axe, 3))
	item := r.Drop(Drop{Stack: Stack{sword, 1}, Data: worn(sword, 4).Data, By: player})
	equal(t, r.DroppedBy(player), 1)
	r.Travel(player, Place{Map: "yard"})

	save := r.TakeSave(true)
	var state State
	if err := json.Unmarshal([]byte(toJSON(save.State)), &state); err != nil {
		t.Fatal(err)
	}
	next := open(t, field(1, 1), nil, state)
	next.play(Turn{Joins: state.Characters})
	player = next.Player(1)
	equal(t, toJSON([]Goods{player.Carried(1), player.Worn(1), next.Entity(item.ID()).Goods()}), toJSON([]Goods{worn(sword, 1), worn(axe, 3), worn(sword, 4)}))
	equal(t, next.DroppedBy(player), 1)
}

func TestTooMuchDataIsRefused(t *testing.T) {
	err := json.Unmarshal([]byte(`{"note":"`+strings.Repeat("x", maxData)+`"}`), new(Data))
	equal(t, err.Error(), "an item's data has 4107 bytes, and may have 4096")
}

func TestASmallerBagKeepsWhatItHeld(t *testing.T) {
	w, err := New(Config{Map: field(1, 1), Resources: &Resources{Items: resources.Items, InventorySlots: 2}}, State{})
	if err != nil {
		t.Fatal(err)
	}
	c := hero(1, pt(0, 0))
	c.Put(Slot{Number: 40, Goods: worn(sword, 1)})
	w.Step(Turn{Joins: []Character{c}})
	player := w.Player(1)
	equal(t, player.Give(Stack{sword, 3}), false)
	equal(t, player.Give(Stack{sword, 2}), true)
	equal(t, toJSON(w.Snapshot().Characters[0].More), `[{"number":40,"item":2,"count":1,"data":{"wear":1}}]`)
	equal(t, player.Exchange(goods(worn(sword, 1)), gold(1)), OK)
}
