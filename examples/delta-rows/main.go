// Delta-rows is a game of free movement that sends only what changed. Its
// client is in docs/porting.md.
//
//	go run ./examples/delta-rows
package main

import (
	"flag"
	"log"
	"time"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/server"
)

type ship struct {
	x, y float64
	name string
}

func main() {
	listen := flag.String("listen", "localhost:3000", "the address to serve on")
	flag.Parse()
	io := server.New(server.Options{})

	tracker := packets.NewTracker(
		packets.Float(1, func(s *ship) float64 { return s.x }),
		packets.Float(1, func(s *ship) float64 { return s.y }),
		packets.Text(func(s *ship) string { return s.name }),
	)
	ships, lastID := map[int]*ship{}, 0
	io.OnConnection(func(s *server.Socket) {
		lastID++
		id, me := lastID, &ship{name: s.Query().Get("name")}
		ships[id] = me
		s.Emit("ships", tracker.Complete())
		s.On("move", func(x, y float64) { me.x, me.y = x, y })
		s.OnDisconnect(func(server.Reason) { delete(ships, id) })
	})
	io.Every(50*time.Millisecond, func() {
		for id, s := range ships {
			tracker.Put(id, s)
		}
		if update, changed := tracker.Flush(); changed {
			io.Emit("ships", update)
		}
	})

	if err := io.ListenAndServe(*listen); err != nil {
		log.Fatal(err)
	}
}
