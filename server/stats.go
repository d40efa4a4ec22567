package server

// Stats is a server's state at one moment. Counts run from its start.
type Stats struct {
	// Connections is how many are open now, and BacklogBytes what waits for them.
	Connections, BacklogBytes int

	// Disconnects counts the sockets that had connected and are gone.
	Disconnects map[Reason]uint64

	// Refusals counts how often each limit has acted, by its name in [Limits].
	// It also has "Origins", "Arguments" for events that did not fit their handler,
	// "Stalled" for requests whose client stopped sending or reading, and "Requests",
	// "Awaits" and "Acks" for the fixed limits of [Loop.Route], [Await] and [NoTimeout].
	Refusals map[string]uint64

	// Panics counts those caught in handlers, middleware and timers.
	Panics uint64

	// RedisDropped counts the broadcasts, and the replies to Node programs, that did not reach Redis.
	RedisDropped uint64
}

// Stats visits every connection, so it is for a scrape and not for a tick.
func (srv *Server) Stats() Stats {
	stats := Stats{Disconnects: map[Reason]uint64{}, Refusals: srv.edge.Refusals.Read(), Panics: srv.panics.Load()}
	stats.Connections, stats.BacklogBytes = srv.engine.Load()
	for reason, n := range srv.edge.Disconnects.Read() {
		stats.Disconnects[Reason(reason)] = n
	}
	if srv.relay != nil {
		stats.RedisDropped = srv.relay.Dropped()
	}
	return stats
}
