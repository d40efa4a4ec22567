package node

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

func TestJWTAccounts(t *testing.T) {
	secret := strings.Repeat("s", minSecret)
	public, private, _ := ed25519.GenerateKey(nil)
	der, _ := x509.MarshalPKIXPublicKey(public)
	publicPEM := string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: der}))
	sign := func(method jwt.SigningMethod, key any, lasts time.Duration) string {
		token, _ := jwt.NewWithClaims(method, jwt.RegisteredClaims{Subject: "ada", ExpiresAt: jwt.NewNumericDate(time.Now().Add(lasts))}).SignedString(key)
		return token
	}
	for name, c := range map[string]struct {
		key, token string
		good       bool
	}{
		"a secret":                   {secret, sign(jwt.SigningMethodHS256, []byte(secret), time.Hour), true},
		"a public key":               {publicPEM, sign(jwt.SigningMethodEdDSA, private, time.Hour), true},
		"a public key with CRLF":     {strings.ReplaceAll(publicPEM, "\n", "\r\n"), sign(jwt.SigningMethodEdDSA, private, time.Hour), true},
		"expired":                    {secret, sign(jwt.SigningMethodHS256, []byte(secret), -time.Hour), false},
		"another secret":             {secret, sign(jwt.SigningMethodHS256, []byte(secret+"!"), time.Hour), false},
		"unsigned":                   {secret, sign(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, time.Hour), false},
		"the public key as a secret": {publicPEM, sign(jwt.SigningMethodHS256, []byte(publicPEM), time.Hour), false},
	} {
		accounts, err := jwtAccounts(c.key)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if account, err := accounts(t.Context(), c.token); (err == nil) != c.good || c.good && account != "ada" {
			t.Errorf("%s: got %q, %v", name, account, err)
		}
	}
	for key, want := range map[string]string{"short": "32 bytes or more", strings.ReplaceAll(publicPEM, "\n", " "): "line breaks"} {
		if _, err := jwtAccounts(key); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", key, err, want)
		}
	}
}
