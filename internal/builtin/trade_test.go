package builtin_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/tilewire/tilewire/world"
)

func traders(t rapid.TB) (ada, bo hero) {
	r := newRealm(t)
	ada, bo = r.join("Ada", "town", 1), r.join("Bo", "town", 1)
	ada.command("grant", `{"goods":[{"item":1,"count":1,"data":{"wear":3}},{"item":2,"count":5}]}`)
	ada.does("trade", bo.self().ID())
	bo.hears("", `tradeInvitation {"entity":5,"name":"Ada"}`)
	bo.does("trade", ada.self().ID())
	return ada, bo
}

func TestATradeNeedsBothToConfirmWhatTheySee(t *testing.T) {
	ada, bo := traders(t)
	ada.does("offer", `{"slots":[{"slot":1,"count":1},{"slot":2,"count":2}]}`)
	ada.does("confirm", 2)
	bo.does("offer", `{"money":{"gold":7}}`)
	bo.hasVar("tilewire.trade", `{"entity":5,"name":"Ada","revision":3,"mine":{"goods":[],"money":{"gold":7},"confirmed":false},`+
		`"theirs":{"goods":[{"item":1,"count":1,"data":{"wear":3}},{"item":2,"count":2}],"money":{},"confirmed":false}}`)
	bo.does("confirm", 3)
	ada.fails("confirm", 2, "changed")
	bo.owns("10 gold")
	ada.does("confirm", 3)
	ada.owns("17 gold, 2*3")
	bo.owns(`3 gold, 1*1{"wear":3}, 2*2`)
	ada.crash()
	for _, h := range []hero{ada, bo} {
		h.hears("", `tradeEnded {"reason":"done"}`)
		h.hasVar("tilewire.trade", "null")
	}
}

func TestAnOfferIsWhatThePlayerHas(t *testing.T) {
	ada, bo := traders(t)
	ada.fails("offer", `{"slots":[{"slot":2,"count":5},{"slot":2,"count":5}]}`, world.Invalid)
	ada.fails("offer", `{"slots":[{"slot":2,"count":6}]}`, world.Lacking)
	ada.fails("offer", `{"slots":[{"slot":2,"count":-1}]}`, world.Invalid)
	ada.fails("offer", `{"money":{"gold":-1}}`, world.Invalid)
	ada.fails("offer", `{"money":{"gems":1}}`, world.Lacking)
	cy := ada.join("Cy", "town", 1)
	cy.fails("trade", bo.self().ID(), "busy")
	cy.fails("trade", cy.self().ID(), world.Invalid)
	cy.fails("confirm", 1, world.Invalid)
}

func TestHowATradeEnds(t *testing.T) {
	for reason, end := range map[string]func(ada, bo hero){
		"cancelled":    func(ada, _ hero) { ada.does("cancelTrade", 1) },
		"left":         func(ada, _ hero) { ada.logOut() },
		"out-of-range": func(ada, _ hero) { ada.walkTo(14, 0) },
		"died":         func(ada, _ hero) { ada.room().Hurt(ada.self(), nil, 100, false) },
		"lacking": func(ada, _ hero) {
			ada.does("drop", "[1,1]")
			ada.fails("confirm", 2, world.Lacking)
		},
		"full": func(ada, bo hero) {
			bo.command("grant", `{"goods":[{"item":1,"count":4}]}`)
			ada.fails("confirm", 2, world.Full)
		},
		"interrupted": func(ada, bo hero) {
			ada.save(ada.room(), true)
			ada.does("offer", `{}`)
			bo.command("grant", `{"money":{"gold":1}}`)
			ada.does("offer", `{"slots":[{"slot":1,"count":1}]}`)
			ada.self().SetHealth(1)
			ada.does("useItem", 2) // which stores only Ada's view
			ada.crash()
			ada.fails("confirm", 4, world.Invalid)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			ada, bo := traders(t)
			ada.does("offer", `{"slots":[{"slot":1,"count":1}]}`)
			bo.does("confirm", 2)
			end(ada, bo)
			bo.settle()
			bo.hears("", fmt.Sprintf(`tradeEnded {"reason":%q}`, reason))
			bo.hasVar("tilewire.trade", "null")
			equal(t, ada.characters[bo.id].More, nil)
		})
	}
}

func TestTradesAndCrashesKeepTheTotals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ada, bo := traders(t)
		ada.lags = func() bool { return rapid.Bool().Draw(t, "lags") }
		for range 30 {
			pair := rapid.Permutation([]hero{ada, bo}).Draw(t, "order")
			h, other := pair[0], pair[1]
			switch n := rapid.IntRange(1, 3).Draw(t, "n"); rapid.IntRange(0, 9).Draw(t, "act") {
			case 0:
				h.crash()
			case 1, 2:
				h.queue("trade", other.self().ID())
				other.queue("trade", h.self().ID())
			case 3, 4:
				h.queue("offer", fmt.Sprintf(`{"slots":[{"slot":%d,"count":1}],"money":{"gold":%[1]d}}`, n))
			default:
				h.queue("confirm", world.Var[struct{ Revision int }]("tilewire.trade").Get(h.self()).Revision)
			}
			h.tick()
			gold, items := 0, map[int]int{}
			for _, c := range h.characters {
				gold += c.Balances["gold"]
				for slot := range c.Slots {
					items[slot.Item] += slot.Count
				}
			}
			equal(t, []int{gold, items[rpgSword], items[potion]}, []int{20, 1, 5})
		}
	})
}
