// Package metrics counts what a node does, for Prometheus.
package metrics

import (
	"sync"
	"time"
	"unicode/utf8"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// maxReasons bounds the series of refused inputs, since a game may make its reasons from what a client sent.
const maxReasons = 64

// Metrics is a host.Monitor.
type Metrics struct {
	Registry *prometheus.Registry

	ticks, saves                            prometheus.Histogram
	overruns, skipped, joinTimeouts, panics prometheus.Counter
	sent                                    [host.PacketKinds]prometheus.Counter
	refused                                 *prometheus.CounterVec

	mu      sync.Mutex
	reasons map[world.Refusal]prometheus.Counter
}

// New returns metrics in a registry of their own.
func New() *Metrics {
	m := &Metrics{Registry: prometheus.NewRegistry(), reasons: map[world.Refusal]prometheus.Counter{}}
	m.Registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	in := promauto.With(m.Registry)
	counter := func(name, help string) prometheus.CounterOpts {
		return prometheus.CounterOpts{Name: "tilewire_" + name, Help: help}
	}
	m.ticks = in.NewHistogram(prometheus.HistogramOpts{
		Name: "tilewire_tick_seconds", Help: "How long a room's tick takes, its writes included.", Buckets: prometheus.ExponentialBuckets(50e-6, 2, 13),
	})
	m.saves = in.NewHistogram(prometheus.HistogramOpts{
		Name: "tilewire_save_delay_seconds", Help: "How long a room's save takes to be stored.", Buckets: prometheus.ExponentialBuckets(1e-3, 2, 14),
	})
	m.overruns = in.NewCounter(counter("tick_overruns_total", "Ticks that ended too late for the next."))
	m.skipped = in.NewCounter(counter("fell_behind_total", "Times that a slow player was made to skip to the present."))
	m.joinTimeouts = in.NewCounter(counter("join_timeouts_total", "Connections closed because they never asked for the handshake resources."))
	m.panics = in.NewCounter(counter("rule_panics_total", "Ticks of a room in which a game rule panicked."))
	m.refused = in.NewCounterVec(counter("refused_inputs_total", "Inputs that were refused."), []string{"reason"})
	// A series that starts at 0 lets a rate see its first event.
	for _, reason := range []world.Refusal{
		world.Invalid, world.Blocked, world.Unreachable, world.OutOfRange, world.Cooldown, world.NotYours, world.Full, world.TooFast, world.Unavailable,
	} {
		m.refusedFor(reason)
	}
	sent := in.NewCounterVec(counter("sent_bytes_total", "Bytes of packets for players."), []string{"kind"})
	for kind := range host.PacketKinds {
		m.sent[kind] = sent.WithLabelValues(kind.String())
	}
	return m
}

// Ticked implements host.Monitor.
func (m *Metrics) Ticked(took time.Duration, overran bool) {
	m.ticks.Observe(took.Seconds())
	if overran {
		m.overruns.Inc()
	}
}

// Sent implements host.Monitor.
func (m *Metrics) Sent(kind host.PacketKind, bytes int) { m.sent[kind].Add(float64(bytes)) }

// Refused implements host.Monitor.
func (m *Metrics) Refused(reason world.Refusal) { m.refusedFor(reason).Inc() }

func (m *Metrics) refusedFor(reason world.Refusal) prometheus.Counter {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.reasons[reason] == nil {
		if len(m.reasons) >= maxReasons || !utf8.ValidString(string(reason)) {
			return m.refused.WithLabelValues("other")
		}
		m.reasons[reason] = m.refused.WithLabelValues(string(reason))
	}
	return m.reasons[reason]
}

// Saved implements host.Monitor.
func (m *Metrics) Saved(delay time.Duration) { m.saves.Observe(delay.Seconds()) }

// FellBehind implements host.Monitor.
func (m *Metrics) FellBehind() { m.skipped.Inc() }

// JoinTimedOut implements host.Monitor.
func (m *Metrics) JoinTimedOut() { m.joinTimeouts.Inc() }

// RulePanicked implements host.Monitor.
func (m *Metrics) RulePanicked() { m.panics.Inc() }
