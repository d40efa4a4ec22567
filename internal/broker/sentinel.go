package broker

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
)

const askSentinelEvery = 250 * time.Millisecond

// sentinel follows the master that the sentinels name. The library's failover
// client would leave a subscription on the old master for as long as that lives.
type sentinel struct {
	endpoint  endpoint
	sentinels []*redis.SentinelClient
	current   int // the sentinel to ask first

	mu     sync.Mutex
	master *redis.Client // the last one named, even while no sentinel answers
	err    error         // why there is no master yet

	asked    chan struct{} // closed once master or err is set
	stop     context.CancelFunc
	follower sync.WaitGroup
}

func newSentinel(e endpoint) *sentinel {
	ctx, stop := context.WithCancel(context.Background())
	s := &sentinel{endpoint: e, asked: make(chan struct{}), stop: stop}
	for _, address := range e.addresses {
		options := e.optionsFor(address)
		options.Username, options.Password, options.DB = e.sentinelUsername, e.sentinelPassword, 0
		s.sentinels = append(s.sentinels, redis.NewSentinelClient(options))
	}
	s.follower.Go(func() {
		s.follow(ctx)
		close(s.asked)
		for sleep(ctx, askSentinelEvery) {
			s.follow(ctx)
		}
	})
	return s
}

func (s *sentinel) follow(ctx context.Context) {
	address, err := s.masterAddress(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.err = err; err != nil || s.master != nil && s.master.Options().Addr == address {
		return
	}
	if s.master != nil {
		_ = s.master.Close() // its users see the error, and come back for the new master
	}
	s.master = redis.NewClient(s.endpoint.optionsFor(address))
}

// masterAddress stays with one sentinel while that answers, as they disagree during a failover.
func (s *sentinel) masterAddress(ctx context.Context) (string, error) {
	var err error
	for range s.sentinels {
		var address []string
		address, err = s.sentinels[s.current].GetMasterAddrByName(ctx, s.endpoint.masterName).Result()
		if len(address) == 2 {
			return net.JoinHostPort(address[0], address[1]), nil
		}
		s.current = (s.current + 1) % len(s.sentinels)
	}
	if err == nil || errors.Is(err, redis.Nil) {
		return "", fmt.Errorf("no sentinel knows a master named %q", s.endpoint.masterName)
	}
	return "", fmt.Errorf("no sentinel names the master: %w", err)
}

func (s *sentinel) server(context.Context, string) (*redis.Client, error) {
	<-s.asked
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.master == nil {
		return nil, s.err
	}
	return s.master, nil
}

func (s *sentinel) refresh()                {} // it asks often enough
func (s *sentinel) countsSubscribers() bool { return true }

func (s *sentinel) close() (err error) {
	s.stop()
	for _, client := range s.sentinels {
		err = errors.Join(err, client.Close())
	}
	s.follower.Wait()
	if s.master != nil {
		err = errors.Join(err, s.master.Close())
	}
	return err
}
