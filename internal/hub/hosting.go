package hub

import (
	"slices"

	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/storage"
)

// Hosting is a game whose rooms run by themselves.
type Hosting struct {
	Host runner.Host
	// Resident is a room that runs on some node even without players.
	Resident storage.RoomID
	// Front is called once, before anything runs.
	Front func(Nodes) Front
	// Delivered is called after each batch of frames to the front.
	Delivered func()
}

// Host starts a hub for such a game. It does not use the Config's Game, TickRate, Grace or Settings.
func Host(config Config, hosting Hosting) *Hub {
	h := newHub(config, checkPeriod, hosting)
	h.start(hosting.Front(Nodes{h, config.Member}))
	return h
}

// withResident lists the resident room, if there is one, as occupied. That gets it an owner, who opens it.
func (h *Hub) withResident(directory []storage.Listing) []storage.Listing {
	if h.hosting.Host == nil {
		return directory
	}
	i := slices.IndexFunc(directory, func(l storage.Listing) bool { return l.Room == h.hosting.Resident })
	if i < 0 {
		return append(directory, storage.Listing{Opening: storage.Opening{Room: h.hosting.Resident}, Occupied: true})
	}
	directory[i].Occupied = true
	return directory
}
