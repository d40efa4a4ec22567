package hub

import (
	"context"

	"github.com/tilewire/tilewire/internal/storage"
)

const (
	couriers      = 4    // goroutines that tell rooms of their letters
	maxAddressees = 4096 // that wait for a courier
)

// Route starts a hub for the named rooms of the Config's EventType. It calls front once, before anything runs.
func Route(config Config, front func(Nodes) Front) *Hub {
	h := newHub(config, checkPeriod, Hosting{})
	h.addressees = make(chan storage.RoomID, maxAddressees)
	h.start(front(Nodes{h, config.Member}))
	return h
}

// posted hurries a stored letter along. If that fails, here or in announceLetters, the next survey finds the letter.
func (h *Hub) posted(to storage.RoomID) {
	if h.runner.Runs(to) {
		h.runner.Knock(to)
		return
	}
	select {
	case h.addressees <- to:
	default:
	}
}

func (h *Hub) announceLetters(ctx context.Context) {
	for {
		select {
		case room := <-h.addressees:
			switch owner, err := h.config.Store.Assign(ctx, room); {
			case err != nil:
			case owner.Node == h.config.Store.Node():
				h.runner.Knock(room)
			case h.mesh != nil:
				_, _ = h.askNode(ctx, owner.Node, request{Knock: &room})
			}
		case <-ctx.Done():
			return
		}
	}
}
