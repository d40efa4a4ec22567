package broker

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// handover is the time for a Cluster to pass on what a channel's old server took last.
	handover  = 100 * time.Millisecond
	maxRoutes = 4096 // beyond it, all are forgotten
)

// A route is where a channel's messages go, and went before it last moved.
type route struct {
	server, previous  *redis.Client
	movedAt, resumeAt time.Time
}

// dispatch puts each message in the queue of its server.
func (b *Broker) dispatch(messages []Message) {
	for i, m := range messages {
		key := b.routingKey(m.Channel())
		server, err := b.topology.server(context.Background(), key)
		switch {
		case err != nil:
			b.drop(messages[i:], b.failed(err))
			return
		case b.mightOvertake(key, server):
			b.config.Published(m, false, b.failed(errMoved))
		default:
			b.enqueue(server, m)
		}
	}
}

// mightOvertake reports whether a channel has just moved to server, and its old one may still deliver
// earlier messages. A master does so after a planned failover, during which it holds them back.
func (b *Broker) mightOvertake(key string, server *redis.Client) bool {
	r := b.routes[key]
	if r == nil {
		if len(b.routes) == maxRoutes {
			clear(b.routes)
		}
		r = &route{server: server}
		b.routes[key] = r
	}
	if r.server == server && r.previous == nil {
		return false
	}
	now := time.Now()
	if r.server != server {
		*r = route{server: server, previous: r.server, movedAt: now, resumeAt: now.Add(handover)}
	}
	if b.isSending(r.previous) && now.Sub(r.movedAt) < b.endpoint.options.ReadTimeout {
		r.resumeAt = now.Add(handover)
	}
	if now.After(r.resumeAt) {
		r.previous = nil
	}
	return r.previous != nil
}

// routingKey is what decides a channel's server. With a wildcard, all go by one server, which keeps the order between them.
func (b *Broker) routingKey(channel string) string {
	if b.config.Wildcard {
		return b.config.Channel
	}
	return channel
}

// isAt reports whether a channel is still carried by server.
func (b *Broker) isAt(channel string, server *redis.Client) bool {
	now, err := b.topology.server(context.Background(), b.routingKey(channel))
	return err == nil && now == server
}
