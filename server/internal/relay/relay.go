// Package relay carries broadcasts between nodes through Redis, in the format
// of @socket.io/redis-adapter.
package relay

import (
	"context"
	"crypto/rand"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"go.uber.org/zap"
)

const (
	channelPrefix = "socket.io#"
	maxQueued     = 4096     // broadcasts that wait for Redis
	maxQueuedSize = 16 << 20 // their bytes
	maxBatch      = 256      // broadcasts in one round trip
	retryAfter    = 250 * time.Millisecond
	pingAfter     = 5 * time.Second // of silence on the subscription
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

func (b Broadcast) size() int64 {
	n := len(b.JSON)
	for _, data := range b.Attachments {
		n += len(data)
	}
	return int64(n)
}

// A Relay is one node's link to the others. Like the Node adapter, it loses
// what is broadcast while Redis is away.
type Relay struct {
	uid     string
	log     *zap.Logger
	client  *redis.Client
	deliver func(Broadcast)
	queue   chan Broadcast
	queued  atomic.Int64 // bytes
	dropped atomic.Uint64

	stop       context.CancelFunc
	subscriber sync.WaitGroup
	published  chan struct{} // closed when the publisher has finished
}

// CheckURL reports whether New takes url.
func CheckURL(url string) error {
	_, err := redis.ParseURL(url)
	return err
}

// New connects in the background, and calls deliver, in order, for what other
// nodes broadcast. The url must have passed CheckURL.
func New(url string, log *zap.Logger, deliver func(Broadcast)) *Relay {
	options, _ := redis.ParseURL(url)
	options.MaxRetries = -1 // a retry could deliver twice
	options.DialerRetries = 1
	ctx, stop := context.WithCancel(context.Background())
	r := &Relay{
		uid:       rand.Text(),
		log:       log,
		client:    redis.NewClient(options),
		deliver:   deliver,
		queue:     make(chan Broadcast, maxQueued),
		stop:      stop,
		published: make(chan struct{}),
	}
	go r.publish(ctx)
	r.subscriber.Go(func() { r.subscribe(ctx) })
	return r
}

// Publish keeps b and never blocks: it drops b if too much is waiting.
func (r *Relay) Publish(b Broadcast) {
	if r.queued.Add(b.size()) <= maxQueuedSize {
		select {
		case r.queue <- b:
			return
		default:
		}
	}
	r.queued.Add(-b.size())
	r.dropped.Add(1)
}

// Dropped counts the broadcasts that did not reach Redis.
func (r *Relay) Dropped() uint64 { return r.dropped.Load() }

// Close publishes what is waiting, for as long as ctx allows.
func (r *Relay) Close(ctx context.Context) {
	r.stop()
	select {
	case <-r.published:
	case <-ctx.Done():
	}
	_ = r.client.Close() // fails only if closed before
	r.subscriber.Wait()
}

func (r *Relay) publish(ctx context.Context) {
	defer close(r.published)
	for ctx.Err() == nil || len(r.queue) > 0 {
		select {
		case b := <-r.queue:
			batch := []Broadcast{b}
			for len(batch) < maxBatch && len(r.queue) > 0 {
				batch = append(batch, <-r.queue)
			}
			r.send(context.WithoutCancel(ctx), batch)
		case <-ctx.Done():
		}
	}
}

func (r *Relay) send(ctx context.Context, batch []Broadcast) {
	pipe := r.client.Pipeline()
	for _, b := range batch {
		r.queued.Add(-b.size())
		if message, err := encode(r.uid, b); err == nil {
			pipe.Publish(ctx, b.channel(), message)
		} else {
			r.dropped.Add(1)
			r.log.Error("cannot encode a broadcast for Redis", zap.Error(err))
		}
	}
	if sent, err := pipe.Exec(ctx); err != nil {
		r.dropped.Add(uint64(len(sent)))
		r.log.Warn("broadcasts did not reach Redis", zap.Error(err))
	}
}

func (r *Relay) subscribe(ctx context.Context) {
	for reported := false; ; reported = true {
		wasUp, err := r.listen(ctx)
		if ctx.Err() != nil {
			return
		}
		if wasUp || !reported {
			r.log.Warn("Redis is away: broadcasts stay on this node until it is back", zap.Error(err))
		}
		select {
		case <-time.After(retryAfter):
		case <-ctx.Done():
			return
		}
	}
}

// listen serves one subscription until it fails.
func (r *Relay) listen(ctx context.Context) (wasUp bool, err error) {
	subscription := r.client.PSubscribe(ctx, channelPrefix+"*")
	defer subscription.Close()
	defer context.AfterFunc(ctx, func() { _ = subscription.Close() })()
	for pinged := false; ; {
		received, err := subscription.ReceiveTimeout(ctx, pingAfter)
		if err != nil && (pinged || !isTimeout(err) || subscription.Ping(ctx) != nil) {
			return wasUp, err
		}
		pinged = err != nil
		switch received := received.(type) {
		case *redis.Subscription:
			wasUp = true
			r.log.Info("broadcasts cross nodes through Redis")
		case *redis.Message:
			if uid, b, err := decode([]byte(received.Payload)); err != nil {
				r.log.Warn("ignored a message from Redis", zap.Error(err))
			} else if uid != r.uid {
				r.deliver(b)
			}
		}
	}
}

func isTimeout(err error) bool {
	timeout, ok := err.(interface{ Timeout() bool })
	return ok && timeout.Timeout()
}
