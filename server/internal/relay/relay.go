// Package relay carries broadcasts between nodes through Redis, and answers the
// requests of Node programs, in the format of @socket.io/redis-adapter.
package relay

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync/atomic"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/broker"
)

const (
	defaultPrefix   = "socket.io"
	maxWaiting      = 4096     // broadcasts and replies that wait for Redis
	maxWaitingBytes = 16 << 20 // their bytes
)

// A Broadcast is an event and who gets it.
type Broadcast struct {
	Namespace   string
	Rooms       []string // none means everyone
	Except      []string
	Volatile    bool
	JSON        []byte
	Attachments [][]byte
}

// A Relay is one node's link to the others. Like the Node adapter, it loses
// what is broadcast while Redis is away.
type Relay struct {
	uid     string
	prefix  string
	log     *zap.Logger
	deliver func(Broadcast)
	broker  *broker.Broker
	dropped atomic.Uint64
	away    bool // the present outage has been logged
}

// New connects in the background, and calls deliver, in order, for what other
// nodes broadcast with the same prefix. Every lost broadcast is logged, so log should sample.
func New(url, prefix string, log *zap.Logger, deliver func(Broadcast)) (r *Relay, err error) {
	r = &Relay{uid: rand.Text(), prefix: cmp.Or(prefix, defaultPrefix), log: log, deliver: deliver}
	r.broker, err = broker.New(broker.Config{
		URL: url, Log: log, Channel: r.prefix + "#", Wildcard: true, MaxWaiting: maxWaiting, MaxWaitingBytes: maxWaitingBytes,
		Received: r.received, Subscribed: r.subscribed, Published: r.published,
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Publish keeps b and never blocks: it drops b if too much is waiting.
func (r *Relay) Publish(b Broadcast) { r.broker.Publish(outgoing{b, r}) }

// Serve calls handle for each request to a namespace, in order with the broadcasts. It never blocks. Soon after,
// Node counts this node among the namespace's servers, and waits for its reply to each request that wants one.
func (r *Relay) Serve(namespace string, handle func(Request)) {
	r.broker.Follow(r.requestChannel(namespace), func(message []byte) {
		q, err := decodeRequest(message)
		if err != nil {
			r.log.Warn("ignored a request from Redis", zap.Error(err))
			return
		}
		q.Namespace, q.relay = namespace, r
		handle(q)
	})
}

// Forget undoes Serve.
func (r *Relay) Forget(namespace string) { r.broker.Unfollow(r.requestChannel(namespace)) }

func (r *Relay) requestChannel(namespace string) string {
	return r.prefix + "-request#" + namespace + "#"
}

// Dropped counts the broadcasts and replies that did not reach Redis.
func (r *Relay) Dropped() uint64 { return r.dropped.Load() }

// Close publishes what is waiting, for as long as ctx allows.
func (r *Relay) Close(ctx context.Context) {
	_ = r.broker.Close(ctx) // what was lost is counted, and a second Close is no fault
}

func (r *Relay) received(message []byte) {
	if uid, b, err := decode(message); err != nil {
		r.log.Warn("ignored a message from Redis", zap.Error(err))
	} else if uid != r.uid {
		r.deliver(b)
	}
}

func (r *Relay) subscribed(err error) {
	if err == nil {
		r.log.Info("broadcasts cross nodes through Redis")
	} else if !r.away {
		r.log.Warn("Redis is away: broadcasts stay on this node until it is back", zap.Error(err))
	}
	r.away = err != nil
}

func (r *Relay) published(_ broker.Message, _ bool, err error) {
	if err != nil {
		r.dropped.Add(1)
		r.log.Warn("broadcasts or replies did not reach Redis", zap.Error(err))
	}
}

// outgoing is a broadcast as a [broker.Message], so that no loop spends time on encoding it.
type outgoing struct {
	Broadcast
	from *Relay
}

func (o outgoing) Channel() string          { return o.channel(o.from.prefix) }
func (o outgoing) Payload() ([]byte, error) { return encode(o.from.uid, o.Broadcast) }

func (o outgoing) Size() int {
	n := len(o.JSON)
	for _, data := range o.Attachments {
		n += len(data)
	}
	return n
}
