package rooms

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/host"
)

const (
	guestPrefix = "guest_"
	maxName     = 64 // characters
	maxAccount  = 256
)

// The messages of connect errors. Clients may compare them.
var (
	errBadAuth     = errors.New("map, name and token must be text")
	errBadToken    = errors.New("bad token")
	errBadName     = errors.New("name is too long")
	errUnknownMap  = errors.New("unknown map")
	errNoGuests    = errors.New("guests are not allowed")
	errUnavailable = errors.New("unavailable")
)

// identify works out who is connecting. For a new guest it makes a token, but stores nothing yet.
func (h *Hub) identify(ctx context.Context, auth json.RawMessage, query url.Values) (a host.Arrival, newToken string, err error) {
	var given struct{ Map, Name, Token string }
	if len(auth) > 0 && json.Unmarshal(auth, &given) != nil {
		return a, "", errBadAuth
	}
	a = host.Arrival{Name: cleanName(cmp.Or(given.Name, query.Get("name"))), RoomSize: h.config.RoomSize, Resolve: h.resolve}
	if utf8.RuneCountInString(a.Name) > maxName {
		return a, "", errBadName
	}
	if name := cmp.Or(given.Map, query.Get("map")); name != "" {
		t := h.terrain(name)
		if t == nil {
			return a, "", errUnknownMap
		}
		if len(t.OfClass("spawn")) > 0 {
			a.Map = name
		}
	}
	a.Map = h.resolve(a.Map)

	switch token := cmp.Or(given.Token, query.Get("token")); {
	case token != "" && !strings.HasPrefix(token, guestPrefix):
		a.Identity, err = h.account(ctx, token)
	case h.config.NoGuests:
		err = errNoGuests
	case token == "":
		newToken = guestPrefix + rand.Text()
		a.Identity = guestIdentity(newToken)
	default:
		a.Identity = guestIdentity(token)
		if known, failure := h.config.Store.Knows(ctx, a.Identity); failure != nil {
			err = errUnavailable
		} else if !known {
			err = errBadToken
		}
	}
	return a, newToken, err
}

func (h *Hub) account(ctx context.Context, token string) (string, error) {
	if h.config.Accounts == nil {
		return "", errBadToken
	}
	account, err := h.config.Accounts(ctx, token)
	if err != nil || account == "" || len(account) > maxAccount {
		// A game's own error might quote the token.
		h.log.Debug("a token was refused", zap.String("cause", strings.ReplaceAll(cmp.Or(err, errBadToken).Error(), token, "[token]")))
		return "", errBadToken
	}
	return "account:" + url.PathEscape(account), nil
}

// guestIdentity needs no salt or slow hash: a token is 128 random bits.
func guestIdentity(token string) string {
	sum := sha256.Sum256([]byte(token))
	return "guest:" + hex.EncodeToString(sum[:])
}

func cleanName(name string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, name))
}
