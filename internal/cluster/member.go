// Package cluster keeps a node among the others: it renews the node's lease, evicts
// those that are gone, and works out whether this one is cut off or a service is away for all.
//
// No decision here reads the time of day. A node judges another by how long it has
// itself seen that one's stamp stand still, so no step of any clock ends a lease.
package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/sync/singleflight"

	"github.com/tilewire/tilewire/internal/clock"
	"github.com/tilewire/tilewire/internal/storage"
)

const (
	// round is the time between a node's renewals, and between its beacons.
	round = 250 * time.Millisecond
	// LeasePeriod is how long a node keeps its rooms after its last renewal.
	LeasePeriod = 4 * time.Second
	// shortLease takes its place for a node whose connection to the bus has closed, as a dead process's does.
	shortLease = 3 * round
	// interruption is the longest wait for a renewal that does not mean that the database, or this node, was away.
	interruption = 1500 * time.Millisecond
)

// ErrDrained is why a node stops when an operator has drained it.
var ErrDrained = errors.New("an operator drained this node")

// Bus carries messages between nodes. It may lose any, but keeps the order of the rest.
type Bus interface {
	// Send does not block, and keeps message.
	Send(node string, message []byte)
	// Messages yields what is sent to this node.
	Messages() <-chan []byte
	// Unheard reports whether the latest message to a node found nobody listening.
	Unheard(node string) bool
	// Failure is why messages do not get through, if that is known.
	Failure() error
}

// Config is what a Member is made of.
type Config struct {
	Profile storage.Profile
	// Exclusive says that a file lock keeps all others from the database, so no node can evict this one.
	Exclusive bool

	Store   storage.Store
	Retrier *storage.Retrier
	Bus     Bus // nil for a solitary node
	// Probe asks the node at an address, and not through the bus, whether it SharesOutage with the asker.
	Probe func(ctx context.Context, address, asker string) (bool, error)
	// Stop is called if the node must not go on.
	Stop func(error)

	Clock *clock.Clock
	Log   *zap.Logger
}

// Member is one node's place in the cluster. It is safe for concurrent use.
type Member struct {
	config         Config
	changed        chan struct{}
	lookup         singleflight.Group
	offersUnstored atomic.Bool

	mu       sync.Mutex
	profile  storage.Profile
	draining bool
	roster   storage.Roster
	lease    lease
	others   observer
	beacons  beacons
	stalls   stalls
	standing Standing // as last logged

	sawEviction bool // another node has left the roster without draining
}

// Join enters a node in the database. Run must follow.
func Join(ctx context.Context, config Config) (*Member, error) {
	config.Profile.Solitary = config.Bus == nil
	m := &Member{config: config, profile: config.Profile, changed: make(chan struct{}, 1), beacons: beacons{began: time.Now(), heard: map[string]word{}}}
	if err := m.registerFirst(ctx); err != nil {
		return nil, err
	}
	return m, m.renew(ctx, func() {})
}

// registerFirst waits out the leases of nodes that it cannot run beside, since they may have crashed.
func (m *Member) registerFirst(ctx context.Context) error {
	store := m.config.Store
	if err := store.Register(ctx, m.profile); !errors.Is(err, storage.ErrNotAlone) {
		return err
	}
	before, err := store.Roster(ctx)
	if err != nil {
		return err
	}
	m.config.Clock.Sleep(ctx, LeasePeriod)
	for _, node := range before.Nodes {
		if _, err := store.Evict(ctx, node.ID, node.Stamp); err != nil {
			return err
		}
	}
	return explainNotAlone(store.Register(ctx, m.profile))
}

func explainNotAlone(err error) error {
	if errors.Is(err, storage.ErrNotAlone) {
		return fmt.Errorf("%w; nodes that share a database need --redis", err)
	}
	return err
}

// Run keeps the lease until ctx ends. If the node finds that it was evicted, Run
// calls loseRooms, which must stop them all, before the node joins again.
func (m *Member) Run(ctx context.Context, loseRooms func()) {
	if m.config.Exclusive { // then a renewal only shows that a failing database works again
		m.config.Clock.Every(ctx, time.Second, func() {
			if m.config.Retrier.Failing() || m.offersUnstored.Load() {
				m.keepRenewing(ctx, loseRooms)
			}
		})
		return
	}
	var loops sync.WaitGroup
	every := func(do func()) { loops.Go(func() { m.config.Clock.Every(ctx, round, do) }) }
	lapsed := make(chan []storage.Node, 1)
	every(func() {
		m.keepRenewing(ctx, loseRooms)
		m.passOn(lapsed)
	})
	loops.Go(func() { m.evict(ctx, lapsed) }) // apart, since an eviction may wait for a frozen node's locks
	if m.config.Bus != nil {
		every(m.sendBeacons)
		every(func() { m.compareOutage(ctx) })
	}
	loops.Wait()
}

