package broker

import (
	"context"
	"errors"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"go.uber.org/zap"
)

const (
	resubscribeAfter = 100 * time.Millisecond
	checkEvery       = 250 * time.Millisecond
)

var (
	errSilent = errors.New("the subscription gets no answer")
	errMoved  = errors.New("the channel has moved to another server")
)

var escapeGlob = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`, `]`, `\]`).Replace

func (b *Broker) keepSubscribed(ctx context.Context) {
	for again := true; again; again = sleep(ctx, resubscribeAfter) {
		if err := b.subscribe(ctx); ctx.Err() == nil {
			b.config.Subscribed(b.failed(err))
		}
	}
}

// subscribe serves one connection, and returns why it ended.
func (b *Broker) subscribe(ctx context.Context) error {
	b.followed.restart()
	server, err := b.topology.server(ctx, b.config.Channel)
	if err != nil {
		return err
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	subscription := server.Subscribe(ctx)
	defer subscription.Close()
	switch {
	case b.config.Wildcard:
		err = subscription.PSubscribe(ctx, escapeGlob(b.config.Channel)+"*")
	case b.sharded():
		err = subscription.SSubscribe(ctx, b.config.Channel)
	default:
		err = subscription.Subscribe(ctx, b.config.Channel)
	}
	if err != nil {
		return err
	}

	ctx, end := context.WithCancelCause(ctx)
	var heard atomic.Bool
	workers.Go(func() { end(b.read(ctx, subscription, &heard)) })
	workers.Go(func() { end(b.followed.keepTold(ctx, subscription)) })
	end(b.watch(ctx, server, subscription, &heard))
	return context.Cause(ctx)
}

// read sets no deadline, since one that passed inside a message would leave the rest to be read as a new one.
func (b *Broker) read(ctx context.Context, subscription *redis.PubSub, heard *atomic.Bool) error {
	for started := false; ; {
		received, err := subscription.Receive(ctx)
		if started && b.config.Wildcard && redis.HasErrorPrefix(err, "NOPERM") {
			b.config.Log.Warn("Redis refused a channel, whose messages are not heard: allow it in the user's ACL", zap.Error(err))
		} else if err != nil {
			return err
		}
		heard.Store(true)
		switch received := received.(type) {
		case *redis.Message:
			if b.config.Wildcard && received.Pattern == "" {
				b.followed.deliver(received.Channel, []byte(received.Payload))
			} else {
				b.config.Received([]byte(received.Payload))
			}
		case *redis.Subscription:
			if received.Count == 0 { // a Cluster unsubscribes us when the slot migrates
				return errMoved
			}
			if !started { // the later ones are of followed channels
				started = true
				b.config.Subscribed(nil)
			}
		}
	}
}

// watch returns when the line is silent in spite of pings, or the channel is on another server.
// It counts checks and reads no clock, so a pause of this process is not taken for silence.
func (b *Broker) watch(ctx context.Context, server *redis.Client, subscription *redis.PubSub, heard *atomic.Bool) error {
	var silence time.Duration
	for sleep(ctx, checkEvery) {
		if !b.isAt(b.config.Channel, server) {
			return errMoved
		}
		if heard.Swap(false) {
			silence = 0
			continue
		}
		if silence >= b.endpoint.options.ReadTimeout {
			return errSilent
		}
		silence += checkEvery
		if err := subscription.Ping(ctx); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
