package hub_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/server"
)

// refusal returns a query's connect error.
func (n *node) refusal(query string) string {
	_, err := n.connect(query)
	return fmt.Sprint(err)
}

func (n *node) characterOf(account string) int64 {
	return must(n.Store.Identify(n.t.Context(), storage.AccountPrefix+account)).Character
}

func (n *node) players() (players int) {
	for _, room := range must(n.Ask(n.t.Context(), n.id, inspect.Question{})).Rooms {
		players += room.Players
	}
	return players
}

func TestAnAddressMakesOnlySoManyGuests(t *testing.T) {
	for school, neighbour := range map[string]string{"192.0.2.1": "192.0.2.1", "2001:db8::1": "2001:db8::2"} {
		alone(t, func(t *testing.T, n *node) {
			from := "address=" + school
			late := must(n.connect(from))
			var pupil client
			for range guestsPerAddress {
				pupil = n.join(from)
				expect(t, "a pupil's end", pupil.end(), "/")
			}
			late.Emit("join", nil)
			expect(t, "one that connected in time, and joined too late", late.end(), "draining/forced close")
			expect(t, "one more", n.refusal("address="+neighbour), "too many new guests")
			expect(t, "refusals counted", n.count(inspect.GuestRefused), int64(1))
			for _, query := range []string{from + "&token=" + pupil.Status().Guest, from + "&token=ada", "address=2001:db8:1::1"} {
				expect(t, query, n.join(query).end(), "/")
			}
			pass(time.Hour / guestsPerAddress)
			expect(t, "one more, later", n.refusal(from), "<nil>")
		})
	}
}

func TestFewGuestsThatNeverPlayedKeepTheirSeats(t *testing.T) {
	alone(t, func(t *testing.T, n *node) {
		var idlers []client
		for range guestsPerAddress + 10 { // loopback may make any number
			idlers = append(idlers, n.join("address=127.0.0.1"))
		}
		player := n.join("address=127.0.0.1")
		player.do("add", "1")
		for _, c := range append(idlers, player) {
			c.End(server.TransportClose)
			pass(period)
		}
		pass(moment)
		expect(t, "seats kept", n.players(), 20+1)
		for _, c := range idlers {
			expect(t, "an idler's return", n.refusal("token="+c.Status().Guest), "<nil>")
		}
	})
}

func TestASweptGuestStartsAgainUnderItsToken(t *testing.T) {
	alone(t, func(t *testing.T, n *node) {
		const longAgo = "token=guest_SWEPT_1"
		first := n.join(longAgo)
		first.do("add", "3")
		expect(t, "the token that it was told", first.Status().Guest, "")
		expect(t, "its count", n.join(longAgo).Status().Points, 3)
	})
}

func TestAGuestWhoSignsInKeepsItsCharacter(t *testing.T) {
	aroundTheRoom(t, func(t *testing.T, n *node, _ client) {
		guest := n.join("name=Bo")
		guest.do("add", "3")
		token := guest.Status().Guest

		expect(t, "an account that has a character", n.join("token=ada&guest="+token).Status().Points, 0)
		expect(t, "the guest after that", guest.end(), "/")

		for range 2 {
			expect(t, "a new account", n.join("token=bo&name=Bo&guest="+token).Status().Points, 3)
		}
		expect(t, "the guest after that", guest.end(), "replaced/server namespace disconnect")
		expect(t, "its token", n.refusal("token="+token), "bad token")
		expect(t, "another account with that token", n.join("token=cy&guest="+token).Status().Points, 0)
	})
}

func TestAGuestSignsInOnAnotherNode(t *testing.T) {
	together(t, "v2", func(t *testing.T, a, b *node, _ client) {
		guest := a.join("")
		guest.do("add", "3")
		expect(t, "the account", b.join("token=bo&guest="+guest.Status().Guest).Status().Points, 3)
		expect(t, "the guest", guest.end(), "replaced/server namespace disconnect")
	})
}

func TestANameIsTakenOnEveryNode(t *testing.T) {
	together(t, "v1", func(t *testing.T, a, b *node, _ client) {
		slow := must(b.connect("name=zoë"))
		zoe := a.join("name=Zoë")
		slow.Emit("join", nil)
		pass(moment)
		expect(t, "the loser of a race", slow.end(), "name is taken/server namespace disconnect")
		for _, query := range []string{"name=ZOË", "name=Zoe\u0308", "name=Zoë\u200d", "name=Ｚoë&token=bo"} {
			expect(t, query, b.refusal(query), "name is taken")
		}
		for _, query := range []string{"name=Zoë&token=" + zoe.Status().Guest, "name=Zoë&token=ada", "name=Zoe", "", ""} {
			expect(t, query, b.join(query).end(), "/")
		}
	})
}

func TestWhatHappensBetweenConnectAndJoinHolds(t *testing.T) {
	for want, act := range map[string]func(*node, int64) error{
		"banned":  func(n *node, id int64) error { return n.Store.Ban(n.t.Context(), storage.Ban{Character: id}, "") },
		"deleted": func(n *node, id int64) error { return n.Store.Delete(n.t.Context(), id) },
	} {
		alone(t, func(t *testing.T, n *node) {
			n.join("token=ada").End(server.ClientLeft)
			pass(moment)
			ada := must(n.connect("token=ada"))
			expect(t, "the call", act(n, n.characterOf("ada")), nil)
			ada.Emit("join", nil)
			pass(moment)
			expect(t, "its end", ada.end(), want+"/server namespace disconnect")
			expect(t, "lines in the log", n.Logged("turned away a character that is "+want), 1)
		})
	}
}
