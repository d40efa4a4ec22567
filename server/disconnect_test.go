package server_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tilewire/tilewire/server"
)

func TestWhenTheDisconnectHandlersRun(t *testing.T) {
	for want, end := range map[string]func(*server.Socket, peer){
		"returned; disconnecting in 1; server namespace disconnect in 0": func(socket *server.Socket, _ peer) { socket.Disconnect() },
		"disconnecting in 1; server namespace disconnect in 0; returned": func(socket *server.Socket, _ peer) { socket.DisconnectNow() },
		"disconnecting in 1; transport close in 0; returned": func(socket *server.Socket, p peer) {
			p.send(`42["late"]`)
			p.Close()
			synctest.Wait()
			socket.DisconnectNow()
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := startPiped(t, server.Options{})
			var steps []string
			note := func(step any) { steps = append(steps, fmt.Sprint(step, " in ", len(s.To("hall").Sockets()))) }
			s.OnConnection(func(socket *server.Socket) {
				socket.Join("hall")
				socket.On("late", func() { note("late") })
				socket.On("disconnecting", func() { note("disconnecting"); socket.DisconnectNow() })
				socket.OnDisconnect(func(reason server.Reason) { note(string(reason)) })
			})
			p := s.join()
			p.send(`42["disconnecting"]`) // a client cannot raise it
			synctest.Wait()
			done := make(chan bool)
			s.Post(func() {
				end(s.All().Sockets()[0], p)
				steps = append(steps, "returned")
				close(done)
			})
			<-done
			p.Close()
			must(t, s.Shutdown(t.Context()))
			equal(t, strings.Join(steps, "; "), want)
		})
	}
}

func TestASocketThatIgnoresDisconnectingLeavesItsRoomsAtOnce(t *testing.T) {
	s := start(t, server.Options{})
	left := make(chan int)
	s.OnConnection(func(socket *server.Socket) {
		socket.Join("hall")
		socket.Disconnect()
		left <- len(s.To("hall").Sockets())
	})
	s.join()
	equal(t, receive(t, left), 0)
}
