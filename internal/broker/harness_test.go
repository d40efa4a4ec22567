package broker

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/broker/redistest"
)

// patient goes after a URL in a test that allows no loss, so that a busy machine causes none.
const patient = "?read_timeout=60s"

type note struct{ channel, text string }

func (n note) Channel() string          { return n.channel }
func (n note) Size() int                { return len(n.text) }
func (n note) Payload() ([]byte, error) { return []byte(n.text), nil }

type outcome struct {
	unheard bool
	err     error
}

// A peer is a broker that records what it is told.
type peer struct {
	*Broker
	t       *testing.T
	channel string
	sent    int

	mu       sync.Mutex
	received []string
	outcomes map[string]outcome // by text
	states   []error            // of the subscription
}

func start(t *testing.T, config Config) *peer {
	t.Helper()
	p := &peer{t: t, channel: config.Channel, outcomes: map[string]outcome{}}
	record := func(err error, change func()) {
		if err != nil && strings.Contains(err.Error(), "hush") {
			t.Errorf("a password is in %q", err)
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		change()
	}
	config.Log, config.MaxWaiting, config.MaxWaitingBytes = zap.NewNop(), 5000, 4<<20
	config.Received = func(payload []byte) { record(nil, func() { p.received = append(p.received, string(payload)) }) }
	config.Subscribed = func(err error) { record(err, func() { p.states = append(p.states, err) }) }
	config.Published = func(m Message, unheard bool, err error) {
		record(err, func() { p.outcomes[m.(note).text] = outcome{unheard, err} })
	}
	var err error
	if p.Broker, err = New(config); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Close(t.Context()) })
	return p
}

// join returns a peer that has subscribed to a channel, or to all that start with it if it ends in "#".
func join(t *testing.T, url, channel string) *peer {
	t.Helper()
	p := start(t, Config{URL: url, Channel: channel, Wildcard: strings.HasSuffix(channel, "#")})
	p.until("it has subscribed", func() bool { return slices.Contains(p.states, nil) })
	return p
}

func (p *peer) until(what string, condition func() bool) {
	p.t.Helper()
	redistest.Until(p.t, what, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return condition()
	})
}

// failure waits until the subscription is failing, and returns why.
func (p *peer) failure() (err error) {
	p.t.Helper()
	p.until("the subscription fails", func() bool {
		if len(p.states) > 0 {
			err = p.states[len(p.states)-1]
		}
		return err != nil
	})
	return err
}

// next publishes the next number.
func (p *peer) next(channel string) string {
	p.sent++
	text := strconv.Itoa(p.sent)
	p.Publish(note{channel, text})
	return text
}

func (p *peer) outcome(text string) (o outcome) {
	p.t.Helper()
	p.until("a message has an outcome", func() (ok bool) {
		o, ok = p.outcomes[text]
		return ok
	})
	return o
}

// deliver publishes n numbers at once, and expects them all, in order.
func (p *peer) deliver(to *peer, n int) {
	p.t.Helper()
	var want []string
	for range n {
		want = append(want, p.next(to.channel))
	}
	to.until("all have arrived in order", func() bool { return slices.Equal(to.received[max(0, len(to.received)-n):], want) })
}

// through keeps numbers flowing during a fault. It expects them to arrive again afterwards, and none twice or out of order.
func (p *peer) through(to *peer, what string, fault func()) {
	p.t.Helper()
	first := p.sent
	ctx, stop := context.WithCancel(p.t.Context())
	var flow sync.WaitGroup
	defer flow.Wait()
	defer stop()
	flow.Go(func() {
		for sleep(ctx, 5*time.Millisecond) {
			p.next(to.channel)
		}
	})
	fault()
	ended := time.Now()
	stop()
	flow.Wait()

	before, lost := p.sent, 0
	to.until("messages arrive after "+what, func() bool {
		p.next(to.channel)
		last := 0
		lost = 0
		for _, text := range to.received {
			n, _ := strconv.Atoi(text)
			if n <= last {
				p.t.Fatalf("%d came after %d", n, last)
			}
			if n > first {
				lost += n - max(last, first) - 1
			}
			last = n
		}
		return last > before
	})
	p.t.Logf("back %v after %s; %d messages were lost", time.Since(ended).Round(time.Millisecond), what, lost)
}
