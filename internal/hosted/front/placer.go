package front

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/tilewire/tilewire/internal/hosted"
	"github.com/tilewire/tilewire/internal/storage"
)

// retryAfter is the pause before a client is placed again, when its copy was not where it should be.
const retryAfter = 100 * time.Millisecond

// place is where a client goes.
type place struct {
	room storage.RoomID
	node string
}

// placer finds copies for clients. In a sharded game, each holds a ticket in the store
// for as long as it stays. That is what keeps arenas from overfilling, and a group together.
type placer struct {
	*Config
	ctx       context.Context
	cancel    context.CancelFunc
	returning sync.WaitGroup
	assigning singleflight.Group
	due       chan struct{}

	mu       sync.Mutex
	lowest   place // the running copy with the lowest number, as last known
	returned []string
}

func newPlacer(config *Config) *placer {
	p := &placer{Config: config, due: make(chan struct{}, 1)}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	p.returning.Go(p.returnTickets)
	return p
}

func (p *placer) close() {
	p.cancel()
	p.returning.Wait()
}

func (p *placer) follow(directory []storage.Listing) {
	var lowest place
	for _, l := range directory {
		if l.Room.Name == hosted.First.Name && l.Owner.Node != "" && (lowest.node == "" || l.Room.Instance < lowest.room.Instance) {
			lowest = place{l.Room, l.Owner.Node}
		}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lowest = lowest
}

func (p *placer) known() place {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lowest
}

// first returns the first copy or, if no node can run that now, another. It asks the store only if need be.
func (p *placer) first(stale bool) (place, error) {
	known := p.known()
	if known.room == hosted.First && !stale {
		return known, nil
	}
	node, err, _ := p.assigning.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(p.ctx, p.Patience)
		defer cancel()
		owner, err := p.Store.Assign(ctx, hosted.First)
		return owner.Node, err
	})
	if err != nil && known.node != "" {
		return known, nil
	} else if err != nil {
		return place{}, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lowest = place{hosted.First, node.(string)}
	return p.lowest, nil
}

// newBooking is for a client with some value of the parameter that the game is sharded by.
func (p *placer) newBooking(value string) storage.Booking {
	b := storage.Booking{Ticket: rand.Text(), Name: hosted.First.Name, RoomSize: p.RoomSize}
	if p.ShardBy != "" {
		b.Group = fmt.Sprintf("%.16x", sha256.Sum256([]byte(value))) // the value may be any bytes, or a secret
	}
	return b
}

// book may be repeated. Whatever its outcome, the ticket must be given back.
func (p *placer) book(ctx context.Context, b storage.Booking) (at place, err error) {
	err = p.Retrier.Do(ctx, "find a copy of the game", func() error {
		// Not under ctx: a call that is abandoned could still take effect, after the ticket was given back.
		room, owner, err := p.Store.Book(p.ctx, b)
		at = place{room, owner.Node}
		return err
	})
	return at, err
}

func (p *placer) giveBack(ticket string) {
	p.mu.Lock()
	p.returned = append(p.returned, ticket)
	p.mu.Unlock()
	select {
	case p.due <- struct{}{}:
	default:
	}
}

func (p *placer) returnTickets() {
	for {
		select {
		case <-p.due:
		case <-p.ctx.Done():
			return
		}
		p.mu.Lock()
		tickets := p.returned
		p.returned = nil
		p.mu.Unlock()
		_ = p.Retrier.Do(p.ctx, "give tickets back", func() error { return p.Store.Return(p.ctx, tickets) }) // it logs an outage
	}
}

// excuse words why a client has no copy, for that client.
func excuse(err error) string {
	if errors.Is(err, storage.ErrFull) {
		return "The game is full"
	}
	return "The game is not available"
}

func pause(ctx context.Context) error {
	select {
	case <-time.After(retryAfter):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
