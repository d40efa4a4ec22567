package server_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/server"
)

func TestTimers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, begin := startPiped(t, server.Options{}), time.Now()
		var ticks []time.Duration
		done := make(chan string)
		s.Post(func() {
			every := s.Every(time.Second, func() {
				if ticks = append(ticks, time.Since(begin)); len(ticks) == 2 {
					time.Sleep(2500 * time.Millisecond)
					panic("a bad tick")
				}
			})
			due := s.After(0, func() { t.Error("a stopped timer ran") })
			time.Sleep(time.Millisecond)
			due.Stop()
			s.After(6500*time.Millisecond, every.Stop)
			s.After(10*time.Second, func() { done <- fmt.Sprint(ticks) })
		})
		equal(t, <-done, "[1s 2s 4.5s 5s 6s]")
	})
}

func TestShutdownStopsTimers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.NewLoop().Every(time.Second, func() { t.Error("a timer ran") })
		must(t, s.Shutdown(t.Context()))
		time.Sleep(time.Minute)
	})
}

func TestABusyLoopDelaysNoOther(t *testing.T) {
	s := start(t, server.Options{}).echo()
	entered, release := make(chan bool), make(chan bool)
	s.OnConnection(func(socket *server.Socket) {
		socket.MoveTo(s.NewLoop())
		socket.On("block", func() { entered <- true; <-release })
	})
	busy, other := s.join(), s.join()
	busy.send(`42["block"]`)
	receive(t, entered)
	other.alive()
	close(release)
	busy.alive()
}

func TestOneTurnIsOneWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.OnConnection(func(socket *server.Socket) {
			socket.On("go", func(ack server.Ack) {
				socket.Emit("a")
				time.Sleep(time.Second)
				s.Emit("b")
				ack()
			})
		})
		p := s.join()
		synctest.Wait()
		p.send(`421["go"]`)
		write := make([]byte, 100)
		n, err := p.NetConn().Read(write) // a pipe keeps writes apart
		must(t, err)
		equal(t, strings.Count(string(write[:n]), "\x81"), 3)
	})
}
