package rooms_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/rooms/roomtest"
)

// The guide, docs/rooms.md, quotes this file and the example.

func TestTheHighestBidOutlastsACrash(t *testing.T) {
	roomtest.Run(t, setUp, func(t *testing.T, s *roomtest.Server) {
		first := s.Connect(nil)
		first.Emit("attend", "vase")
		first.Emit("bid", 5)
		s.Crash()

		second := s.Connect(nil)
		second.Emit("attend", "vase")
		if answer := second.Emit("bid", 4); answer != `{"error":"too low"}` {
			t.Error(answer)
		}
		s.Wait(10 * time.Second)
		if events := second.Events(); !slices.Equal(events, []string{`["sold","socket1",5]`}) {
			t.Error(events)
		}
	})
}

type shop struct{ Sold int }

func charge(_ context.Context, item, _ string) (receipt string, err error) {
	return "paid for " + item, nil
}

func setUpShop(g *rooms.Game) error {
	rooms.Define(g, rooms.Type[shop]{
		Name: "shop", OnDemand: true, Saves: rooms.EveryChange, Expiry: rooms.Forever,
		Events: rooms.Handlers{"buy": func(_ *shop, r *rooms.Room, _ *rooms.Player, item string) { r.Call("charge", item) }},
		Calls: map[string]rooms.Call{"charge": {
			Do: func(ctx context.Context, item string) (receipt string, err error) {
				return charge(ctx, item, rooms.CallID(ctx)) // the service charges once for each id
			},
			Then: func(s *shop, _ *rooms.Room, item, receipt string, err error, ack rooms.Ack) error {
				if err != nil {
					return errors.New("the payment failed")
				}
				s.Sold++
				ack(item, receipt)
				return nil
			},
		}},
		Messages: rooms.Handlers{"sold": func(s *shop, _ *rooms.Room, ack rooms.Ack) { ack(s.Sold) }},
	})
	g.HandleFunc("GET /sold", func(w http.ResponseWriter, r *http.Request) {
		var sold int
		if err := g.Ask(r.Context(), "shop", "main", &sold, "sold"); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, sold)
	})
	g.Identify(func(_ context.Context, c *rooms.Client) (string, error) {
		var auth struct{ Secret, Nickname string }
		if json.Unmarshal(c.Auth(), &auth) != nil || auth.Secret == "" {
			return "", errors.New("give a secret")
		}
		return fmt.Sprintf("%x", sha256.Sum256([]byte(auth.Secret))), c.SetProfile(auth.Nickname)
	})
	g.OnConnection(func(c *rooms.Client) error { return c.Join("shop", "main", nil) })
	return nil
}

func TestARouteAsksARoomWhatItHasSold(t *testing.T) {
	roomtest.Run(t, setUpShop, func(t *testing.T, s *roomtest.Server) {
		sold := func() string {
			response := httptest.NewRecorder()
			s.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/sold", nil))
			return response.Body.String()
		}
		same(t, sold(), "0\n")
		same(t, s.Connect(map[string]string{"secret": "s"}).Emit("buy", "hat"), `"hat","paid for hat"`)
		same(t, sold(), "1\n")
	})
}

type boat struct{ X float64 }

type regatta struct {
	Boats []boat
	Rows  *packets.Tracker[boat] `json:"-"`
}

var regattaType = rooms.Type[regatta]{
	Name: "regatta", TickRate: 20,
	Init: func(s *regatta) { s.Rows = packets.NewTracker(packets.Float(1, func(b boat) float64 { return b.X })) },
	Join: func(s *regatta, _ *rooms.Room, p *rooms.Player, _ json.RawMessage) error {
		s.Boats = append(s.Boats, boat{})
		p.Emit("all boats", s.Rows.Complete())
		return nil
	},
	Resume: func(s *regatta, _ *rooms.Room, p *rooms.Player) { p.Emit("all boats", s.Rows.Complete()) },
	Tick: func(s *regatta, r *rooms.Room, elapsed time.Duration) {
		for id := range s.Boats {
			s.Boats[id].X += 2 * elapsed.Seconds()
			s.Rows.Put(id, s.Boats[id])
		}
		if update, changed := s.Rows.Flush(); changed {
			r.Emit("boats", update)
		}
	},
}

func TestATickSendsDeltaRows(t *testing.T) {
	roomtest.Run(t, func(g *rooms.Game) error {
		rooms.Define(g, regattaType)
		g.OnConnection(func(c *rooms.Client) error { return c.Match("regatta", nil, nil) })
		return nil
	}, func(t *testing.T, s *roomtest.Server) {
		c := s.Connect(nil)
		s.Wait(time.Second)
		events := c.Events()
		same(t, len(events), 21)
		same(t, events[20], `["boats",{"rows":[[0,"1",2]]}]`)
	})
}
