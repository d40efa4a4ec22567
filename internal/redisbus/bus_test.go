package redisbus

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/broker"
	"github.com/tilewire/tilewire/internal/broker/redistest"
)

// patient makes a URL wait long for replies, so that a busy machine causes no loss.
const patient = "?read_timeout=60s"

func open(t testing.TB, server *redistest.Server, prefix, node string) *Bus {
	t.Helper()
	return openURL(t, server.URL()+patient, prefix, node)
}

func openURL(t testing.TB, url, prefix, node string) *Bus {
	t.Helper()
	b, err := Open(t.Context(), url, prefix, node, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { b.Close() })
	return b
}

func expect(t *testing.T, b *Bus, want string) {
	t.Helper()
	redistest.Until(t, "a message arrives", func() bool { return len(b.Messages()) > 0 })
	if got := string(<-b.Messages()); got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestMessagesReachTheirNodeInOrder(t *testing.T) {
	server := redistest.Start(t, redistest.Redis)
	a, b := open(t, server, "", "a"), open(t, server, "", "b")
	server.Do("publish", "tilewire:node:a", "no postmark")
	a.Send("a", []byte("\x00\xff\r\n"))
	expect(t, a, "\x00\xff\r\n")
	for i := range 100 {
		a.Send("b", []byte(strconv.Itoa(i)))
	}
	for i := range 100 {
		expect(t, b, strconv.Itoa(i))
	}
	if err := a.Failure(); err != nil {
		t.Error(err)
	}
}

func TestSendersOnManyGoroutinesLoseNothing(t *testing.T) {
	a := open(t, redistest.Start(t, redistest.Redis), "", "a")
	const senders, each = 8, 1000
	for range senders {
		go func() {
			for range each {
				a.Send("a", nil)
			}
		}()
	}
	redistest.Until(t, "all have arrived", func() bool { return len(a.Messages()) == senders*each })
}

func TestAMessageThatWasOvertakenIsDropped(t *testing.T) {
	server := redistest.Start(t, redistest.Redis)
	line := redistest.StartLine(t, server)
	a, b := openURL(t, line.URL, "", "a"), open(t, server, "", "b")
	var passedOn atomic.Bool
	witness, err := broker.New(broker.Config{
		URL: server.URL() + patient, Log: zap.NewNop(), Channel: "tilewire:node:b", Subscribed: func(error) {},
		Received: func(payload []byte) { passedOn.CompareAndSwap(false, string(payload[postmarkSize:]) == "late") },
	})
	if err != nil {
		t.Fatal(err)
	}
	defer witness.Close(t.Context())
	server.Await("tilewire:node:b 2", "pubsub", "numsub", "tilewire:node:b")
	getThrough := func(text string) {
		redistest.Until(t, text+" arrives", func() bool {
			a.Send("b", []byte(text))
			for len(b.Messages()) > 0 {
				if got := string(<-b.Messages()); got == text {
					return true
				} else if got == "late" {
					t.Fatal("it came after a later one")
				}
			}
			return false
		})
	}

	a.Send("b", []byte("first"))
	expect(t, b, "first")
	line.Silence()
	a.Send("b", []byte("late"))
	redistest.Until(t, "it gives the connection up", func() bool { return a.Failure() != nil })
	line.Restore()
	getThrough("newer")
	line.Release()
	redistest.Until(t, "Redis passes the late one on", passedOn.Load)
	getThrough("last")
}

func TestPrefixScopesTheChannels(t *testing.T) {
	server := redistest.Start(t, redistest.Redis)
	buses := map[string]*Bus{}
	for prefix, channel := range map[string]string{"": "tilewire:node:a", "red": "red:tilewire:node:a", "red*": "red*:tilewire:node:a"} {
		buses[channel] = open(t, server, prefix, "a")
	}
	for channel, b := range buses {
		b.Send("a", []byte(channel))
		expect(t, b, channel)
		if count := server.Do("publish", channel, postmark{number: 1}.before([]byte("direct"))); count != "1" {
			t.Errorf("%s has %s subscribers", channel, count)
		}
		expect(t, b, "direct")
	}
}

func TestOpenSaysWhyItFails(t *testing.T) {
	nowhere := "redis://:hush@127.0.0.1:" + redistest.FreePort()
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for want, given := range map[string]struct {
		ctx         context.Context
		url, prefix string
	}{
		"connection refused":              {t.Context(), nowhere, ""},
		"context canceled":                {ended, nowhere, ""},
		"--redis: not a URL":              {t.Context(), "http://:hush@127.0.0.1", ""},
		`--redis-prefix may not hold "#"`: {t.Context(), nowhere, "a#b"},
	} {
		if _, err := Open(given.ctx, given.url, given.prefix, "a", zap.NewNop()); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestUnheardIsEvidenceThatANodeIsGone(t *testing.T) {
	server := redistest.Start(t, redistest.Redis)
	a := open(t, server, "", "a")
	becomes := func(want bool) {
		t.Helper()
		redistest.Until(t, "Unheard is "+strconv.FormatBool(want), func() bool {
			a.Send("b", nil)
			return a.Unheard("b") == want
		})
	}
	if a.Unheard("b") {
		t.Error("it is unheard before any message")
	}
	becomes(true)
	b := open(t, server, "", "b")
	becomes(false)
	b.Close()
	becomes(true)

	server.Kill()
	redistest.Until(t, "it notices the outage", func() bool { return a.Failure() != nil })
	if a.Unheard("b") {
		t.Error("it is unheard after an error")
	}
	server.Restart()
	becomes(true)
}

func TestAnErrorWearsOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := &Bus{unheard: map[string]bool{}}
		b.fail(errors.New("Redis restarts"))
		for _, want := range []bool{false, false, true} {
			if b.published(&envelope{node: "b"}, true, nil); b.Unheard("b") != want {
				t.Errorf("%v after an error, Unheard is not %v", time.Since(b.failedAt), want)
			}
			time.Sleep(recovery / 2)
		}
		recent := b.Failure()
		time.Sleep(keepFailure)
		if recent == nil || b.Failure() != nil {
			t.Errorf("the failure was %v, and later %v", recent, b.Failure())
		}
	})
}

func TestMemoryIsBounded(t *testing.T) {
	server := redistest.Start(t, redistest.Redis)
	a := open(t, server, "", "a")
	for i := range 3 * maxUnheard {
		a.Send(strconv.Itoa(i), nil)
	}
	redistest.Until(t, "the last is unheard", func() bool { return a.Unheard(strconv.Itoa(3*maxUnheard - 1)) })
	if len(a.unheard) > maxUnheard {
		t.Errorf("it remembers %d nodes", len(a.unheard))
	}

	server.Do("eval", "for i = 1, ARGV[1] do redis.call('publish', 'tilewire:node:a', struct.pack('>I8I8', i, 1) .. i) end return 0", 0, maxWaiting+100)
	redistest.Until(t, "the inbox is full", func() bool { return len(a.Messages()) == maxWaiting })
	if err := a.Close(); err != nil { // a reader that waited for room would keep it from returning
		t.Error(err)
	}
	expect(t, a, "1")
	if len(a.newest) > maxSenders {
		t.Errorf("it remembers %d senders", len(a.newest))
	}
}

func BenchmarkSend(b *testing.B) {
	bus, message := open(b, redistest.Start(b, redistest.Redis), "", "a"), make([]byte, 200)
	for b.Loop() {
		bus.Send("b", message)
	}
}
