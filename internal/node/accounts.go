package node

import (
	"context"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tilewire/tilewire/internal/settings"
)

const (
	minSecret = 32 // bytes
	clockSkew = 30 * time.Second
)

// accounts returns what checks a token, or nil.
func accounts(p Program, s *settings.Serve) (func(context.Context, string) (string, error), error) {
	switch {
	case s.JWTKey == "":
		return p.Accounts, nil
	case p.Accounts != nil:
		return nil, errors.New("--jwt-key: this game checks tokens with its own function")
	}
	return jwtAccounts(s.JWTKey)
}

// jwtAccounts names an account by the subject of a signed token. The key's own
// kind decides the algorithms, so a token cannot choose a weaker one.
func jwtAccounts(setting string) (func(context.Context, string) (string, error), error) {
	key, err := jwtKey(setting)
	if err != nil {
		return nil, fmt.Errorf("--jwt-key: %w", err)
	}
	methods := []string{"HS256", "HS384", "HS512"}
	switch key.(type) {
	case *rsa.PublicKey:
		methods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512"}
	case *ecdsa.PublicKey:
		methods = []string{"ES256", "ES384", "ES512"}
	case ed25519.PublicKey:
		methods = []string{"EdDSA"}
	}
	parser := jwt.NewParser(jwt.WithValidMethods(methods), jwt.WithLeeway(clockSkew))
	return func(_ context.Context, token string) (string, error) {
		var claims jwt.RegisteredClaims
		_, err := parser.ParseWithClaims(token, &claims, func(*jwt.Token) (any, error) { return key, nil })
		return claims.Subject, err
	}, nil
}

// jwtKey returns a public key, or the bytes of a secret. Its errors never quote the setting.
func jwtKey(setting string) (any, error) {
	if block, _ := pem.Decode([]byte(setting)); block != nil {
		key, err := x509.ParsePKIXPublicKey(block.Bytes)
		if err != nil {
			return nil, errors.New(`a PEM key must be a "PUBLIC KEY", which ` +
				"`openssl pkey -pubout` prints for a private key, and `openssl x509 -pubkey -noout` for a certificate")
		}
		return key, nil
	}
	if what := publicText(setting); what != "" {
		return nil, fmt.Errorf("this is no secret, so anyone could sign tokens with it: it looks like %s", what)
	}
	if len(setting) < minSecret {
		return nil, fmt.Errorf("a secret needs %d bytes or more, and this has %d; `openssl rand -hex 32` makes one", minSecret, len(setting))
	}
	return []byte(setting), nil
}
