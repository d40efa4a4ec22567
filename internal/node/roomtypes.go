package node

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/tilewire/tilewire/internal/rawsocket"
	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/server"
)

// DefineRoomTypes has a program set its own up, and returns their faults.
func DefineRoomTypes(p Program, s *settings.Serve) (roomtypes.Game, error) {
	return (&Node{program: p, settings: s}).buildRoomTypes()
}

func (n *Node) buildRoomTypes() (roomtypes.Game, error) {
	p, s := n.program, n.settings
	if p.Rules != nil {
		return nil, errors.New("a game has either Rules, for the tile world, or Rooms")
	}
	if p.Realm != nil {
		return nil, errors.New("only the tile world has a Realm, so a game with Rooms cannot ask for it")
	}
	accounts, err := n.accounts()
	if err != nil {
		return nil, err
	}
	folder, err := gameFiles(s.Game, p.Files)
	if err != nil {
		return nil, err
	}
	return roomtypes.Build(p.Rooms, roomtypes.Settings{
		Folder: folder, TickRate: s.TickRate, Grace: s.Grace, MaxRooms: s.MaxRooms, NoGuests: !s.Guests, Accounts: accounts,
	})
}

// CheckRoomTypes returns the faults that a start would find before it opens anything, or else the types' names and warnings.
func CheckRoomTypes(p Program, s *settings.Serve) (names []string, warnings []error, _ error) {
	n := &Node{program: p, settings: s}
	if err := n.defineRoomTypes(); err != nil {
		return nil, nil, err
	}
	return n.roomTypeNames(), n.types.Warnings(), nil
}

// roomTypeNames is nil for another kind of game.
func (n *Node) roomTypeNames() (names []string) {
	if n.types != nil {
		for _, offer := range n.types.Offers() {
			names = append(names, offer.Name)
		}
	}
	return names
}

func (n *Node) defineRoomTypes() (err error) {
	if n.types, err = n.buildRoomTypes(); err != nil {
		return err
	}
	n.options = n.serverOptions(n.types.Static())
	return n.options.Validate()
}

func (n *Node) offerRoomTypes() error {
	for _, warning := range n.types.Warnings() {
		n.log.Warn(warning.Error())
	}
	if !n.types.HasPage() && n.program.Handler == nil {
		n.log.Info("the game has no page, so / is not found: put one at public/index.html in the game folder, or start in the folder that has it")
	}
	recordings, err := n.openRecordings()
	if err != nil {
		return err
	}
	n.types.Record(recordings)
	n.profile = storage.Profile{Offers: n.types.Offers()}
	if n.bus != nil {
		n.profile.Content, err = executableDigest()
	}
	return err
}

// executableDigest tells builds apart, so that in a rollout rooms move to the newest.
func executableDigest() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return fmt.Sprintf("%.6x", hash.Sum(nil)), err
}

func (n *Node) openNamedRooms() error {
	web, err := n.makeServers()
	if err != nil {
		return err
	}
	named := n.types.Start(n.hubConfig())
	n.stats, n.ask = n.io.Stats, named.Ask
	n.onStop(named.Close)

	var admitted sync.Map // by socket, from its Accept until it has connected
	n.io.Authenticate(func(ctx context.Context, s *server.Socket) error {
		connected, err := n.types.Accept(ctx, namedSocket{s})
		if err == nil {
			admitted.Store(s, connected)
			s.OnDisconnect(func(server.Reason) { admitted.Delete(s) })
		}
		return err
	})
	n.io.OnConnection(func(s *server.Socket) {
		if connected, ok := admitted.LoadAndDelete(s); ok {
			connected.(func())()
		}
	})
	if n.program.Events != nil {
		n.program.Events(n.io)
	}
	go func() { n.stop(web.Serve(n.listener)) }()
	return nil
}

// namedSocket is a roomtypes.Socket. It is one pointer, so an interface holds it with no further step on the way to a client.
type namedSocket struct{ *server.Socket }

func (s namedSocket) raw() rawsocket.Socket { return rawsocket.Of(s.Socket) }

func (s namedSocket) Intercept(take func([]byte, [][]byte, int) bool) { s.raw().Intercept(take) }
func (s namedSocket) Hold(list []byte, attachments [][]byte, id int) {
	s.raw().Hold(list, attachments, id)
}
func (s namedSocket) Flush()       { s.raw().Flush() }
func (s namedSocket) Behind() bool { return s.raw().Behind() }
