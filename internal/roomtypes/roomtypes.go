// Package roomtypes is how a node runs the room types of package rooms, which exports only what a game needs.
package roomtypes

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/url"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/recording"
	"github.com/tilewire/tilewire/internal/router"
	"github.com/tilewire/tilewire/internal/storage"
)

// Build calls a func(*rooms.Game) error, and returns the game that it has set up. Package rooms sets it.
var Build func(setup any, settings Settings) (Game, error)

// Settings is what an operator chooses of such a game.
type Settings struct {
	Folder   fs.FS
	TickRate int           // of a type that has a tick and names no rate
	Grace    time.Duration // of a type that names none
	MaxRooms int
	NoGuests bool
	// Accounts names the account of a token. It may be nil.
	Accounts func(ctx context.Context, token string) (string, error)
}

// Game is a set of room types, and what their clients do outside them.
type Game interface {
	Offers() []storage.Offer
	// Warnings are about settings that do less for this game than an operator would think.
	Warnings() []error
	Static() fs.FS
	// HasPage reports whether a file or a route of the game answers on "/".
	HasPage() bool
	// Routes serves the game's own, and passes other requests on.
	Routes(other http.Handler) http.Handler
	// Record has every room recorded, unless the folder is nil. It comes before Start.
	Record(folder *recording.Folder)
	// Replay takes the place of Start, for a game that only runs recordings.
	Replay(monitor inspect.Monitor, log *zap.Logger) recording.Reopen
	// Start puts the game on a hub, once. It fills in the config's EventType.
	Start(config hub.Config) *hub.Hub
	// Accept takes a socket, which lasts until ctx ends, or returns its connect
	// error. It may block. Call connected when the client knows that it is in.
	Accept(ctx context.Context, socket Socket) (connected func(), err error)
}

// Socket is what a game needs of a server.Socket.
type Socket interface {
	router.Conn
	ID() string
	Auth() json.RawMessage
	Query() url.Values
	Header() http.Header
	Address() string
}
