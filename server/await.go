package server

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/tilewire/tilewire/internal/refusal"
)

// maxAwaits is how many may be under way for one socket.
const maxAwaits = 64

var errAwaits = fmt.Errorf("server: the socket has %d calls of Await under way", maxAwaits)

// Await runs work off the loop, where it may block but not touch the loop's state,
// and passes its results to then, on the socket's loop. Other sockets and timers go on
// meanwhile. This socket's later events, acknowledgements and disconnect handlers
// wait until then has returned, and any Await that it starts.
//
//	server.Await(s, db.TopScores, func(scores []int, err error) { … })
//
// Then runs exactly once. A disconnect does not end ctx, so a save is not cut short,
// and a disconnect handler may call Await. [Server.Shutdown] waits for it too. The context
// ends after [Limits.AwaitTimeout], or when Shutdown gives up; then gets its error at
// once, and what work returns later is dropped. It also gets an error if work panics,
// or if the socket has 64 under way.
func Await[T any](s *Socket, work func(ctx context.Context) (T, error), then func(T, error)) {
	srv := s.conn.server
	srv.addPending(1)
	var zero T
	var once sync.Once
	finish := func(result T, err error) {
		once.Do(func() {
			s.enqueue(task{resumes: true, fn: func() {
				defer srv.addPending(-1)
				then(result, err)
			}})
		})
	}
	if s.inbox.suspend() > maxAwaits {
		srv.edge.Refused(refusal.Awaits, s.Address())
		finish(zero, errAwaits)
		return
	}
	ctx, cancel := context.WithTimeout(srv.ctx, srv.options.Limits.AwaitTimeout)
	context.AfterFunc(ctx, func() {
		if errors.Is(ctx.Err(), context.DeadlineExceeded) {
			srv.edge.Refused(refusal.AwaitTimeout, s.Address())
		}
		finish(zero, ctx.Err())
	})
	go func() {
		result, err := zero, errPanicked
		defer cancel()
		defer func() { finish(result, err) }()
		defer srv.rescue()
		result, err = work(ctx)
	}()
}
