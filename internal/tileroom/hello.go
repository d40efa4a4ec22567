package tileroom

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/gateway"
	"github.com/tilewire/tilewire/internal/packed"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/world"
)

const maxName = 64 // characters

// The messages of connect errors. Clients may compare them.
var (
	errBadAuth    = errors.New("map, name and token must be text")
	errLongName   = errors.New("name is too long")
	errBadName    = errors.New("bad name")
	errUnknownMap = errors.New("unknown map")
)

// Start implements gateway.Game.
func (g *Game) Start() string { return g.config.StartMap }

// ReadHello implements gateway.Game.
func (g *Game) ReadHello(auth json.RawMessage, query url.Values, elsewhere func(string) (storage.Offer, bool)) (gateway.Hello, error) {
	var given struct {
		Map, Name, Token string
		Guest            any // a game may have a key of its own by this name
	}
	if len(auth) > 0 && json.Unmarshal(auth, &given) != nil {
		return gateway.Hello{}, errBadAuth
	}
	typed := cmp.Or(given.Name, query.Get("name"))
	name := strings.Join(strings.Fields(world.CleanText(typed)), " ")
	if utf8.RuneCountInString(name) > maxName {
		return gateway.Hello{}, errLongName
	}
	start, refusal := g.startOn(cmp.Or(given.Map, query.Get("map"), g.Start()), elsewhere)
	if name == "" && typed != "" {
		refusal = errBadName
	}
	traits, _ := json.Marshal(world.Traits{Name: name}) // a text cannot fail
	guest, _ := given.Guest.(string)
	return gateway.Hello{
		Token: cmp.Or(given.Token, query.Get("token")), Guest: cmp.Or(guest, query.Get("guest")),
		Packed: packed.IsAsked(auth, query.Get("encoding")),
		Name:   name, Start: start, Traits: traits, Refusal: refusal,
	}, nil
}

// startOn returns the map that a client asks for or, if that is no entrance, the start map.
func (g *Game) startOn(asked string, elsewhere func(string) (storage.Offer, bool)) (string, error) {
	terrains := *g.terrains.Load()
	var offer storage.Offer
	name, found := FindMap(terrains, asked)
	if found {
		offer = offerOf(name, terrains[name])
	} else if offer, found = elsewhere(asked); !found {
		return "", errUnknownMap
	}
	if offer.Entrance || offer.Name == g.Start() {
		return offer.Name, nil
	}
	if _, logged := g.noEntrances.LoadOrStore(offer.Name, true); !logged {
		g.config.Log.Warn("a client asks for a map that is no entrance, so a new character starts on the start map; an entrance has a spawn, and none whose entrance is false",
			zap.String("map", offer.Name), zap.String("start", g.Start()))
	}
	return g.Start(), nil
}

// FindMap returns the true spelling of a map's name that was typed in any letter case.
func FindMap[V any](all map[string]V, typed string) (name string, found bool) {
	if _, found = all[typed]; found {
		return typed, true
	}
	folded := storage.Fold(typed)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if storage.Fold(name) == folded {
			return name, true
		}
	}
	return "", false
}
