package broker

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"
)

// A batch is one round trip. It ends with the message that reaches either limit.
const (
	maxBatch      = 1024
	maxBatchBytes = 1 << 20
)

var (
	errFull   = errors.New("too many messages wait for Redis")
	errClosed = errors.New("the connection to Redis is closed")
)

// A queue is what waits for one server. Each has its own goroutine, so a silent shard holds up no other.
type queue struct {
	messages []Message
	bytes    int
}

// unrouted stands for the server of messages that have none yet. Finding it may wait, so Publish leaves that to a queue too.
var unrouted *redis.Client

// Publish keeps m and never blocks: it drops m if too much is waiting.
func (b *Broker) Publish(m Message) { b.enqueue(unrouted, m) }

func (b *Broker) enqueue(server *redis.Client, m Message) {
	if err := b.tryEnqueue(server, m); err != nil {
		b.config.Published(m, false, err)
	}
}

func (b *Broker) tryEnqueue(server *redis.Client, m Message) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed && server == unrouted {
		return errClosed
	}
	q := b.queues[server]
	if q == nil {
		q = new(queue)
		b.queues[server] = q
		b.publishers.Go(func() { b.drain(server) })
	}
	size := m.Size()
	if len(q.messages) >= b.config.MaxWaiting || q.bytes+size > b.config.MaxWaitingBytes {
		return errFull
	}
	q.messages, q.bytes = append(q.messages, m), q.bytes+size
	return nil
}

func (b *Broker) drain(server *redis.Client) {
	for messages := b.take(server); len(messages) > 0; messages = b.take(server) {
		if server == unrouted {
			b.dispatch(messages)
		} else {
			b.send(server, messages)
		}
	}
}

// take empties a server's queue, or removes it if it is empty.
func (b *Broker) take(server *redis.Client) []Message {
	b.mu.Lock()
	defer b.mu.Unlock()
	q := b.queues[server]
	messages := q.messages
	if *q = (queue{}); len(messages) == 0 {
		delete(b.queues, server)
	}
	return messages
}

func (b *Broker) isSending(server *redis.Client) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.queues[server] != nil
}

// send gives up on all of messages once the line fails, so that an outage leaves no stale backlog.
func (b *Broker) send(server *redis.Client, messages []Message) {
	for len(messages) > 0 {
		n, bytes := 0, 0
		for ; n < min(len(messages), maxBatch) && bytes < maxBatchBytes; n++ {
			bytes += messages[n].Size()
		}
		if err := b.sendBatch(server, messages[:n]); err != nil && !isRefusal(err) {
			b.drop(messages[n:], b.failed(err))
			return
		}
		messages = messages[n:]
	}
}

func (b *Broker) sendBatch(server *redis.Client, batch []Message) error {
	ctx := context.Background()
	pipeline := server.Pipeline()
	publish := pipeline.Publish
	if b.sharded() {
		publish = pipeline.SPublish
	}
	replies := make([]*redis.IntCmd, len(batch))
	for i, m := range batch {
		channel := m.Channel()
		if !b.isAt(channel, server) { // later messages may have gone by the new server
			b.config.Published(m, false, b.failed(errMoved))
		} else if payload, err := m.Payload(); err != nil {
			b.config.Published(m, false, err)
		} else {
			replies[i] = publish(ctx, channel, payload)
		}
	}

	_, err := pipeline.Exec(ctx)
	var failure error
	if err != nil {
		failure = b.failed(err)
	}
	for i, reply := range replies {
		switch {
		case reply == nil: // reported above
		case reply.Val() > 0:
			b.config.Published(batch[i], false, nil)
		case err != nil: // a command that was never sent may have a count of 0 and no error of its own
			b.config.Published(batch[i], false, failure)
		default:
			b.config.Published(batch[i], !b.config.Wildcard && b.topology.countsSubscribers(), nil)
		}
	}
	return err
}

func (b *Broker) drop(messages []Message, err error) {
	for _, m := range messages {
		b.config.Published(m, false, err)
	}
}

// isRefusal reports whether err is an answer of Redis, and so the line works.
func isRefusal(err error) bool {
	var refusal redis.Error
	return errors.As(err, &refusal)
}
