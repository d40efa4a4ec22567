package node

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/MicahParks/jwkset"
	"github.com/golang-jwt/jwt/v5"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/rooms"
)

// fakeProvider answers every request from memory, whatever its host.
type fakeProvider struct {
	mu      sync.Mutex
	answer  http.HandlerFunc
	fetched []string
}

func (f *fakeProvider) RoundTrip(r *http.Request) (*http.Response, error) {
	f.mu.Lock()
	f.fetched = append(f.fetched, r.URL.String())
	answer, w := f.answer, httptest.NewRecorder()
	f.mu.Unlock()
	answer(w, r)
	return w.Result(), r.Context().Err()
}

func (f *fakeProvider) set(answer http.HandlerFunc) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.answer = answer
}

type signer struct {
	id     string
	method jwt.SigningMethod
	key    any
	shown  jwkset.JWKMarshal
}

func signerOf(id string, method jwt.SigningMethod, key any) signer {
	jwk, _ := jwkset.NewJWKFromKey(key, jwkset.JWKOptions{
		Metadata: jwkset.JWKMetadataOptions{KID: id}, Marshal: jwkset.JWKMarshalOptions{Private: method == jwt.SigningMethodHS256},
	})
	return signer{id, method, key, jwk.Marshal()}
}

func newSigner(id string) signer {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	return signerOf(id, jwt.SigningMethodES256, key)
}

func (s signer) sign(claims jwt.MapClaims) string {
	token := jwt.NewWithClaims(s.method, claims)
	if s.id != "" {
		token.Header["kid"] = s.id
	}
	text, _ := token.SignedString(s.key)
	return text
}

func (s signer) token() string {
	return s.sign(jwt.MapClaims{"sub": "ada", "aud": "game", "exp": time.Now().Add(time.Hour).Unix()})
}

func publishes(signers ...signer) http.HandlerFunc {
	var set jwkset.JWKSMarshal
	for _, s := range signers {
		set.Keys = append(set.Keys, s.shown)
	}
	return func(w http.ResponseWriter, _ *http.Request) { json.NewEncoder(w).Encode(set) }
}

// trial is a node's check of tokens, with a fake provider.
type trial struct {
	fakeProvider
	t        *testing.T
	accounts accountCheck
	log      *zap.Logger
	logs     *observer.ObservedLogs
}

func startTrial(t *testing.T, address string, answer http.HandlerFunc) *trial {
	core, logs := observer.New(zap.InfoLevel)
	n := &Node{settings: &settings.Serve{JWKSURL: address, JWTAudience: "game"}, log: zap.New(core)}
	accounts, err := n.accounts()
	x := &trial{fakeProvider{answer: answer}, t, accounts, zap.New(core), logs}
	if err := errors.Join(err, n.provider.start(t.Context(), x)); err != nil {
		t.Fatal(err)
	}
	return x
}

// expect takes the account, or the connect error.
func (x *trial) expect(token, want string) {
	x.t.Helper()
	got, err := x.accounts(x.t.Context(), token)
	if errors.Is(err, link.ErrUnavailable) {
		got = "unavailable"
	} else if err != nil {
		got = "bad token"
	}
	if known := refusal.Of(err); known != nil { // as the server would
		known.Cause.Log(x.log, "", known.Fields...)
	}
	if got != want {
		x.t.Errorf("got %s (%v), want %s", got, err, want)
	}
}

func (x *trial) expectLog(text string) {
	x.t.Helper()
	if all := fmt.Sprint(x.logs.TakeAll()); !strings.Contains(all, text) {
		x.t.Errorf("the log lacks %q: %s", text, all)
	}
}

func TestKeysRotateThroughAFloodOfForgedTokens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old, next := newSigner("old"), newSigner("next")
		x := startTrial(t, "https://id.test/keys", publishes(old))
		x.expect(old.token(), "ada")
		var clients sync.WaitGroup
		for i := range 60 {
			clients.Go(func() { x.expect(newSigner(fmt.Sprint(i)).token(), "bad token") })
			if i == 25 {
				x.set(publishes(old, next))
				clients.Go(func() { x.expect(next.token(), "ada") })
				clients.Go(func() { x.expect(next.token(), "ada") })
			}
			time.Sleep(999 * time.Millisecond)
		}
		clients.Wait()
		if len(x.fetched) != 8 {
			t.Errorf("%d fetches in a minute, want the start's and one every 10 s", len(x.fetched))
		}
		x.set(publishes(next))
		time.Sleep(refreshKeysEvery)
		x.expect(old.token(), "bad token")
		x.expect(next.token(), "ada")
	})
}

