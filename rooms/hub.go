// Package rooms runs the tile world on a [server.Server]: joining, a goroutine
// for each map instance, who sees what, and travel between rooms and nodes.
//
// The root package wires it up. A game has no need to import it.
package rooms

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/server"
	"github.com/tilewire/tilewire/world"
)

// adoptEvery is how often a node looks for rooms that have players and do not run.
const adoptEvery = 500 * time.Millisecond

// Hub is one node's part of the world. It is safe for concurrent use.
type Hub struct {
	config    host.Config
	log       *zap.Logger
	period    time.Duration
	fields    []packets.Field[*figure]
	terrains  atomic.Pointer[map[string]*terrain]
	metronome metronome

	// The answers of the joining steps, encoded once.
	dictionary, handshake answer

	ctx        context.Context
	cancel     context.CancelCauseFunc
	draining   atomic.Bool
	running    sync.WaitGroup // the rooms
	background sync.WaitGroup

	mu       sync.Mutex
	rooms    map[host.Room]*room
	peers    map[string]*peer
	sessions map[*session]bool // those that have begun to join
	lastLink atomic.Uint64
}

type answer struct {
	kind       host.PacketKind
	event, ack []byte
}

// New starts a hub that takes the default namespace's clients as players. Close ends it.
func New(io *server.Server, config host.Config) (*Hub, error) {
	h, err := newHub(config)
	if err == nil {
		io.Authenticate(h.accept)
	}
	return h, err
}

func newHub(config host.Config) (*Hub, error) {
	d := config.Dictionary
	h := &Hub{
		config: config, log: config.Log, period: time.Second / time.Duration(config.TickRate), fields: exportedFields(d.Exports()),
		rooms: map[host.Room]*room{}, peers: map[string]*peer{}, sessions: map[*session]bool{}, metronome: metronome{wake: make(chan struct{}, 1)},
	}
	h.terrains.Store(&map[string]*terrain{})
	h.SetMaps(config.Maps)

	resources, faults := packets.Handshake{TickRate: config.TickRate}, make([]error, 4)
	resources.Medals, faults[0] = encodeRecords(config.Resources.Medals)
	resources.Abilities, faults[1] = encodeRecords(config.Resources.Abilities)
	resources.Monsters, faults[2] = encodeRecords(config.Resources.Monsters)
	resources.Items, faults[3] = encodeRecords(config.Resources.Items)
	if err := errors.Join(faults...); err != nil {
		return nil, err
	}
	event, argument := d.AppendHandshake(nil, resources)
	h.handshake = answer{host.PacketHandshake, event, fmt.Appendf(nil, "[%s]", argument)}
	h.dictionary = answer{host.PacketDictionary, fmt.Appendf(nil, "[%q,%s]", packets.DictionaryEvent, d.JSON()), fmt.Appendf(nil, "[%s]", d.JSON())}

	h.ctx, h.cancel = context.WithCancelCause(context.Background())
	h.background.Go(func() { h.metronome.run(h.period, h.ctx.Done()) })
	h.background.Go(h.adoptRooms)
	if config.Bus != nil {
		h.background.Go(h.listen)
	}
	return h, nil
}

func encodeRecords[T any](records map[int]T) ([]byte, error) {
	if records == nil {
		records = map[int]T{}
	}
	return json.Marshal(records)
}

// accept makes a session of a socket that may play.
func (h *Hub) accept(ctx context.Context, socket *server.Socket) error {
	arrival, token, err := h.identify(ctx, socket.Auth(), socket.Query())
	if err != nil {
		return err
	}
	s := &session{hub: h, client: socket, arrival: arrival, token: token}
	respond := func(a *answer, reply func([]byte)) {
		// Both are large, so a client that asks without end gets only what it can read.
		if bytes, _ := socket.Backlog(); bytes > len(h.dictionary.event)+len(h.handshake.event) {
			return
		}
		h.config.Monitor.Sent(a.kind, len(a.event))
		if reply != nil {
			reply(a.ack)
		} else {
			socket.EmitRaw(a.event)
		}
	}
	d := h.config.Dictionary
	socket.OnRaw(packets.DictionaryEvent, func(_ []byte, reply func([]byte)) { respond(&h.dictionary, reply) })
	socket.OnRaw(d.Text("handshakeResources.id"), func(_ []byte, reply func([]byte)) {
		respond(&h.handshake, reply)
		s.start()
	})
	socket.OnRaw(d.Text("game.clientToSeverData"), func(arg []byte, _ func([]byte)) { s.read(arg) })
	socket.OnDisconnect(func(reason server.Reason) {
		if reason == server.ClientLeft {
			s.end(left)
		} else {
			s.end(dropped)
		}
	})
	if h.config.JoinTimeout > 0 {
		s.limitJoining(h.config.JoinTimeout)
	}
	return nil
}

