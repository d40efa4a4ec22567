package rooms

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/rawsocket"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/internal/wire"
	"github.com/tilewire/tilewire/server"
	"github.com/tilewire/tilewire/world"
)

// Hub is one node's part of the tile world. The root package wires it up, and a game has no need of it.
type Hub struct {
	hub    *hub.Hub
	tiles  *tileroom.Game
	config hub.Config
}

// New starts a hub that takes the default namespace's clients as players. Close ends it.
func New(io *server.Server, config hub.Config) (*Hub, error) {
	tiles, ok := config.Game.(*tileroom.Game)
	if !ok {
		return nil, fmt.Errorf("rooms: a %T is not a tile world", config.Game)
	}
	h := &Hub{hub: hub.New(config), tiles: tiles, config: config}
	io.Authenticate(func(ctx context.Context, socket *server.Socket) error { return h.hub.Accept(ctx, tileSocket{socket}) })
	return h, nil
}

// tileSocket is a gateway.Conn. It is one pointer, so an interface holds it with no further step on the way to a client.
type tileSocket struct{ *server.Socket }

func (s tileSocket) Tally() *atomic.Int32 { return rawsocket.TallyOf(s.Socket) }
func (s tileSocket) Hold(list []byte)     { rawsocket.Of(s.Socket).Hold(list, nil, wire.NoID) }
func (s tileSocket) Flush()               { rawsocket.Of(s.Socket).Flush() }

// SetMaps replaces or adds maps. The rooms of a replaced one reopen on it, with all that is in them.
func (h *Hub) SetMaps(changed map[string]*world.Map) {
	h.tiles.SetMaps(changed)
	h.config.Member.Offer(h.tiles.Offers())
}

// Ask puts an operator's question to a node, which may be this one.
func (h *Hub) Ask(ctx context.Context, node string, q inspect.Question) (inspect.Answer, error) {
	return h.hub.Ask(ctx, node, q)
}

// Close stores and gives up every room, and closes this node's players so that
// they come back. If ctx ends first, what was not yet stored is lost, and Close says so.
func (h *Hub) Close(ctx context.Context) error { return h.hub.Close(ctx) }
