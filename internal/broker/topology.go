package broker

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// A topology knows which server carries a channel.
type topology interface {
	// server waits for the network only until the topology is first known.
	server(ctx context.Context, channel string) (*redis.Client, error)
	// refresh says that an answer of server may be out of date. It does not block.
	refresh()
	// countsSubscribers reports whether that server's count covers all subscribers of the channel.
	countsSubscribers() bool
	close() error
}

func newTopology(e endpoint) topology {
	switch e.kind {
	case kindSentinel:
		return newSentinel(e)
	case kindCluster:
		return newCluster(e)
	}
	return newSingle(e)
}

// single is one address. That may be a server of a Cluster, which passes
// messages on to the others, but counts only its own subscribers.
type single struct {
	client     *redis.Client
	standalone atomic.Bool
}

func newSingle(e endpoint) *single {
	s := new(single)
	options := e.optionsFor(e.addresses[0])
	options.OnConnect = func(ctx context.Context, conn *redis.Conn) error {
		hello, err := conn.Hello(ctx, max(e.options.Protocol, 2), "", "", "").Result()
		if err != nil && !isRefusal(err) { // Redis 5 and some proxies refuse HELLO
			return err
		}
		s.standalone.Store(hello["mode"] == "standalone")
		return nil
	}
	s.client = redis.NewClient(options)
	return s
}

func (s *single) server(context.Context, string) (*redis.Client, error) { return s.client, nil }
func (s *single) refresh()                                              {}
func (s *single) countsSubscribers() bool                               { return s.standalone.Load() }
func (s *single) close() error                                          { return s.client.Close() }

// reloadSlotsEvery finds a planned failover, which causes no error: the old master serves on as a replica.
const reloadSlotsEvery = 500 * time.Millisecond

// cluster uses the library's client only for its map of slots. Its pipelines
// would send a message again, and make every shard wait for the slowest.
type cluster struct{ client *redis.ClusterClient }

func newCluster(e endpoint) cluster {
	return cluster{redis.NewClusterClient(&redis.ClusterOptions{
		Addrs:                      slices.Clone(e.addresses),
		NewClient:                  func(o *redis.Options) *redis.Client { return redis.NewClient(e.optionsFor(o.Addr)) },
		ClusterStateReloadInterval: reloadSlotsEvery,
	})}
}

func (c cluster) server(ctx context.Context, channel string) (*redis.Client, error) {
	return c.client.MasterForKey(ctx, channel)
}

func (c cluster) refresh()                { c.client.ReloadState(context.Background()) }
func (c cluster) countsSubscribers() bool { return true }
func (c cluster) close() error            { return c.client.Close() }
