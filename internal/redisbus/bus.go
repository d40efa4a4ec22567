// Package redisbus carries messages between nodes through Redis, on a channel for each node.
package redisbus

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/broker"
)

const (
	maxWaiting      = 8192     // messages, each way; more are lost
	maxWaitingBytes = 64 << 20 // on the way out
	maxUnheard      = 1024     // nodes; beyond it all are forgotten, until the next message to each
	openAttempts    = 3
	closeTimeout    = 2 * time.Second
	keepFailure     = 10 * time.Second // an outage that lasts renews it sooner

	// recovery is how long after an error other nodes may still be subscribing again.
	recovery = 2 * time.Second
)

// A Bus is how one node reaches the others. It outlives any outage of Redis, and loses what is sent meanwhile.
type Bus struct {
	broker        *broker.Broker
	channelPrefix string
	incoming      chan []byte
	newest        newest // only receive uses it

	sending sync.Mutex // keeps messages in the order of their postmarks
	sent    postmark

	mu       sync.Mutex
	unheard  map[string]bool
	failure  error
	failedAt time.Time
}

// Open subscribes to the channel of node, and fails if Redis cannot be reached.
// That channel is "tilewire:node:<node>", after "<prefix>:" if there is a prefix.
func Open(ctx context.Context, url, prefix, node string, log *zap.Logger) (*Bus, error) {
	if err := broker.CheckPrefix(prefix); err != nil {
		return nil, fmt.Errorf("--redis-prefix %w", err)
	}
	b := &Bus{
		channelPrefix: "tilewire:node:", incoming: make(chan []byte, maxWaiting),
		newest: newest{}, sent: postmark{sender: rand.Uint64()}, unheard: map[string]bool{},
	}
	if prefix != "" {
		b.channelPrefix = prefix + ":" + b.channelPrefix
	}
	attempts := make(chan error, openAttempts)
	var err error
	b.broker, err = broker.New(broker.Config{
		URL: url, Log: log, Channel: b.channelPrefix + node, MaxWaiting: maxWaiting, MaxWaitingBytes: maxWaitingBytes,
		Received:  b.receive,
		Published: b.published,
		Subscribed: func(err error) {
			b.fail(err)
			offer(attempts, err)
		},
	})
	if err != nil {
		return nil, fmt.Errorf("--redis: %w", err)
	}
	for range openAttempts {
		select {
		case err = <-attempts:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err == nil {
			return b, nil
		}
	}
	return nil, errors.Join(err, b.Close())
}

// Send keeps message and never blocks. It may lose it, and keeps the order of
// the rest to one node, which may be this one.
func (b *Bus) Send(node string, message []byte) {
	b.sending.Lock()
	defer b.sending.Unlock()
	b.sent.number++
	b.broker.Publish(&envelope{b.channelPrefix, node, b.sent, message})
}

// Messages has what was sent to this node, in order. It is never closed.
func (b *Bus) Messages() <-chan []byte { return b.incoming }

// Unheard reports whether the latest message to node reached Redis and had no
// subscriber, which is evidence that its process is gone. It is false when that is
// unknown, and for two seconds after any error. A node that lives is unheard
// too while it alone subscribes again, as when its slot migrates.
func (b *Bus) Unheard(node string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.unheard[node]
}

// Failure returns the latest error of publishing or subscribing, for the text
// of a log line. It is nil if there was none in the last ten seconds.
func (b *Bus) Failure() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if time.Since(b.failedAt) > keepFailure {
		return nil
	}
	return b.failure
}

// Close sends what is waiting, for at most two seconds.
func (b *Bus) Close() error {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	return b.broker.Close(ctx)
}

func (b *Bus) receive(payload []byte) {
	if message, ok := b.newest.admit(payload); ok {
		offer(b.incoming, message)
	}
}

func (b *Bus) published(m broker.Message, unheard bool, err error) {
	b.fail(err)
	node := m.(*envelope).node
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.unheard, node)
	if unheard && time.Since(b.failedAt) >= recovery {
		if len(b.unheard) == maxUnheard {
			clear(b.unheard)
		}
		b.unheard[node] = true
	}
}

func (b *Bus) fail(err error) {
	if err == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failure, b.failedAt = err, time.Now()
	clear(b.unheard)
}

// offer sends v if c has room.
func offer[T any](c chan<- T, v T) {
	select {
	case c <- v:
	default:
	}
}

// An envelope is a [broker.Message] to one node.
type envelope struct {
	channelPrefix, node string
	postmark            postmark
	message             []byte
}

func (e *envelope) Channel() string          { return e.channelPrefix + e.node }
func (e *envelope) Size() int                { return len(e.message) }
func (e *envelope) Payload() ([]byte, error) { return e.postmark.before(e.message), nil }
