package gateway

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/server"
)

const (
	maxAccount = 256 // bytes
	// slowLogin is how long numbering a login may take before its number is in doubt.
	slowLogin = time.Second
)

// The messages of connect errors. Clients may compare them.
var (
	errBadToken  = errors.New("bad token")
	errNoGuests  = refusal.NoGuests.Wrap(errors.New("guests are not allowed"))
	errBroken    = errors.New(string(link.Broken))
	errBanned    = errors.New(string(link.Banned))
	errNameTaken = refusal.NameTaken.Wrap(errors.New(string(nameTaken)))
)

// visitor is who a connection is.
type visitor struct {
	token   string // a new guest's, until the client has it
	arrival storage.Arrival
	latest  int64 // its character's login when it connected, or 0
	late    int64 // see link.Claim

	formerly   string // the identity of the guest that an account has signed in from
	packed     bool   // see link.Claim
	isNewGuest bool
	counted    bool // among the new guests

	// When it connected; and what Cluster.LastLogin said then.
	began     time.Time
	lastKnown int64
	stalled   bool
}

// identify works out who is connecting, and numbers the login. For a new guest it makes a token, but stores nothing yet.
func (g *Gateway) identify(ctx context.Context, conn Conn) (v visitor, err error) {
	v.began = time.Now()
	v.lastKnown, v.stalled = g.config.Cluster.LastLogin()
	var failure error
	hello, err := g.config.Game.ReadHello(conn.Auth(), conn.Query(), func(name string) (offer storage.Offer, found bool) {
		if g.config.Cluster.Mixed() {
			offer, found, failure = g.config.Store.Offered(ctx, name)
		}
		return offer, found
	})
	if failure != nil {
		return v, g.connectError(conn, failure)
	} else if err != nil {
		return v, badHello(err)
	}
	v.packed = hello.Packed
	v.arrival = storage.Arrival{
		RoomSize: g.config.RoomSize, Fallback: g.config.Game.Start(),
		Start: hello.Start, Traits: hello.Traits, Name: hello.Name, UniqueName: g.config.UniqueNames,
	}

	isGuest := hello.Token == "" || strings.HasPrefix(hello.Token, guestPrefix)
	switch {
	case !isGuest:
		if v.arrival.Identity, err = g.account(ctx, hello.Token); err != nil {
			return v, err
		}
		if hello.Guest != "" {
			v.formerly = guestIdentity(hello.Guest)
		}
	case g.config.NoGuests:
		return v, errNoGuests
	case hello.Token == "":
		v.token, v.isNewGuest = newGuestToken(), true
		v.arrival.Identity, v.arrival.Login = guestIdentity(v.token), storage.FirstLogin
		return v, g.checkNewcomer(ctx, conn, v, hello)
	default:
		v.arrival.Identity = guestIdentity(hello.Token)
	}

	err = g.number(ctx, &v)
	switch {
	case !storage.IsFinal(err) && !isGuest && hello.Refusal == nil: // its token is good, so its join can wait for the database
		return v, nil
	case err != nil:
		return v, g.connectError(conn, err)
	case v.arrival.Known:
		return v, nil
	case isGuest && !mayBeSwept(hello.Token):
		return v, refusal.UnknownGuest.Wrap(errBadToken)
	}
	v.isNewGuest = isGuest // a swept guest had nothing to lose, so it starts again under its token
	return v, g.checkNewcomer(ctx, conn, v, hello)
}

// checkNewcomer returns the connect error of a visitor that has no character yet, if it can have none.
func (g *Gateway) checkNewcomer(ctx context.Context, conn Conn, v visitor, hello Hello) error {
	if hello.Refusal != nil {
		return badHello(hello.Refusal)
	}
	if v.isNewGuest {
		if err := g.checkGuest(conn); err != nil {
			return err
		}
	}
	if v.arrival.UniqueName && v.arrival.Name != "" {
		// Seat has the last word, so this only spares a join, and its error does not matter.
		if holders, _ := g.config.Store.Namesakes(ctx, v.arrival.Name, 1); len(holders) > 0 && holders[0].Identity != v.arrival.Identity {
			return errNameTaken
		}
	}
	return nil
}

// number places a visitor's login among all others. An account that has no character first takes that of the guest that it was.
func (g *Gateway) number(ctx context.Context, v *visitor) error {
	store := g.config.Store
	login, err := store.Login(ctx, v.arrival.Identity)
	if err == nil && login.Latest == 0 && v.formerly != "" {
		if err = store.Claim(ctx, v.formerly, v.arrival.Identity); err == nil {
			login, err = store.Login(ctx, v.arrival.Identity)
		}
	}
	if err != nil {
		return err
	}
	v.arrival.Login, v.latest, v.arrival.Known = login.Number, login.Latest, login.Latest != 0
	// A number that was taken late makes a login look newer than it is. So it does not replace one that was made during the delay.
	if (v.stalled || time.Since(v.began) > slowLogin) && login.Latest > max(v.lastKnown, storage.FirstLogin) {
		v.arrival.Login, v.late = login.Latest, login.Number
	}
	return nil
}

// badHello gives its cause to an error of the Game's ReadHello, which quotes nothing of the client's.
func badHello(err error) error { return refusal.BadHello.Wrap(err, zap.NamedError("reason", err)) }

// connectError returns the one for an error of the store or another node.
func (g *Gateway) connectError(conn Conn, cause error) error {
	if ban, isBanned := errors.AsType[*storage.BanError](cause); isBanned {
		return refusal.Banned.Wrap(banError(conn, ban))
	}
	if fields := g.noteDamage(cause); fields != nil {
		return refusal.Damaged.Wrap(errBroken, fields...)
	}
	return refusal.Unavailable.Wrap(link.ErrUnavailable, zap.Error(cause))
}

func banError(conn Conn, ban *storage.BanError) error {
	if conn.Query().Get("EIO") != "4" { // such a client would get the data in place of the message
		return errBanned
	}
	return &server.ConnectError{Message: errBanned.Error(), Data: struct {
		Reason string    `json:"reason"`
		Until  time.Time `json:"until,omitzero"`
	}{ban.Reason, ban.Until}}
}

// noteDamage counts an error that is the fault of a character's rows, and returns what the log should say of it. For any other it returns nil.
func (g *Gateway) noteDamage(err error) []zap.Field {
	row, isDamaged := errors.AsType[*storage.RowError](err)
	if !isDamaged {
		return nil
	}
	g.config.Monitor.Count(inspect.CharacterRefused)
	return []zap.Field{zap.Int64("character", row.Character), zap.Error(err)}
}

func (g *Gateway) account(ctx context.Context, token string) (identity string, err error) {
	if g.config.Accounts == nil {
		return "", refusal.NoAccounts.Wrap(errBadToken)
	}
	account, err := g.config.Accounts(ctx, token)
	if errors.Is(err, link.ErrUnavailable) {
		return "", refusal.Unavailable.Wrap(link.ErrUnavailable)
	} else if err != nil || account == "" || len(account) > maxAccount {
		return "", refusal.OfToken(errBadToken, token, err)
	}
	return storage.AccountPrefix + url.PathEscape(account), nil
}