// keepRenewing returns when one renewal has succeeded.
func (m *Member) keepRenewing(ctx context.Context, loseRooms func()) {
	err := m.config.Retrier.Do(ctx, "renew the lease", func() error {
		err := m.renew(ctx, loseRooms)
		if _, refused := errors.AsType[*storage.RowError](err); refused {
			return errors.New(err.Error()) // no longer final: without this row, the whole node fails
		}
		return err
	})
	if errors.Is(err, storage.ErrNotAlone) {
		m.config.Stop(explainNotAlone(err))
	}
}

func (m *Member) renew(ctx context.Context, loseRooms func()) error {
	ctx, cancel := context.WithTimeout(ctx, interruption)
	defer cancel()
	m.mu.Lock()
	status := storage.Status{Draining: m.draining, Reachable: m.beacons.reachable()}
	m.mu.Unlock()

	sent := time.Now()
	roster, err := m.config.Store.Renew(ctx, status)
	if errors.Is(err, storage.ErrEvicted) {
		loseRooms()
		if err = m.register(ctx); err == nil {
			m.config.Log.Warn("this node's lease had run out, and its rooms went to others; it has joined again")
			roster, err = m.config.Store.Renew(ctx, status)
		}
	} else if err == nil && m.offersUnstored.Load() {
		err = m.register(ctx)
	}

	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		m.lease.failing = true
		return err
	}
	m.lease.renewed(sent)
	m.setRoster(roster)
	m.others.observe(m.config.Store.Node(), roster.Nodes, sent)
	m.compareBuses()
	m.beacons.compareReach(m.others.anyReachable())
	if m.find(m.config.Store.Node()).Draining && !m.draining {
		m.config.Stop(ErrDrained)
	}
	return nil
}

// setRoster needs the lock.
func (m *Member) setRoster(roster storage.Roster) {
	m.stalls.note(m.roster.LastLogin)
	if !slices.EqualFunc(m.roster.Nodes, roster.Nodes, func(a, b storage.Node) bool { return a.ID == b.ID }) {
		m.announceChange()
	}
	for _, was := range m.roster.Nodes {
		isListed := slices.ContainsFunc(roster.Nodes, func(node storage.Node) bool { return node.ID == was.ID })
		m.sawEviction = m.sawEviction || !isListed && !was.Draining
	}
	m.roster = roster
}

func (m *Member) announceChange() {
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// Changed gets a value when a node has come or gone, or this one's Standing has changed.
func (m *Member) Changed() <-chan struct{} { return m.changed }

// Nodes lists the nodes as they were at the last renewal.
func (m *Member) Nodes() []storage.Node {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.roster.Nodes)
}

// Mixed reports whether any node has another version of the game than this one.
func (m *Member) Mixed() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.roster.Nodes, func(node storage.Node) bool {
		return node.Content != m.profile.Content || node.Protocol != m.profile.Protocol
	})
}

// find returns the zero Node for an unknown id. It needs the lock.
func (m *Member) find(id string) storage.Node {
	for _, node := range m.roster.Nodes {
		if node.ID == id {
			return node
		}
	}
	return storage.Node{}
}

// Offer replaces the names whose rooms this node can run. If the database does not take that now, a renewal says it again.
func (m *Member) Offer(offers []storage.Offer) {
	m.mu.Lock()
	m.profile.Offers = offers
	m.mu.Unlock()
	ctx, cancel := context.WithTimeout(context.Background(), interruption)
	defer cancel()
	_ = m.register(ctx) // the renewals log an outage
}

func (m *Member) register(ctx context.Context) error {
	m.mu.Lock()
	profile := m.profile
	m.mu.Unlock()
	err := m.config.Store.Register(ctx, profile)
	m.offersUnstored.Store(err != nil)
	return err
}

// Drain stops new rooms from coming to this node. If the database does not take that now, the next renewal says it again.
func (m *Member) Drain(ctx context.Context) {
	m.mu.Lock()
	m.draining = true
	m.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, interruption)
	defer cancel()
	_ = m.config.Store.Drain(ctx, m.config.Store.Node()) // the renewals log an outage
}

// Leave takes this node off the roster, which frees any room that it could not give up. Run must have returned.
func (m *Member) Leave(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, interruption)
	defer cancel()
	if err := m.config.Store.Leave(ctx); err != nil {
		return fmt.Errorf("leaving the cluster: %w", err)
	}
	return nil
}
