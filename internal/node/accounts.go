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
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

const (
	minSecret = 32 // bytes
	clockSkew = 30 * time.Second
)

// jwtAccounts names an account by the subject of a signed token. The key's own
// kind decides the algorithms, so a token cannot choose a weaker one.
func jwtAccounts(setting string) (func(context.Context, string) (string, error), error) {
	var key any = []byte(setting)
	if block, _ := pem.Decode([]byte(setting)); block != nil {
		var err error
		if key, err = x509.ParsePKIXPublicKey(block.Bytes); err != nil {
			return nil, errors.New(`--jwt-key: a PEM key must be a "PUBLIC KEY"`)
		}
	} else if strings.Contains(setting, "-----BEGIN") { // taken for a secret, a public key would let anyone sign
		return nil, errors.New("--jwt-key: the PEM key cannot be read; are its line breaks lost?")
	} else if len(setting) < minSecret {
		return nil, fmt.Errorf("--jwt-key: a secret needs %d bytes or more, and this has %d", minSecret, len(setting))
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
