// Package server is a Socket.IO server for games. It takes clients 1.x to 4.x
// over polling and WebSocket, and reads like the Node server that it replaces.
//
// Handlers and timers run one at a time on a [Loop], so game code needs no
// locks. Every method of the package may be called from any goroutine.
//
// Arguments travel as with encoding/json, except that a []byte is a binary
// attachment, a nil slice is [], a nil map is {}, and NaN is null.
package server

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/edge"
	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/stall"
	"github.com/tilewire/tilewire/server/internal/relay"
)

// A Server is an [http.Handler]. It is also its default namespace, "/", and
// its main loop, where every socket starts.
type Server struct {
	*Namespace
	*Loop

	options Options
	log     *zap.Logger
	edge    *edge.Edge
	engine  *engine.Engine
	handler http.Handler
	relay   *relay.Relay // nil without Redis
	panics  atomic.Uint64
	stopped atomic.Bool
	ctx     context.Context // ends when Shutdown returns
	cancel  context.CancelFunc

	namespaces registry

	mu      sync.Mutex
	pending int           // sockets whose disconnect handlers have yet to run, and calls of Await
	settled chan struct{} // if set, closed when pending reaches 0
}

// New returns a server. It panics if [Options.Validate] finds a fault.
func New(options Options) *Server {
	if err := options.Validate(); err != nil {
		panic("server: " + err.Error())
	}
	options = options.withDefaults()
	srv := &Server{options: options, log: options.Logger, namespaces: registry{byName: map[string]*Namespace{}}}
	srv.ctx, srv.cancel = context.WithCancel(context.Background())
	proxies, _ := edge.ParseProxies(options.TrustedProxies) // validated above
	srv.edge = edge.New(options.Origins, proxies, srv.log)
	limits := options.Limits
	srv.engine = engine.New(engine.Config{
		Logger:                srv.edge.Log,
		SessionPrefix:         options.SessionPrefix,
		Latin1:                options.Latin1,
		PingInterval:          options.PingInterval,
		PingTimeout:           options.PingTimeout,
		MessageSize:           limits.MessageSize,
		EventsPerSecond:       limits.EventsPerSecond,
		HandshakesPerSecond:   limits.HandshakesPerSecond,
		Connections:           limits.Connections,
		ConnectionsPerAddress: limits.ConnectionsPerAddress,
		UnfinishedInput:       limits.UnfinishedInput,
		Backlog:               limits.Backlog,
		SendBuffer:            limits.SendBuffer,
		Accept:                srv.accept,
		Address:               srv.edge.Address,
		Elsewhere:             options.Elsewhere,
		Refused:               srv.edge.Refused,
	})
	srv.handler = stall.Guard{Admit: srv.engine.AdmitSlow, Stalled: srv.edge.Stalled}.Handler(http.HandlerFunc(srv.route))
	srv.Loop = srv.NewLoop()
	if options.Redis != "" {
		srv.relay, _ = relay.New(options.Redis, options.RedisPrefix, srv.edge.Log, srv.relayed) // validated above
	}
	srv.Namespace = srv.Of("/")
	return srv
}

// ServeHTTP serves Socket.IO under [Options.Path], and the static files and
// [Options.Handler] everywhere else.
//
// It closes a request that keeps it waiting 30 s for one KiB of its body or its
// response. A handler lifts that by setting a zero deadline with [http.ResponseController].
func (srv *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { srv.handler.ServeHTTP(w, r) }

func (srv *Server) route(w http.ResponseWriter, r *http.Request) {
	switch rest, ok := strings.CutPrefix(r.URL.Path, srv.options.Path); {
	case !ok || rest != "" && rest[0] != '/':
		srv.serveOffPath(w, r)
	case strings.HasPrefix(rest, "/socket.io."):
		srv.serveClient(w, r, rest[1:])
	case srv.edge.CheckOrigin(w, r):
		srv.engine.ServeHTTP(w, r)
	}
}

// Shutdown refuses new connections, sends what is waiting and closes every
// transport, so that clients come back by themselves. It returns when the
// disconnect handlers and every [Await] have run, or cuts the rest when ctx ends. Timers stop.
//
// It waits for the loops, so do not call it on one. With an [http.Server] of
// your own, call it before that server's Shutdown: polling clients need requests
// to fetch their last messages.
func (srv *Server) Shutdown(ctx context.Context) error {
	defer srv.cancel()
	srv.stopped.Store(true)
	err := srv.engine.Shutdown(ctx)
	if err == nil {
		select {
		case <-srv.whenSettled():
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if srv.relay != nil {
		srv.relay.Close(ctx)
	}
	return err
}

func (srv *Server) whenSettled() <-chan struct{} {
	srv.mu.Lock()
	if srv.settled == nil {
		srv.settled = make(chan struct{})
	}
	settled := srv.settled
	srv.mu.Unlock()
	srv.addPending(0)
	return settled
}

func (srv *Server) addPending(n int) {
	srv.mu.Lock()
	defer srv.mu.Unlock()
	if srv.pending += n; srv.pending == 0 && srv.settled != nil {
		close(srv.settled)
		srv.settled = nil
	}
}

// rescue, deferred, keeps a panic in game code from harming anyone else.
func (srv *Server) rescue() {
	if v := recover(); v != nil {
		srv.logPanic(v)
	}
}

func (srv *Server) logPanic(v any) {
	srv.panics.Add(1)
	srv.edge.Log.Error("a handler panicked", zap.Any("panic", v), zap.StackSkip("stack", 2))
}
