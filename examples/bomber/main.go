// Bomber serves the untouched client of DmytroVasin/bomber, which loads
// socket.io-client 2.0 from the game's node_modules:
//
//	go run ./examples/bomber -client path/to/bomber
//
// The lobby runs on the server's loop, and each match on a loop of its own.
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/tilewire/tilewire/server"
)

func main() {
	client := flag.String("client", "bomber", "the game's folder")
	listen := flag.String("listen", "localhost:3000", "the address to serve on")
	flag.Parse()
	files := os.DirFS(filepath.Join(*client, "client"))
	boards, err := loadBoards(files)
	if err != nil {
		log.Fatalf("%s: %v", *client, err)
	}
	io := server.New(server.Options{Static: files, ClientScript: *client})
	l := &lobby{io: io, boards: boards}
	io.OnConnection(func(s *server.Socket) {
		v := &visitor{Socket: s}
		l.welcome(v)
		s.OnDisconnect(func(server.Reason) { v.gone() })
	})
	if err := io.ListenAndServe(*listen); err != nil {
		log.Fatal(err)
	}
}

// A visitor is a socket that goes back and forth between lobby and matches.
type visitor struct {
	*server.Socket
	events []string
	gone   func()
}

// handOver moves the visitor to a loop, where only these handlers see it.
func (v *visitor) handOver(loop *server.Loop, handlers map[string]any, gone func()) {
	for _, event := range v.events {
		v.Off(event)
	}
	v.events, v.gone = nil, gone
	for event, handler := range handlers {
		v.On(event, handler)
		v.events = append(v.events, event)
	}
	v.MoveTo(loop)
}
