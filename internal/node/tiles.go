package node

import (
	"encoding/json"
	"errors"

	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/realm"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/world"
)

func (n *Node) makeTileWorld() (err error) {
	s, game := n.settings, n.game.Load()
	config := tileroom.Config{
		Dictionary: game.Dictionary, Rules: game.Rules, Maps: game.Maps, StartMap: n.startMap,
		TickRate: s.TickRate, SegmentSize: s.SegmentSize, SameChance: n.offline, Monitor: n.metrics, Log: n.log,
	}
	n.knocks = hub.NewKnocks()
	findMap := func(typed string) (string, bool) { return tileroom.FindMap(n.game.Load().Maps, typed) }
	n.realm = realm.New(realm.Config{Store: n.store, Rules: game.Rules, FindMap: findMap, Knock: n.knocks.Add, Monitor: n.metrics})
	config.Realm = n.realm
	recordings, err := n.openRecordings()
	if err != nil {
		return err
	}
	if recordings != nil {
		config.Record = func(w *world.World) tileroom.Recorder { return recordings.Record(w) }
	}
	if config.Resources, err = n.storeResources(game.Resources); err != nil {
		return err
	}
	n.resources = config.Resources
	if n.tiles, err = tileroom.New(config); err != nil {
		return err
	}
	n.profile = storage.Profile{Protocol: n.tiles.Protocol().Version, Offers: n.tiles.Offers()}
	if n.bus != nil {
		n.profile.Content = game.digest(s.TickRate)
	}
	return nil
}

// storeResources returns the game's records, and those of earlier versions that characters may still hold. All else is the file's.
func (n *Node) storeResources(file world.Resources) (*world.Resources, error) {
	if n.offline {
		return &file, nil
	}
	text, err := json.Marshal(world.Resources{Medals: file.Medals, Abilities: file.Abilities, Monsters: file.Monsters, Items: file.Items})
	if err != nil {
		return nil, err
	}
	if text, err = n.database.Resources(n.stopping, text); err != nil {
		return nil, err
	}
	all := &world.Resources{Sections: file.Sections, InventorySlots: file.InventorySlots, EquipmentSlots: file.EquipmentSlots}
	return all, json.Unmarshal(text, all)
}

func (n *Node) openRooms() error {
	web, err := n.makeServers()
	if err != nil {
		return err
	}
	n.hub, err = rooms.New(n.io, n.withTiles(n.hubConfig()))
	if err != nil {
		return err
	}
	n.stats, n.ask = n.io.Stats, n.hub.Ask
	n.onStop(n.hub.Close)
	n.shareRealm()
	if n.program.Events != nil {
		n.program.Events(n.io)
	}
	go func() { n.stop(web.Serve(n.listener)) }()
	return nil
}

func (n *Node) withTiles(config hub.Config) hub.Config {
	config.Game, config.TickRate, config.Grace, config.Settings = n.tiles, n.settings.TickRate, n.settings.Grace, n.admission
	config.Knocks = n.knocks
	return config
}

func (n *Node) shareRealm() {
	if n.program.Realm != nil {
		n.program.Realm(n.realm)
	}
}

func (n *Node) gatewaySettings() (g gateway.Settings, err error) {
	s := n.settings
	g = gateway.Settings{RoomSize: s.RoomSize, MaxLag: s.MaxLag, NoGuests: !s.Guests, UniqueNames: s.UniqueNames}
	g.GuestsPerAddress, g.LimitLoopback = s.MaxGuestsPerAddress, s.Given["max-guests-per-address"]
	if n.program.Events == nil { // else a client may be there for the game's own events alone
		g.JoinTimeout = s.JoinTimeout
	}
	if g.Accounts, err = n.accounts(); err == nil && g.NoGuests && g.Accounts == nil {
		err = errors.New("--no-guests needs --jwt-key or --jwks-url, or nobody could play")
	}
	return g, err
}
