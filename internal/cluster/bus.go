package cluster

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"go.uber.org/zap"
)

const (
	channelPrefix = "tilewire:node:"
	busQueue      = 8192 // messages, each way; more are lost, as the bus may
	probeEvery    = 250 * time.Millisecond
	probeLimit    = 1500 * time.Millisecond
	redisTimeout  = 2 * time.Second
)

var errDeaf = errors.New("this node's own messages do not come back")

// Bus is a host.Bus on Redis, with a channel for each node.
type Bus struct {
	client       *redis.Client
	subscription *redis.PubSub
	node         string
	log          *zap.Logger

	outgoing chan envelope
	incoming chan []byte
	heard    atomic.Pointer[time.Time]
	failure  atomic.Pointer[error]
	closing  chan struct{}
	sending  sync.WaitGroup
	reading  sync.WaitGroup
}

type envelope struct {
	node    string
	message []byte
}

// The library has one logger for the whole process, which repeats each failed dial on standard error.
var replaceLibraryLog sync.Once

type libraryLog struct{ *zap.SugaredLogger }

func (l libraryLog) Printf(_ context.Context, format string, args ...any) { l.Debugf(format, args...) }

// OpenBus subscribes to a node's channel. From then on it outlives any outage of Redis.
func OpenBus(ctx context.Context, url, node string, log *zap.Logger) (*Bus, error) {
	options, err := redis.ParseURL(url)
	if err != nil { // its text may repeat a password
		return nil, errors.New(`--redis: not a URL such as "redis://localhost:6379"`)
	}
	replaceLibraryLog.Do(func() { redis.SetLogger(libraryLog{log.Sugar()}) })
	// A repeated message would be out of order, and a late one is of no use.
	options.MaxRetries, options.DialerRetries = -1, 1
	options.DialTimeout, options.ReadTimeout, options.WriteTimeout = redisTimeout, redisTimeout, redisTimeout
	b := &Bus{
		client: redis.NewClient(options), node: node, log: log,
		outgoing: make(chan envelope, busQueue), incoming: make(chan []byte, busQueue), closing: make(chan struct{}),
	}
	b.subscription = b.client.Subscribe(ctx, channelPrefix+node)
	if _, err := b.subscription.ReceiveTimeout(ctx, redisTimeout); err != nil {
		return nil, errors.Join(fmt.Errorf("the Redis at %s: %w", options.Addr, err), b.subscription.Close(), b.client.Close())
	}
	b.heard.Store(new(time.Now()))
	b.sending.Go(b.publish)
	b.reading.Go(b.read)
	return b, nil
}

// Send implements host.Bus.
func (b *Bus) Send(node string, message []byte) {
	select {
	case b.outgoing <- envelope{node, message}:
	default:
	}
}

// Messages implements host.Bus.
func (b *Bus) Messages() <-chan []byte { return b.incoming }

// Failure is nil while messages get through.
func (b *Bus) Failure() error {
	if err := b.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Close sends what is waiting.
func (b *Bus) Close() error {
	close(b.closing)
	b.sending.Wait()
	defer b.reading.Wait()
	return errors.Join(b.subscription.Close(), b.client.Close())
}

func (b *Bus) publish() {
	probe := time.NewTicker(probeEvery)
	defer probe.Stop()
	for {
		select {
		case first := <-b.outgoing:
			_ = b.flush(first) // the next probe reports it
		case <-probe.C:
			// An empty message to itself tests both directions.
			err := b.flush(envelope{node: b.node})
			if err == nil && time.Since(*b.heard.Load()) > probeLimit {
				err = errDeaf
			}
			b.report(err)
		case <-b.closing:
			_ = b.flush(envelope{node: b.node}) // what is lost now shows as silence
			return
		}
	}
}

// flush publishes first and all that waits behind it, in one round trip.
func (b *Bus) flush(first envelope) error {
	ctx := context.Background()
	pipeline := b.client.Pipeline()
	pipeline.Publish(ctx, channelPrefix+first.node, first.message)
	for range len(b.outgoing) {
		next := <-b.outgoing
		pipeline.Publish(ctx, channelPrefix+next.node, next.message)
	}
	_, err := pipeline.Exec(ctx)
	return err
}

func (b *Bus) report(err error) {
	if err == nil && b.failure.Swap(nil) != nil {
		b.log.Info("Redis works again")
	} else if err != nil && b.failure.Swap(&err) == nil {
		b.log.Error("Redis is failing; players whose rooms are on other nodes wait for it", zap.Error(err))
	}
}

func (b *Bus) read() {
	// The library's channel reconnects and resubscribes by itself.
	for message := range b.subscription.Channel(redis.WithChannelHealthCheckInterval(time.Second)) {
		if message.Payload == "" {
			b.heard.Store(new(time.Now()))
			continue
		}
		select {
		case b.incoming <- []byte(message.Payload):
		default:
		}
	}
}
