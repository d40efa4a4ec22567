package rooms

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/url"
	"slices"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/edge"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/packed"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/roomtypes"
	"github.com/tilewire/tilewire/internal/router"
	"github.com/tilewire/tilewire/internal/storage"
)

func init() { roomtypes.Build = build }

// wiredGame is a Game as its node sees it.
type wiredGame struct{ *Game }

func build(setup any, settings roomtypes.Settings) (roomtypes.Game, error) {
	g := &Game{
		settings: settings, kinds: map[string]*kind{}, handledBy: map[string][]*kind{}, events: map[string]*handler{}, routes: http.NewServeMux(),
	}
	if settings.Folder != nil {
		g.static, _ = fs.Sub(settings.Folder, "public") // the name is valid
	}
	if err := setup.(func(*Game) error)(g); err != nil {
		return nil, err
	}
	for _, k := range g.kinds {
		if err := g.checkReferences(k); err != nil {
			g.faults = append(g.faults, fmt.Errorf("room type %q: %w", k.name, err))
		}
	}
	switch {
	case len(g.kinds) == 0:
		g.faults = append(g.faults, errors.New("the game has no room type: see rooms.Define"))
	case g.identify != nil && settings.Accounts != nil:
		g.faults = append(g.faults, errors.New("the game has its own Identify, so neither --jwt-key, --jwks-url nor Game.Accounts would be used: remove one of the two"))
	case g.identify == nil && settings.Accounts == nil && settings.NoGuests:
		g.faults = append(g.faults, errors.New("--no-guests needs --jwt-key or --jwks-url, or nobody could play"))
	}
	return wiredGame{g}, errors.Join(g.faults...)
}

// checkReferences comes last, since types may be defined in any order.
func (g *Game) checkReferences(k *kind) error {
	if k.watch != "" {
		_, err := g.kind(k.watch)
		return err
	}
	if k.queue == nil {
		return nil
	}
	started, err := g.kind(k.queue.Starts)
	if err == nil {
		err = started.checkGroup(k.queue.Size)
	}
	return err
}

func (g wiredGame) Offers() (offers []storage.Offer) {
	for _, name := range slices.Sorted(maps.Keys(g.kinds)) {
		offers = append(offers, storage.Offer{Name: name})
	}
	return offers
}

func (g wiredGame) Warnings() []error {
	if g.identify == nil || !g.settings.NoGuests {
		return nil
	}
	return []error{errors.New("--no-guests asks for no token here, since the game has its own Identify: " +
		"it turns away only a client to whom that gives an empty id")}
}

func (g wiredGame) Static() fs.FS { return g.static }

func (g wiredGame) HasPage() bool {
	if g.static != nil {
		if _, err := fs.Stat(g.static, "index.html"); err == nil {
			return true
		}
	}
	_, pattern := g.routes.Handler(&http.Request{Method: http.MethodGet, URL: &url.URL{Path: "/"}})
	return pattern != ""
}

func (g wiredGame) Routes(other http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, pattern := g.routes.Handler(r); pattern == "" && other != nil {
			other.ServeHTTP(w, r)
		} else {
			g.routes.ServeHTTP(w, r)
		}
	})
}

func (g wiredGame) Start(config hub.Config) *hub.Hub {
	g.reportTo(config.Monitor, config.Log)
	g.clock, config.EventType = config.Clock, g
	return hub.Route(config, func(nodes hub.Nodes) hub.Front {
		g.router = router.New(router.Config{
			MaxRooms: g.settings.MaxRooms, Cluster: nodes, Store: config.Store, Retrier: config.Retrier,
			Clock: config.Clock, Monitor: config.Monitor, Log: g.sampled,
		})
		return g.router
	})
}

func (g *Game) reportTo(monitor inspect.Monitor, log *zap.Logger) {
	g.monitor, g.log, g.edge = monitor, log, edge.New(nil, nil, log)
	g.sampled = g.edge.Log
}

func (g wiredGame) Accept(ctx context.Context, socket roomtypes.Socket) (connected func(), err error) {
	c := &Client{game: g.Game, socket: socket, ctx: ctx}
	if c.id, err = g.playerOf(c); err != nil {
		return nil, err
	}
	anonymous := c.id == ""
	if anonymous && g.settings.NoGuests {
		return nil, refusal.NoGuests.Wrap(errors.New("guests are not allowed"))
	} else if anonymous {
		c.id = socket.ID()
	} else if err := checkText("a player's id", c.id); err != nil {
		return nil, err
	}
	player := router.Player{ID: c.id, Address: c.Address(), Anonymous: anonymous, Packed: packed.IsAsked(c.Auth(), c.Query().Get("encoding")), Profile: c.currentProfile}
	if c.route, err = g.router.Accept(ctx, socket, player); err != nil {
		return nil, refusal.Unavailable.Wrap(err)
	}
	c.ctx = c.route.Context()
	socket.Intercept(c.take)
	return func() { c.route.Later(c.welcome) }, nil
}

// playerOf returns nothing for an anonymous client.
func (g *Game) playerOf(c *Client) (string, error) {
	if g.identify != nil {
		return g.identify(c.ctx, c)
	}
	var auth struct{ Token string }
	_ = json.Unmarshal(c.Auth(), &auth) // a token that is not text is none
	token := cmp.Or(auth.Token, c.Query().Get("token"))
	if token == "" || g.settings.Accounts == nil {
		return "", nil
	}
	account, err := g.settings.Accounts(c.ctx, token)
	if errors.Is(err, link.ErrUnavailable) {
		return "", refusal.Unavailable.Wrap(ErrUnavailable)
	} else if err != nil || account == "" {
		return "", refusal.OfToken(errors.New("bad token"), token, err)
	}
	return account, nil
}
