package hub_test

import (
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/server"
)

func TestARoomOutlivesItsNodeWithoutAReconnection(t *testing.T) {
	together(t, "v1", func(t *testing.T, a, b *node, ada client) {
		bo := b.join("")
		ada.do("add", "1")
		a.stop()
		pass(moment)
		bo.do("add", "2")
		expect(t, "their ends", []string{ada.end(), bo.end()}, []any{comeBack, stillOpen})
		expect(t, "the board", bo.Status().Board, "{red#1 3 [2] [1]}")
	})
}

func TestALostMessageCostsAWholeViewAndNoCallToTheDatabase(t *testing.T) {
	together(t, "v1", func(t *testing.T, a, b *node, ada client) {
		bo := b.join("")
		calls := func() []int { return []int{b.Store.Calls("Seat"), b.Store.Calls("Assign"), a.Store.Calls("Enter")} }
		before := calls()
		a.mute.Store(true)
		ada.do("add", "1")
		a.mute.Store(false)
		pass(time.Second)
		expect(t, "the board", bo.Status().Board, "{red#1 1 [1 2] []}")
		expect(t, "whose link is new", []bool{ada.Status().Resumed, bo.Status().Resumed}, "[false true]")
		expect(t, "calls", calls(), before)
		expect(t, "counted", b.count(inspect.MessagesLost), 1)
	})
}

func TestAClientGetsTheProtocolOfItsRoom(t *testing.T) {
	together(t, "v2", func(t *testing.T, a, b *node, _ client) {
		old, fresh := b.join("token=bo"), a.join("room=blue")
		expect(t, "in the old room, and in a new one", []string{old.Status().Rules, fresh.Status().Rules}, "[v1 v2]")
		old.do("add", "2")
		a.stop()
		pass(moment)
		expect(t, "its end when the room has moved", old.end(), comeBack)
		back := b.join("token=bo").Status()
		expect(t, "its rules and points", []any{back.Rules, back.Points}, "[v2 2]")
	})
}

func TestAnOperatorReachesAnyNodeThroughOne(t *testing.T) {
	together(t, "v1", func(t *testing.T, _, b *node, ada client) {
		answer := must(b.Ask(t.Context(), "a", inspect.Question{Room: &red, Character: 1, Kick: true}))
		expect(t, "kicked, and the room", []any{answer.Kicked, answer.Rooms[0].Room}, "[true red#1]")
		expect(t, "her end", ada.end(), "kicked/"+server.Kicked)
		_, err := b.Ask(t.Context(), "nobody", inspect.Question{})
		expect(t, "a node that is not there", err, `node "nobody" does not answer`)
	})
}
