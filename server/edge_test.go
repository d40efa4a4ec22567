package server_test

import (
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tilewire/tilewire/server"
)

const handshake = "/socket.io/?EIO=4&transport=polling"

func TestOrigins(t *testing.T) {
	s := start(t, server.Options{Origins: []string{"https://friend.test", "https://other.test:8443", "https://*.kin.test"}})
	for origin, allowed := range map[string]bool{
		"http://game.test": true, "https://friend.test": true, "https://other.test:8443": true, "https://a.kin.test": true,
		"http://friend.test": false, "http://game.test:81": false, "https://friend.test.evil.test": false, "null": false,
	} {
		headers := []string{"Origin", origin, "X-Forwarded-Host", "game.test:81"}
		preflight, poll := s.request(t.Context(), http.MethodOptions, handshake, nil, headers...), s.get(handshake, headers...)
		_, upgrade := s.tryDial("EIO=4", headers...)
		got := [3]int{preflight.status, poll.status, upgrade}
		if allowed {
			equal(t, got, [3]int{204, 200, 101})
			equal(t, poll.header.Get("Access-Control-Allow-Origin"), origin)
		} else {
			equal(t, got, [3]int{403, 403, 403})
			equal(t, poll.header.Get("Access-Control-Allow-Origin"), "")
			equal(t, strings.Contains(poll.body, "Origin not allowed"), true)
		}
	}
	equal(t, s.logged("Origins setting"), true)
	equal(t, s.Stats().Refusals["Origins"], 12)
	equal(t, start(t, server.Options{Origins: []string{"*"}}).get(handshake, "Origin", "null").status, http.StatusOK)
}

func TestAddressesBehindProxies(t *testing.T) {
	for _, c := range []struct{ trusted, forwarded, want string }{
		{"", "192.0.2.1", "127.0.0.1"},
		{"127.0.0.1", "198.51.100.9, 192.0.2.1", "192.0.2.1"},
		{"127.0.0.0/8 192.0.2.0/24", "203.0.113.5, [2001:db8::1]:80, 192.0.2.1", "2001:db8::1"},
		{"127.0.0.1", "<script>", "127.0.0.1"},
	} {
		s := start(t, server.Options{TrustedProxies: strings.Fields(c.trusted)})
		sockets, _ := s.watch()
		s.join("X-Forwarded-For", c.forwarded)
		equal(t, receive(t, sockets).Address(), c.want)
	}
	proxied := start(t, server.Options{TrustedProxies: []string{"127.0.0.1"}})
	equal(t, proxied.get(handshake, "Origin", "https://public.test", "X-Forwarded-Host", "public.test").status, http.StatusOK)
}

func TestRoutes(t *testing.T) {
	s := start(t, server.Options{
		Path:    "/play/",
		Static:  fstest.MapFS{"index.html": {Data: []byte("page")}, "js/a.js": {Data: []byte("script")}, ".git/config": {}},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { io.WriteString(w, "game") }),
	})
	for path, want := range map[string]string{
		"/": "page", "/js/a.js": "script", "/js/": "game", "/.git/config": "game", "/js/../.git/config": "game", "/players": "game", handshake: "game",
	} {
		equal(t, s.get(path).body, want)
	}
	equal(t, s.get("/play/?EIO=4&transport=polling").body[:2], "0{")
}

func TestClientScript(t *testing.T) {
	game := t.TempDir()
	s := start(t, server.Options{ClientScript: game})
	missing := s.get("/socket.io/socket.io.js")
	equal(t, missing.status, http.StatusNotFound)
	equal(t, strings.Contains(missing.body, "npm install socket.io-client") && s.logged("npm install socket.io-client"), true)

	dist := filepath.Join(game, "node_modules", "socket.io-client", "dist")
	must(t, os.CopyFS(dist, fstest.MapFS{"socket.io.js": {Data: []byte("full")}, "socket.io.min.js": {Data: []byte("small")}, "own.js": {Data: []byte("own")}}))
	equal(t, s.get("/socket.io/socket.io.js").body, "full")
	equal(t, s.get("/socket.io/socket.io.min.js").body, "small")
	equal(t, s.get("/socket.io/socket.io.js/../own.js").status, http.StatusNotFound)
	equal(t, start(t, server.Options{ClientScript: filepath.Join(dist, "own.js")}).get("/socket.io/socket.io.js").body, "own")
}

func TestFaultyOptionsAreNamed(t *testing.T) {
	must(t, server.Options{}.Validate())
	for field, options := range map[string]server.Options{
		"Path":           {Path: "socket.io"},
		"Origins":        {Origins: []string{"https://game.test/"}},
		"TrustedProxies": {TrustedProxies: []string{"proxy"}},
		"CertFile":       {KeyFile: "key.pem"},
		"Redis":          {Redis: "http://user:secret@localhost"},
		"SessionPrefix":  {SessionPrefix: "a&b"},
		"Limits.Backlog": {Limits: server.Limits{Backlog: -1}},
		"Limits.Nesting": {Limits: server.Limits{Nesting: 1e6}},
	} {
		if err := options.Validate(); err == nil || !strings.HasPrefix(err.Error(), field) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%s: %v", field, err)
		}
	}
}
