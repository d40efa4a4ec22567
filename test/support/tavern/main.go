// Tavern is the port of tavern.mjs.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"time"

	"github.com/tilewire/tilewire/server"
)

func main() {
	routes := http.NewServeMux()
	io := server.New(server.Options{Handler: routes, PingInterval: 500 * time.Millisecond, PingTimeout: time.Second})
	players := map[string]*server.Socket{}
	routes.Handle("/", io.Route(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(slices.Sorted(maps.Keys(players))) // to memory
	}))

	io.Use(func(s *server.Socket) error {
		if s.Query().Get("name") == "banned" {
			return &server.ConnectError{Message: "banned", Data: map[string]int{"days": 3}}
		}
		return nil
	})

	io.OnConnection(func(s *server.Socket) {
		name := s.Query().Get("name")
		if old := players[name]; old != nil {
			old.DisconnectNow()
		}
		players[name] = s
		s.OnDisconnect(func(server.Reason) { delete(players, name) })
		serve(io, s, name)
	})

	io.OfMatching(regexp.MustCompile(`^/table-\d+$`).MatchString, func(table *server.Namespace) {
		table.OnConnection(func(s *server.Socket) {
			table.Emit("seated", table.Name(), len(table.All().Sockets()))
			s.On("close", func() { io.DeleteNamespace(table.Name()) })
		})
	})

	if err := io.ListenAndServe("127.0.0.1:0"); err != nil {
		log.Fatal(err)
	}
}

func serve(io *server.Server, s *server.Socket, name string) {
	gold := 0
	s.Use(func(event string, _ []json.RawMessage, _ server.Ack) error {
		if event == "buy" && gold == 0 {
			return errors.New("no gold")
		}
		return nil
	})
	s.On("error", func(err error) { s.Emit("refused", err.Error()) })
	s.Once("load", func(ack server.Ack) {
		server.Await(s, func(context.Context) (int, error) { return len(name), nil }, func(loaded int, _ error) {
			gold = loaded
			ack(gold)
		})
	})
	s.On("buy", func(ack server.Ack) { gold--; ack(gold) })

	hush := s.AddListener("toast", func() { s.Emit("cheers") })
	s.On("toast", func(ack server.Ack) { ack() })
	s.On("hush", hush)
	s.On("order", func() {
		s.EmitWithAck(server.NoTimeout, "which?", func(err error, drink string) {
			if err == nil {
				s.Emit("served", drink)
			}
		})
	})

	sips := 0
	s.On("sip", func() { sips++ })
	s.On("count", func(ack server.Ack) { ack(sips) })

	s.On("sit", func(room string, ack server.Ack) { s.Join(room); ack() })
	s.On("disconnecting", func(reason server.Reason) {
		for _, room := range s.Rooms() {
			s.To(room).Emit("leaving", name, reason, len(io.To(room).Sockets()))
		}
	})
}
