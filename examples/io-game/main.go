// Io-game serves the untouched client of vzhou842/example-.io-game, which
// bundles socket.io-client 4.4. Run `npm run build` in its folder first.
//
//	go run ./examples/io-game -client path/to/example-.io-game
package main

import (
	"flag"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/tilewire/tilewire/server"
)

const stepsPerSecond = 60 // every second one is sent

func main() {
	client := flag.String("client", "example-.io-game", "the game's folder")
	listen := flag.String("listen", "localhost:3000", "the address to serve on")
	flag.Parse()
	io := server.New(server.Options{
		Static:  os.DirFS(filepath.Join(*client, "dist")),
		Handler: http.FileServer(http.Dir(filepath.Join(*client, "public"))),
		Limits:  server.Limits{SendBuffer: 256 << 10}, // an update in a crowd is tens of kilobytes
	})

	var a arena
	io.OnConnection(func(s *server.Socket) {
		me := &ship{socket: s}
		s.On("join_game", func(name string) { a.join(me, name) })
		s.On("input", me.steer)
		s.OnDisconnect(func(server.Reason) { a.leave(me) })
	})

	var u updater
	last, steps := time.Now(), 0
	io.Every(time.Second/stepsPerSecond, func() {
		now := time.Now()
		for _, dead := range a.step(now.Sub(last).Seconds()) {
			dead.socket.Emit("dead")
		}
		if last, steps = now, steps+1; steps%2 == 0 {
			u.send(&a, now)
		}
	})
	if err := io.ListenAndServe(*listen); err != nil {
		log.Fatal(err)
	}
}
