package broker

import (
	"context"
	"sync"

	"github.com/redis/go-redis/v9"
)

// Follow adds one channel to a Wildcard subscription, by its exact name, so that PUBSUB NUMSUB counts
// this process. Its messages go to receive, in order with all others. Follow never blocks, and takes effect soon after.
func (b *Broker) Follow(channel string, receive func(payload []byte)) {
	b.followed.set(channel, receive)
}

// Unfollow undoes Follow.
func (b *Broker) Unfollow(channel string) { b.followed.set(channel, nil) }

// followed holds the channels of Follow, and those of which Redis has yet to be told.
type followed struct {
	changed chan struct{}

	mu        sync.Mutex
	receivers map[string]func([]byte)
	untold    map[string]bool // whether to subscribe or to unsubscribe
}

func newFollowed() *followed {
	return &followed{changed: make(chan struct{}, 1), receivers: map[string]func([]byte){}, untold: map[string]bool{}}
}

func (f *followed) set(channel string, receive func([]byte)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.untold[channel] = receive != nil; receive != nil {
		f.receivers[channel] = receive
	} else {
		delete(f.receivers, channel)
	}
	f.signal()
}

// restart is for a new connection, which knows no channel.
func (f *followed) restart() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.untold)
	for channel := range f.receivers {
		f.untold[channel] = true
	}
	f.signal()
}

func (f *followed) signal() {
	select {
	case f.changed <- struct{}{}:
	default:
	}
}

// keepTold passes each change on to Redis, until that fails or ctx ends.
func (f *followed) keepTold(ctx context.Context, subscription *redis.PubSub) (err error) {
	for err == nil {
		select {
		case <-f.changed:
			err = f.tell(ctx, subscription)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}

// tell sends a command for each channel, so that one that Redis refuses costs no other.
func (f *followed) tell(ctx context.Context, subscription *redis.PubSub) error {
	f.mu.Lock()
	untold := f.untold
	f.untold = map[string]bool{}
	f.mu.Unlock()
	for channel, wanted := range untold {
		command := subscription.Unsubscribe
		if wanted {
			command = subscription.Subscribe
		}
		if err := command(ctx, channel); err != nil {
			return err
		}
	}
	return nil
}

func (f *followed) deliver(channel string, payload []byte) {
	f.mu.Lock()
	receive := f.receivers[channel]
	f.mu.Unlock()
	if receive != nil {
		receive(payload)
	}
}
