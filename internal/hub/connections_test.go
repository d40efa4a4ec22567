package hub_test

import (
	"errors"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/runner/testdata/tally"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/server"
)

// The ends of a connection, as client.end gives them.
const (
	stillOpen = "/"
	replaced  = "replaced/" + server.Kicked
	comeBack  = "draining/" + server.ForcedClose
)

var errDown = errors.New("the database is down")

func TestAGuestPlaysOnAfterARestart(t *testing.T) {
	alone(t, func(t *testing.T, n *node) {
		guest := n.join("room=blue")
		guest.do("add", "3")
		n.stop()
		expect(t, "its end", guest.end(), comeBack)
		back := n.start("a2", "v1").join("token=" + guest.Status().Guest).Status()
		expect(t, "its board, points and new token", []any{back.Board, back.Points, back.Guest}, "[{blue#1 3 [1] []} 3 ]")
	})
}

func TestPlayersShareARoom(t *testing.T) {
	aroundTheRoom(t, func(t *testing.T, n *node, ada client) {
		bo := n.join("")
		ada.Do("add", "1")
		bo.do("add", "2")
		expect(t, "their boards", []any{ada.Status().Board, bo.Status().Board}, "[{red#1 3 [1 2] []} {red#1 3 [1 2] []}]")
		expect(t, "their points", []int{ada.Status().Points, bo.Status().Points}, "[1 2]")
		expect(t, "who was given a token", []bool{ada.Status().Guest != "", bo.Status().Guest != ""}, "[false true]")
	})
}

func TestOnlyAGoodbyeGivesUpThePlaceAtOnce(t *testing.T) {
	aroundTheRoom(t, func(t *testing.T, n *node, ada client) {
		bo, cy := n.join(""), n.join("")
		bo.End(server.ClientLeft)
		cy.End(server.ForcedClose)
		pass(moment)
		expect(t, "the board", ada.Status().Board, "{red#1 0 [1] [3]}")
	})
}

func TestAPlayerChangesRoomsOnOneConnectionAndItsOldInputsStayBehind(t *testing.T) {
	aroundTheRoom(t, func(t *testing.T, n *node, ada client) {
		bo := n.join("")
		bo.do("add", "2")
		n.Store.Inject("Seat", tally.Delay(time.Second))
		bo.do("go", "blue")
		bo.Do("add", "10")
		pass(2 * time.Second)
		there := bo.Status()
		expect(t, "the two boards", []any{ada.Status().Board, there.Board}, "[{red#1 2 [1] []} {blue#1 0 [2] []}]")
		expect(t, "its points, and its last input", []any{there.Points, there.Sequence, there.Refusal}, "[2 3 unavailable]")
	})
}

func TestASecondLoginReplacesTheFirst(t *testing.T) {
	aroundTheRoom(t, func(t *testing.T, n *node, ada client) {
		again := n.join("token=ada")
		expect(t, "their ends", []string{ada.end(), again.end()}, []any{replaced, stillOpen})
		expect(t, "the board", again.Status().Board, "{red#1 0 [1] []}")
	})
}

func TestASlowReaderIsSentNothingUntilItHasCaughtUp(t *testing.T) {
	aroundTheRoom(t, func(t *testing.T, n *node, ada client) {
		bo := n.join("")
		bo.Stall(true)
		add := func(times int) (events int) {
			before := bo.Status().Events
			for range times {
				ada.do("add", "1")
			}
			return bo.Status().Events - before
		}
		expect(t, "events within its allowance", add(int(maxLag/moment)), int(maxLag/moment))
		add(2)
		bo.Do("add", "100")
		expect(t, "events after it", add(13), 0)
		bo.Stall(false)
		pass(moment)
		expect(t, "the total, once it has read them", bo.Status().Total, 120)
		expect(t, "counted", n.count(inspect.FellBehind), 1)
	})
}

func TestAClientThatDoesNotReadGetsNoMoreReplies(t *testing.T) {
	alone(t, func(t *testing.T, n *node) {
		c := must(n.connect(""))
		c.Stall(true)
		for range 100 {
			c.Emit("rules", nil)
		}
		expect(t, "replies", c.Status().Events, 3)
	})
}

func TestTheJoinTimeoutSparesThoseWhoHaveJoined(t *testing.T) {
	alone(t, func(t *testing.T, n *node) {
		idle, ada := must(n.connect("")), n.join("")
		pass(time.Minute)
		expect(t, "their ends", []string{idle.end(), ada.end()}, []any{"/" + server.ForcedClose, stillOpen})
	})
}

func TestAJoinWaitsForAFailingDatabaseAndAGuestsLoginIsRefused(t *testing.T) {
	alone(t, func(t *testing.T, n *node) {
		n.Store.Inject("Login", tally.Fail(errDown))
		n.Store.Inject("Seat", tally.Fail(errDown))
		_, err := n.connect("token=guest_1")
		expect(t, "a guest's login", err, "unavailable")
		guest, account := n.join(""), n.join("token=ada")
		expect(t, "the node's health", must(n.Ask(t.Context(), n.id, inspect.Question{})).Health, inspect.Health{DatabaseFailing: true})
		n.Store.Inject("Seat", nil)
		pass(time.Second)
		expect(t, "the guest's board", guest.Status().Board, "{red#1 0 [1] []}")
		n.Store.Inject("Login", nil)
		pass(time.Second)
		expect(t, "the account's board", account.Status().Board, "{red#1 0 [1 2] []}")
	})
}

func TestADatabaseCountsAsFailingUntilAWriteSucceeds(t *testing.T) {
	alone(t, func(t *testing.T, n *node) {
		isFailing := func() bool { return must(n.Ask(t.Context(), n.id, inspect.Question{})).Health.DatabaseFailing }
		n.Store.Inject("Seat", tally.Fail(errDown))
		n.Store.Inject("Renew", tally.Fail(&storage.RowError{Row: "nodes id=1", Err: errDown}))
		n.join("").End(server.ClientLeft)
		pass(time.Minute)
		expect(t, "failing, and logged", []bool{isFailing(), n.Logged("nodes id=1") > 1}, "[true true]")
		n.Store.Inject("Renew", nil)
		pass(2 * time.Second)
		expect(t, "failing afterwards", isFailing(), false)
	})
}

func TestACharacterWhosePlaceIsDamagedIsRefusedAndNamed(t *testing.T) {
	alone(t, func(t *testing.T, n *node) {
		n.join("token=ada").End(server.ClientLeft)
		pass(moment)
		n.db.EditCharacter(1, func(c *storage.Character) { c.Place = []byte("{") })
		expect(t, "its end", n.join("token=ada").end(), "broken/"+server.Kicked)
		expect(t, "logged and counted", []any{n.Logged("refused", "characters id=1"), n.count(inspect.CharacterRefused)}, "[1 1]")
	})
}