// SetMaps replaces or adds maps. The rooms of a replaced one reopen on it, with all that is in them.
func (h *Hub) SetMaps(changed map[string]*world.Map) {
	h.mu.Lock()
	defer h.mu.Unlock()
	terrains := maps.Clone(*h.terrains.Load())
	for name, m := range changed {
		terrains[name] = newTerrain(m, h.config.Dictionary, h.config.SegmentSize)
	}
	h.terrains.Store(&terrains)
}

func (h *Hub) terrain(name string) *terrain { return (*h.terrains.Load())[name] }

func (h *Hub) resolve(name string) string {
	if h.terrain(name) == nil {
		return h.config.StartMap
	}
	return name
}

// admit passes a link to its room, which the store says that this node owns.
func (h *Hub) admit(l *link) {
	h.post(l.seat.Room, true, func(r *room) {
		if r == nil {
			l.dismiss(moved)
		} else {
			r.admit(l)
		}
	})
}

// post sends a letter to a room, which it opens if need be and allowed.
func (h *Hub) post(name host.Room, open bool, l letter) {
	h.mu.Lock()
	r := h.rooms[name]
	if r == nil && open && !h.draining.Load() && h.terrain(name.Map) != nil {
		r = newRoom(h, name)
		h.rooms[name] = r
		h.running.Add(1)
		defer func() { // once it has its first letter, or it would close as empty
			go func() {
				defer h.running.Done()
				r.run()
			}()
		}()
	}
	h.mu.Unlock()
	if r == nil {
		l(nil)
	} else {
		r.mailbox.post(l)
	}
}

func (h *Hub) forget(r *room) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.rooms, r.name)
}

// adoptRooms opens what a stopped or dead node left, whether or not its players come back.
func (h *Hub) adoptRooms() {
	ticker := time.NewTicker(adoptEvery)
	defer ticker.Stop()
	for {
		rooms, err := h.config.Store.Occupied(h.ctx)
		for _, name := range rooms {
			h.post(name, true, func(*room) {})
		}
		if err == nil && h.config.Bus == nil {
			return // no other node can leave any
		}
		select {
		case <-ticker.C:
		case <-h.ctx.Done():
			return
		}
	}
}

func (h *Hub) register(s *session) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.draining.Load() {
		h.sessions[s] = true
	}
	return h.sessions[s]
}

func (h *Hub) unregister(s *session) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.sessions, s)
}

// Close stores and gives up every room, and closes this node's players so that
// they come back. If ctx ends first, what was not yet stored is lost, and Close says so.
func (h *Hub) Close(ctx context.Context) error {
	stop := context.AfterFunc(ctx, func() { h.cancel(errors.New("the time to stop ran out before the database had taken its last save")) })
	defer stop()
	h.mu.Lock()
	h.draining.Store(true)
	rooms := slices.Collect(maps.Values(h.rooms))
	h.mu.Unlock()
	for _, r := range rooms {
		r.mailbox.post(func(*room) {}) // so that it need not wait for its tick
	}
	h.running.Wait()
	err := context.Cause(h.ctx)

	h.mu.Lock()
	sessions := slices.Collect(maps.Keys(h.sessions))
	h.mu.Unlock()
	for _, s := range sessions {
		s.close(draining)
	}
	h.mu.Lock()
	h.cancel(nil) // under the lock, so that nothing is started after the wait below
	h.mu.Unlock()
	h.background.Wait()
	return err
}

// spawn runs f in the background, unless the hub has closed.
func (h *Hub) spawn(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.ctx.Err() == nil {
		h.background.Go(f)
	}
}
