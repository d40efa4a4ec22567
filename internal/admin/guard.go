package admin

import (
	"crypto/sha256"
	"crypto/subtle"
	"net/http"
	"net/url"
	"strings"

	"github.com/tilewire/tilewire/internal/edge"
)

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Resource-Policy": "same-origin",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	"Cache-Control":                "no-store",
}

// guard lets through only an operator, and never a page that the operator happens to have open.
func guard(token string, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range safetyHeaders {
			w.Header().Set(name, value)
		}
		switch {
		// Any site can point its own name at 127.0.0.1, and so become this origin.
		case token == "" && !edge.IsLoopback((&url.URL{Host: r.Host}).Hostname()):
			http.Error(w, "without --admin-token, this address answers only as localhost or a loopback IP", http.StatusForbidden)
		// Before the token, so that another page cannot raise the browser's prompt.
		case fromAnotherOrigin(r) && !opensDashboard(r):
			http.Error(w, "pages of other origins may not use this address", http.StatusForbidden)
		case token != "" && !sameSecret(presentedToken(r), token):
			w.Header().Set("WWW-Authenticate", challenge(r))
			http.Error(w, "give the admin token: as a Bearer token, or as the password with any user name", http.StatusUnauthorized)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// challenge makes a browser ask for the token, but not when it refuses one in the dashboard's own
// requests: they repeat every second, and so would the prompt. The page says what is wrong.
func challenge(r *http.Request) string {
	if strings.HasPrefix(r.URL.Path, "/api/") && presentedToken(r) != "" {
		return `Bearer realm="tilewire"`
	}
	return `Basic realm="tilewire", charset="UTF-8"`
}

var origins = http.NewCrossOriginProtection()

// fromAnotherOrigin judges every request as the library judges a POST, since here even a GET can start a profile.
func fromAnotherOrigin(r *http.Request) bool {
	asPost := *r
	asPost.Method = http.MethodPost
	return origins.Check(&asPost) != nil
}

// opensDashboard reports whether a person has followed a link to the page.
func opensDashboard(r *http.Request) bool {
	return r.Method == http.MethodGet && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Dest") == "document"
}

func presentedToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return token
	}
	_, password, _ := r.BasicAuth()
	return password
}

// sameSecret compares digests, so that its time tells nothing of the length either.
func sameSecret(a, b string) bool {
	x, y := sha256.Sum256([]byte(a)), sha256.Sum256([]byte(b))
	return subtle.ConstantTimeCompare(x[:], y[:]) == 1
}
