package node

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
)

const (
	minSecret = 32 // bytes
	clockSkew = 30 * time.Second
)

// The algorithms of each kind of key. A token cannot choose one of another kind.
var (
	secretMethods = []string{"HS256", "HS384", "HS512"}
	publicMethods = []string{"RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA"}
)

// accountCheck returns the account that a token stands for.
type accountCheck = func(ctx context.Context, token string) (string, error)

// accounts returns what checks a token, or nil. With --jwks-url, that works only after fetchKeys.
func (n *Node) accounts() (_ accountCheck, err error) {
	s := n.settings
	switch hasKeys := s.JWTKey != "" || s.JWKSURL != ""; {
	case !hasKeys && s.JWTAudience+s.JWTIssuer != "":
		return nil, errors.New("--jwt-audience and --jwt-issuer need --jwt-key or --jwks-url")
	case !hasKeys:
		return n.program.Accounts, nil
	case n.program.Accounts != nil:
		return nil, errors.New("this game checks tokens with its own function, so it takes neither --jwt-key nor --jwks-url")
	case s.JWKSURL == "":
		return n.keyAccounts()
	case s.JWTKey != "":
		return nil, errors.New("--jwt-key does not go with --jwks-url")
	case s.JWTAudience == "":
		return nil, errors.New("--jwks-url needs --jwt-audience, since a provider's keys sign the tokens of other apps too")
	}
	if n.provider, err = newProvider(s.JWKSURL, n.log); err != nil {
		return nil, fmt.Errorf("--jwks-url: %w", err)
	}
	return n.jwtAccounts(n.provider.key, jwt.WithValidMethods(publicMethods), jwt.WithExpirationRequired()), nil
}

func (n *Node) keyAccounts() (accountCheck, error) {
	key, err := jwtKey(n.settings.JWTKey)
	if err != nil {
		return nil, fmt.Errorf("--jwt-key: %w", err)
	}
	methods := publicMethods
	if _, isSecret := key.([]byte); isSecret {
		methods = secretMethods
	}
	return n.jwtAccounts(func(context.Context, *jwt.Token) (any, error) { return key, nil }, jwt.WithValidMethods(methods)), nil
}

func (n *Node) fetchKeys() error {
	if n.provider == nil {
		return nil
	}
	return n.provider.start(n.stopping, http.DefaultTransport)
}

// jwtAccounts names an account by the subject of a signed token.
func (n *Node) jwtAccounts(key func(context.Context, *jwt.Token) (any, error), options ...jwt.ParserOption) accountCheck {
	options = append(options, jwt.WithLeeway(clockSkew), jwt.WithIssuer(n.settings.JWTIssuer))
	if audience := n.settings.JWTAudience; audience != "" {
		options = append(options, jwt.WithAudience(audience))
	}
	parser := jwt.NewParser(options...)
	return func(ctx context.Context, token string) (string, error) {
		var claims jwt.RegisteredClaims
		_, err := parser.ParseWithClaims(token, &claims, func(t *jwt.Token) (any, error) { return key(ctx, t) })
		if errors.Is(err, jwt.ErrTokenInvalidAudience) || errors.Is(err, jwt.ErrTokenInvalidIssuer) || errors.Is(err, jwt.ErrTokenRequiredClaimMissing) {
			err = refusal.ForeignToken.Wrap(err, zap.Strings("aud", claims.Audience), zap.String("iss", claims.Issuer), zap.Error(err))
		}
		return claims.Subject, err
	}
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
