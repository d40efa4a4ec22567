// Package rooms gives a game rooms of its own types. A room is a state struct
// and handlers, which run one at a time, so they need no locks. Tilewire finds it
// a node, brings its players to it from any node, stores it, and moves it when
// its node stops. Clients are stock Socket.IO clients, and the events are the game's own.
//
//	type counter struct{ Count int }
//
//	func main() { tilewire.Main(tilewire.Game{Rooms: setUp}) }
//
//	func setUp(g *rooms.Game) error {
//		rooms.Define(g, rooms.Type[counter]{
//			Name: "counter", OnDemand: true, Saves: rooms.EveryChange, Expiry: rooms.Forever,
//			Events: rooms.Handlers{"add": func(c *counter, r *rooms.Room, p *rooms.Player, n int) {
//				c.Count += n
//				r.Emit("count", c.Count)
//			}},
//		})
//		g.OnConnection(func(c *rooms.Client) error { return c.Join("counter", "main", nil) })
//		return nil
//	}
//
// The guide is docs/rooms.md.
package rooms
