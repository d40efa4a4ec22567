package server_test

import "github.com/tilewire/tilewire/server"

func ExampleNamespace_OnServerSideEmit() {
	io := server.New(server.Options{Redis: "redis://localhost:6379"})
	io.OnFetchSockets(func(s *server.Socket) any { return s.Data })
	io.OnServerSideEmit("headcount", func(room string, ack server.Ack) { ack(len(io.To(room).Sockets())) })
}
