package node

import (
	"encoding/json"
	"errors"

	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/world"
)

func (n *Node) makeTileWorld() (err error) {
	s, game := n.settings, n.game.Load()
	config := tileroom.Config{
		Dictionary: game.Dictionary, Rules: game.Rules, Maps: game.Maps, StartMap: n.startMap,
		TickRate: s.TickRate, SegmentSize: s.SegmentSize, Monitor: n.metrics, Log: n.log,
	}
	if config.Record, err = n.openRecordings(); err != nil {
		return err
	}
	if config.Resources, err = n.storeResources(game.Resources); err != nil {
		return err
	}
	n.tiles, err = tileroom.New(config)
	return err
}

// storeResources returns the game's records, and those of earlier versions that characters may still hold.
func (n *Node) storeResources(file world.Resources) (*world.Resources, error) {
	text, err := json.Marshal(file)
	if err != nil {
		return nil, err
	}
	if text, err = n.store.Resources(n.stopping, text); err != nil {
		return nil, err
	}
	all := new(world.Resources)
	return all, json.Unmarshal(text, all)
}

func (n *Node) openRooms() error {
	web, err := n.makeServers()
	if err != nil {
		return err
	}
	n.hub, err = rooms.New(n.io, hub.Config{
		Game: n.tiles, TickRate: n.settings.TickRate, Grace: n.settings.Grace, Settings: n.admission,
		Member: n.member, Store: n.store, Retrier: n.retrier, Bus: n.bus, Clock: n.clock, Monitor: n.metrics, Log: n.log,
	})
	if err != nil {
		return err
	}
	n.onStop(n.hub.Close)
	if n.program.Events != nil {
		n.program.Events(n.io)
	}
	go func() { n.stop(web.Serve(n.listener)) }()
	return nil
}

func (n *Node) gatewaySettings() (g gateway.Settings, err error) {
	s := n.settings
	g = gateway.Settings{RoomSize: s.RoomSize, MaxLag: s.MaxLag, NoGuests: !s.Guests, Accounts: n.program.Accounts}
	if n.program.Events == nil { // else a client may be there for the game's own events alone
		g.JoinTimeout = s.JoinTimeout
	}
	switch {
	case s.JWTKey != "" && g.Accounts != nil:
		err = errors.New("--jwt-key: this game checks tokens with its own function")
	case s.JWTKey != "":
		g.Accounts, err = jwtAccounts(s.JWTKey)
	case g.NoGuests && g.Accounts == nil:
		err = errors.New("--no-guests needs --jwt-key, or nobody could play")
	}
	return g, err
}
