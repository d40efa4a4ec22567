package server_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tilewire/tilewire/server"
)

// slowWork returns work that takes d, unless its context ends first.
func slowWork(d time.Duration) func(context.Context) (int, error) {
	return func(ctx context.Context) (int, error) {
		select {
		case <-time.After(d):
			return 7, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func TestAwaitHoldsBackOnlyItsOwnSocket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{}).echo()
		s.OnConnection(func(socket *server.Socket) {
			socket.On("load", func() {
				server.Await(socket, slowWork(2*time.Second), func(int, error) { socket.Emit("slower") })
				server.Await(socket, slowWork(time.Second), func(n int, _ error) {
					socket.Emit("first", n)
					socket.MoveTo(s.NewLoop())
					server.Await(socket, slowWork(2*time.Second), func(int, error) { socket.Emit("nested") })
				})
			})
		})
		p, other, begin := s.join(), s.join(), time.Now()
		go func() {
			p.send(`42["load"]`)
			for n := range 200 { // more than the inbox holds
				p.send(fmt.Sprintf(`42["echo",%d]`, n))
			}
		}()
		synctest.Wait()
		other.alive()
		equal(t, time.Since(begin), 0)
		p.expect(`42["first",7]`, `42["slower"]`, `42["nested"]`)
		for n := range 200 {
			p.expect(fmt.Sprintf(`42["echo",%d]`, n))
		}
		equal(t, time.Since(begin), 3*time.Second)
	})
}

func TestEventsWaitForHandlersThatAnAwaitAdds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{})
		s.OnConnection(func(socket *server.Socket) {
			server.Await(socket, slowWork(time.Second), func(n int, _ error) { socket.On("gold", func(ack server.Ack) { ack(n) }) })
		})
		p := s.join()
		p.send(`421["gold"]`)
		p.expect(`431[7]`)
	})
}

func TestAwaitAlwaysGoesOn(t *testing.T) {
	for want, work := range map[string]func(context.Context) (int, error){
		"internal error":            func(context.Context) (int, error) { panic("in the work") },
		"context deadline exceeded": func(context.Context) (int, error) { time.Sleep(5 * time.Second); return 1, nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			s := startPiped(t, server.Options{Limits: server.Limits{AwaitTimeout: time.Second}}).echo()
			s.OnConnection(func(socket *server.Socket) {
				server.Await(socket, work, func(n int, err error) { socket.Emit(err.Error(), n); panic("afterwards") })
			})
			p := s.join()
			p.expect(fmt.Sprintf(`42[%q,0]`, want))
			time.Sleep(10 * time.Second)
			p.alive()
			equal(t, s.Stats().Panics+s.Stats().Refusals["AwaitTimeout"], 2)
		})
	}
}

func TestASocketHasALimitOfAwaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := startPiped(t, server.Options{}).echo()
		succeeded := map[bool]int{}
		s.OnConnection(func(socket *server.Socket) {
			for range 70 {
				server.Await(socket, slowWork(time.Second), func(_ int, err error) { succeeded[err == nil]++ })
			}
		})
		s.join().alive()
		equal(t, fmt.Sprint(succeeded), "map[false:6 true:64]")
		equal(t, s.Stats().Refusals["Awaits"], 6)
	})
}

func TestAwaitOutlivesItsSocketAndShutdownWaits(t *testing.T) {
	for allowed, want := range map[time.Duration][3]string{
		time.Minute:     {"<nil>", "loaded <nil>", "saved <nil>"},
		3 * time.Second: {"context deadline exceeded", "loaded <nil>", "saved context canceled"},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := startPiped(t, server.Options{})
			steps := make(chan string, 2)
			s.OnConnection(func(socket *server.Socket) {
				server.Await(socket, slowWork(2*time.Second), func(_ int, err error) { steps <- fmt.Sprint("loaded ", err) })
				socket.OnDisconnect(func(server.Reason) {
					server.Await(socket, slowWork(2*time.Second), func(_ int, err error) { steps <- fmt.Sprint("saved ", err) })
				})
			})
			p := s.join()
			synctest.Wait()
			p.Close()
			ctx, cancel := context.WithTimeout(t.Context(), allowed)
			defer cancel()
			equal(t, [3]string{fmt.Sprint(s.Shutdown(ctx)), <-steps, <-steps}, want)
		})
	}
}
