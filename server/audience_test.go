package server_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/server"
)

func TestWhoGetsABroadcast(t *testing.T) {
	s := start(t, server.Options{}).echo()
	connected, _ := s.watch()
	var peers []peer
	var sockets []*server.Socket
	for _, rooms := range [][]string{{"red"}, {"red", "blue", "red"}, {"blue", "green"}} {
		peers = append(peers, s.join())
		socket := receive(t, connected)
		socket.Join(rooms...)
		socket.Leave("green")
		sockets = append(sockets, socket)
	}
	for _, c := range []struct {
		audience server.Audience
		want     string
	}{
		{s.All(), "012"},
		{s.To("red"), "01"},
		{s.To("red").To("blue", sockets[1].ID()), "012"},
		{s.To("red").Except("blue"), "0"},
		{s.To(sockets[2].ID()), "2"},
		{s.To("green"), ""},
		{s.To(), ""},
		{sockets[0].Broadcast(), "12"},
		{sockets[1].To("blue"), "2"},
		{s.Of("/other").All(), ""},
	} {
		var got []byte
		for _, socket := range c.audience.Sockets() {
			got = fmt.Append(got, slices.Index(sockets, socket))
		}
		equal(t, string(got), c.want)
		c.audience.Emit("news")
		for i, p := range peers {
			if strings.Contains(c.want, fmt.Sprint(i)) {
				p.expect(`42["news"]`)
			}
			p.alive()
		}
	}
	sockets[1].Disconnect()
	equal(t, s.Socket(sockets[1].ID()), nil)
	equal(t, len(s.To("blue").Sockets()), 1)
	equal(t, fmt.Sprint(sockets[1].Rooms()), "[red blue]")
}

func TestRoomBroadcastsInARowAllArrive(t *testing.T) {
	s := start(t, server.Options{})
	s.OnConnection(func(socket *server.Socket) {
		socket.Join("hall")
		socket.Emit("joined")
	})
	peers := make([]peer, 20)
	for i := range peers {
		peers[i] = s.join()
		peers[i].expect(`42["joined"]`)
	}
	for n := range 5 {
		s.To("hall").Emit("n", n)
	}
	for _, p := range peers {
		p.expect(`42["n",0]`, `42["n",1]`, `42["n",2]`, `42["n",3]`, `42["n",4]`)
	}
}

type counted struct{ times *int }

func (c counted) MarshalJSON() ([]byte, error) {
	*c.times++
	return []byte(`{"ready":true}`), nil
}

func TestABroadcastIsEncodedOnce(t *testing.T) {
	s := start(t, server.Options{})
	peers := []peer{s.join(), s.join()}
	eventually(t, func() bool { return len(s.All().Sockets()) == 2 })
	times := 0
	s.Emit("state", counted{&times})
	for _, p := range peers {
		p.expect(`42["state",{"ready":true}]`)
	}
	equal(t, times, 1)
}

func TestJoiningAsTheLastMemberLeaves(t *testing.T) {
	s := start(t, server.Options{})
	sockets, _ := s.watch()
	s.join()
	s.join()
	inside, outside := receive(t, sockets), receive(t, sockets)
	for range 2000 {
		var both sync.WaitGroup
		both.Go(func() { inside.Leave("room") })
		both.Go(func() { outside.Join("room") })
		both.Wait()
		inside, outside = outside, inside
		equal(t, slices.Equal(s.To("room").Sockets(), []*server.Socket{inside}), true)
	}
}

func TestOnlyVolatileEventsAreDroppedForASlowClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		sockets, _ := s.watch()
		p, socket := s.joinPolling(), <-sockets
		socket.EmitVolatile("in time")
		time.Sleep(time.Second)
		socket.EmitVolatile("late")
		s.All().Volatile().Emit("late")
		socket.Emit("plain")
		equal(t, p.poll().body, "42[\"in time\"]\x1e42[\"plain\"]")
	})
}
