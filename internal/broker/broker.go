// Package broker is the one client of Redis Pub/Sub: a single server, Sentinel or
// Redis Cluster. No message is sent twice. They arrive in the order of their
// sender, except that one whose publishing has failed may still arrive after later ones.
package broker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
	"go.uber.org/zap"
)

// A Message is something to publish.
type Message interface {
	Channel() string
	// Size is about how many bytes the message holds while it waits.
	Size() int
	// Payload is called once, and not on the goroutine that called Publish.
	Payload() ([]byte, error)
}

// Config says where Redis is, what to subscribe to, and whom to tell. The
// functions must not block, and Published is called from several goroutines.
type Config struct {
	URL string
	// Log gets the Redis library's own lines, at debug level, and a warning if Redis refuses a channel of Follow.
	Log *zap.Logger

	// Channel is the subscription. On a Cluster, it and all that is published use sharded Pub/Sub.
	Channel string
	// Wildcard subscribes to every channel that starts with Channel. Sharded
	// Pub/Sub cannot, so a Cluster then carries every message to all its servers.
	Wildcard bool

	// MaxWaiting and MaxWaitingBytes bound the messages that wait for one server.
	MaxWaiting, MaxWaitingBytes int

	// Received gets each message of the subscription, in order, and may keep it.
	Received func(payload []byte)
	// Subscribed gets nil when the subscription starts, and an error when it ends or fails to start.
	Subscribed func(error)
	// Published gets the outcome of each message. Unheard means that Redis took
	// it and had no subscriber for it. After an error, it may still have arrived.
	Published func(m Message, unheard bool, err error)
}

// A Broker publishes, and keeps one subscription alive through any outage.
type Broker struct {
	config   Config
	endpoint endpoint
	topology topology
	routes   map[string]*route // by routing key; only dispatch uses it

	mu         sync.Mutex
	queues     map[*redis.Client]*queue // by server, while a goroutine drains it
	closed     bool
	publishers sync.WaitGroup

	unsubscribe context.CancelFunc
	subscriber  sync.WaitGroup
	followed    *followed
}

// New connects in the background. It fails only if the URL does not pass [CheckURL].
func New(config Config) (*Broker, error) {
	endpoint, err := parseURL(config.URL)
	if err != nil {
		return nil, err
	}
	replaceLibraryLog.Do(func() { redis.SetLogger(libraryLog{config.Log}) })
	ctx, cancel := context.WithCancel(context.Background())
	b := &Broker{
		config: config, endpoint: endpoint, topology: newTopology(endpoint),
		routes: map[string]*route{}, queues: map[*redis.Client]*queue{}, unsubscribe: cancel, followed: newFollowed(),
	}
	b.subscriber.Go(func() { b.keepSubscribed(ctx) })
	return b, nil
}

// Close publishes what is waiting, for as long as ctx allows. No function of
// the Config is called afterwards, except by Publish.
func (b *Broker) Close(ctx context.Context) error {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()

	disconnect := sync.OnceValue(func() error {
		b.unsubscribe()
		return b.topology.close()
	})
	defer context.AfterFunc(ctx, func() { _ = disconnect() })() // the call below returns its error
	b.publishers.Wait()
	defer b.subscriber.Wait()
	return disconnect()
}

func (b *Broker) sharded() bool { return b.endpoint.kind == kindCluster && !b.config.Wildcard }

// failed notes an error of Redis or of the line to it, and returns it fit for a log.
func (b *Broker) failed(err error) error {
	b.topology.refresh()
	return fmt.Errorf("the Redis at %s: %s", strings.Join(b.endpoint.addresses, ","), withoutArguments(err.Error()))
}

// withoutArguments cuts off where Redis repeats a command that it does not know, as that may hold a password.
func withoutArguments(text string) string {
	text, _, _ = strings.Cut(text, ", with args beginning with")
	return text
}

// The library has one logger for the whole process, which repeats each failed dial on standard error.
var replaceLibraryLog sync.Once

type libraryLog struct{ log *zap.Logger }

func (l libraryLog) Printf(_ context.Context, format string, args ...any) {
	l.log.Debug(withoutArguments(fmt.Sprintf(format, args...)))
}

const maxPrefix = 200

// CheckPrefix reports whether prefix can keep one game's channels apart from all others'.
func CheckPrefix(prefix string) error {
	switch {
	case strings.Contains(prefix, "#"): // "a" would hear the broadcasts of "a#b"
		return errors.New(`may not hold "#", which ends the prefix in a channel's name`)
	case len(prefix) > maxPrefix:
		return fmt.Errorf("may have at most %d bytes", maxPrefix)
	}
	return nil
}
