package rooms_test

import (
	"errors"
	"time"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/rooms"
)

type auction struct {
	Bid    int
	Bidder string
	Hammer rooms.Timer
}

func setUp(g *rooms.Game) error {
	rooms.Define(g, rooms.Type[auction]{
		Name: "auction", OnDemand: true, Saves: rooms.EveryChange, Expiry: time.Minute,
		Events:   rooms.Handlers{"bid": (*auction).bid},
		Messages: rooms.Handlers{"sell": (*auction).sell},
	})
	g.On("attend", func(c *rooms.Client, lot string) error { return c.Join("auction", lot, nil) })
	return nil
}

func (a *auction) bid(r *rooms.Room, p *rooms.Player, amount int) error {
	if amount <= a.Bid {
		return errors.New("too low")
	}
	r.Cancel(a.Hammer)
	a.Bid, a.Bidder, a.Hammer = amount, p.ID(), r.After(10*time.Second, "sell")
	r.Emit("bid", a.Bid)
	return nil
}

func (a *auction) sell(r *rooms.Room) {
	r.Emit("sold", a.Bidder, a.Bid)
	r.Close()
}

// An auction that outlasts a crash. Run it with the argument serve. A client emits "attend", and then "bid".
func Example() {
	tilewire.Main(tilewire.Game{Rooms: setUp})
}
