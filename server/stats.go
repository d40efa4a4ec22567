package server

import (
	"maps"
	"net/http"
	"sync"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/stall"
)

// Stats is a server's state at one moment. Counts run from its start.
type Stats struct {
	// Connections is how many are open now, and BacklogBytes what waits for them.
	Connections, BacklogBytes int

	// Disconnects counts the sockets that had connected and are gone.
	Disconnects map[Reason]uint64

	// Refusals counts how often each limit has acted, by its name in [Limits].
	// It also has "Origins", "Arguments" for events that did not fit their handler,
	// and "Stalled" for requests whose client stopped sending or reading.
	Refusals map[string]uint64

	// Panics counts those caught in handlers, middleware and timers.
	Panics uint64

	// RedisDropped counts the broadcasts that did not reach Redis.
	RedisDropped uint64
}

// Stats visits every connection, so it is for a scrape and not for a tick.
func (srv *Server) Stats() Stats {
	sessions := srv.engine.Sessions()
	c := &srv.counts
	stats := Stats{Connections: len(sessions), Disconnects: map[Reason]uint64{}, Refusals: map[string]uint64{}, Panics: c.panics.Load()}
	for _, session := range sessions {
		bytes, _ := session.Backlog()
		stats.BacklogBytes += bytes
	}
	if srv.relay != nil {
		stats.RedisDropped = srv.relay.Dropped()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	maps.Copy(stats.Refusals, c.refusals)
	for reason, n := range c.disconnects {
		stats.Disconnects[Reason(reason)] = n
	}
	return stats
}

type counts struct {
	panics atomic.Uint64

	mu                    sync.Mutex
	disconnects, refusals map[string]uint64
}

func (c *counts) add(table *map[string]uint64, key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if *table == nil {
		*table = map[string]uint64{}
	}
	(*table)[key]++
}

func (srv *Server) limited(limit, address string) {
	srv.counts.add(&srv.counts.refusals, limit)
	srv.sampled.Warn("a client reached Limits."+limit, zap.String("address", address))
}

func (srv *Server) stalled(r *http.Request) {
	srv.counts.add(&srv.counts.refusals, stall.Limit)
	srv.sampled.Warn("closed a request whose client stopped sending or reading",
		zap.String("address", srv.address(r)), zap.String("path", clip(r.URL.Path)))
}