func TestAProviderThatFails(t *testing.T) {
	says := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, text) }
	}
	for cause, failure := range map[string]http.HandlerFunc{
		"404":               http.NotFound,
		"deadline exceeded": func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"invalid character": says("<html>"),
		"too large":         says(strings.Repeat(" ", maxKeySet) + "{}"),
	} {
		synctest.Test(t, func(t *testing.T) {
			known := newSigner("known")
			x := startTrial(t, "https://id.test/keys", failure)
			x.expectLog(cause)
			x.expect(known.token(), "unavailable")
			x.expect(newSigner("").token(), "unavailable")

			x.set(publishes(known))
			x.expect(known.token(), "ada")
			x.expectLog("fetched again")

			x.set(failure)
			time.Sleep(refreshKeysEvery + time.Minute)
			x.expectLog(cause)
			x.expect(known.token(), "ada")
			x.expect(newSigner("new").token(), "unavailable")
		})
	}
	startTrial(t, "https://id.test/certificates", says(`{"id": "-----BEGIN CERTIFICATE-----"}`)).expectLog("jwks_uri")
}

func TestOnlyAPublicSigningKeyAndTheGamesAudienceLetIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		good, forEncryption, secret := newSigner("good"), newSigner("enc"), signerOf("secret", jwt.SigningMethodHS256, []byte(rand.Text()+rand.Text()))
		good.shown.X5T, forEncryption.shown.USE = "of no certificate", jwkset.UseEnc
		x := startTrial(t, "https://id.test/keys", publishes(good, forEncryption, secret))
		x.expect(good.token(), "ada")
		x.expect(signer{method: good.method, key: good.key}.token(), "ada")
		x.expect(good.sign(jwt.MapClaims{"sub": "ada", "aud": "shop", "exp": time.Now().Unix()}), "bad token")
		x.expectLog("shop")
		x.expect(good.sign(jwt.MapClaims{"sub": "ada", "aud": "game"}), "bad token")
		for _, s := range []signer{forEncryption, secret, newSigner("good"), {id: "good", method: jwt.SigningMethodNone, key: jwt.UnsafeAllowNoneSignatureType}} {
			x.expect(s.token(), "bad token")
		}
	})
}

func TestRedirectsKeepToHTTPSOrLoopback(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"https://id.test/", "https://other.test/keys", "ada"},
		{"http://localhost/", "http://127.0.0.1/keys", "ada"},
		{"https://id.test/", "http://id.test/keys", "unavailable"},
		{"https://id.test/", "http://localhost/keys", "unavailable"},
		{"http://localhost/", "http://id.test/keys", "unavailable"},
	} {
		key := newSigner("key")
		x := startTrial(t, c.from, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/keys" {
				publishes(key)(w, r)
			} else {
				http.Redirect(w, r, c.to, http.StatusFound)
			}
		})
		x.expect(key.token(), c.want)
	}
}

func TestRoomTypesTakeAProvidersAccounts(t *testing.T) {
	key := newSigner("key")
	var down atomic.Bool // after the first fetch
	keys := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if down.Swap(true) {
			http.NotFound(w, r)
		} else {
			publishes(key)(w, r)
		}
	}))
	defer keys.Close()
	s := settings.Defaults()
	s.RoomTypes, s.Guests, s.Listen, s.Admin, s.Data = true, false, "127.0.0.1:0", "off", t.TempDir()
	s.JWKSURL, s.JWTAudience = keys.URL, "game"
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	n, err := Start(ctx, Program{Rooms: func(g *rooms.Game) error {
		rooms.Define(g, rooms.Type[struct{}]{Name: "table"})
		return nil
	}}, s, zap.NewNop())
	if err != nil {
		t.Fatal(err)
	}
	endpoint, _ := bot.Endpoint(n.URL())
	for token, want := range map[string]string{key.token(): "<nil>", newSigner("key").token(): "bad token", newSigner("new").token(): "unavailable"} {
		socket, err := bot.Connect(ctx, endpoint, map[string]string{"token": token})
		if err == nil {
			socket.Close()
		}
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	stop()
	if err := n.Wait(); err != nil {
		t.Error(err)
	}
}
