package simulation

import (
	"bytes"
	"sync"
	"time"
)

const (
	busQueue = 1024 // messages; more are lost
	// resubscribing is for how long after an error a bus does not trust that nobody listens.
	resubscribing = 2 * time.Second
)

// redis passes messages between the buses of processes.
type redis struct {
	buses sync.Map // by node
}

// bus is a cluster.Bus over a machine's line, with the promises of the one on Redis.
type bus struct {
	process  *process
	up, down chan envelope // on their ways to Redis, and from it
	incoming chan []byte

	mu       sync.Mutex
	unheard  map[string]bool
	failedAt time.Time
}

type envelope struct {
	to      string
	message []byte
	sent    time.Time
}

func (r *redis) connect(p *process) *bus {
	b := &bus{
		process: p, up: make(chan envelope, busQueue), down: make(chan envelope, busQueue), incoming: make(chan []byte, busQueue),
		unheard: map[string]bool{},
	}
	r.buses.Store(p.id, b)
	p.sim.background.Go(func() { b.carry(b.up, func(e envelope) { b.published(e.to, r.publish(p, e)) }) })
	p.sim.background.Go(func() { b.carry(b.down, b.receive) })
	return b
}

// publish reports whether anybody listens.
func (r *redis) publish(from *process, e envelope) bool {
	found, _ := r.buses.Load(e.to)
	to, _ := found.(*bus)
	if to == nil || to.process.alive.Err() != nil || to.process.toBus.refusals.Load() > 0 || to.process.otherBus.Load() != from.otherBus.Load() {
		return false
	}
	e.sent = time.Now()
	offer(to.down, e)
	return true
}

// carry takes messages over the line, in order, for as long as the process lives.
func (b *bus) carry(queue <-chan envelope, arrive func(envelope)) {
	for p := b.process; ; {
		select {
		case e := <-queue:
			if p.toBus.cross(p.alive, e.sent) != nil {
				b.fail()
			} else if !p.toBus.loses(p.sim.dice) {
				arrive(e)
			}
		case <-p.alive.Done():
			return
		}
	}
}

func (b *bus) receive(e envelope) {
	if b.process.sim.without.outageCheck && e.message[0] == '{' { // a beacon
		e.message = append(bytes.TrimSuffix(bytes.Clone(e.message), []byte("}")), `,"outage":true}`...)
	}
	if b.process.wake() {
		offer(b.incoming, e.message)
	}
}

func (b *bus) published(to string, heard bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.unheard[to] = !heard && time.Since(b.failedAt) >= resubscribing
}

func (b *bus) fail() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failedAt = time.Now()
	clear(b.unheard)
}

// flush gives the last messages of a process that exits their chance.
func (b *bus) flush() { sleep(b.process.alive, time.Millisecond) }

func (b *bus) Send(node string, message []byte) { offer(b.up, envelope{node, message, time.Now()}) }
func (b *bus) Messages() <-chan []byte          { return b.incoming }
func (b *bus) Failure() error                   { return nil }

func (b *bus) Unheard(node string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.unheard[node]
}

// offer sends v if c has room.
func offer[T any](c chan<- T, v T) {
	select {
	case c <- v:
	default:
	}
}
