package edge

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

// A visit is a handshake, unless it says otherwise. Its headers are name=value pairs.
type visit struct {
	origin, host, headers, listed string
	trusted                       bool
	line                          string // method, query and version
}

// check returns the one line that a refusal has logged, and nothing if the visit goes on.
func (v visit) check(t *testing.T) (refusal string, answer http.Header) {
	t.Helper()
	line := strings.Fields(cmp.Or(v.line, "GET EIO=4 HTTP/1.1"))
	w, r := httptest.NewRecorder(), httptest.NewRequest(line[0], "/?"+line[1], nil)
	r.ProtoMajor, r.ProtoMinor, _ = http.ParseHTTPVersion(line[2])
	r.Host = v.host
	r.Header.Set("Origin", v.origin)
	for pair := range strings.FieldsSeq(v.headers) {
		name, value, _ := strings.Cut(pair, "=")
		r.Header.Set(name, value)
	}
	var proxies []netip.Prefix
	if v.trusted {
		proxies = append(proxies, netip.PrefixFrom(parseAddress(r.RemoteAddr), 32))
	}
	core, logs := observer.New(zap.InfoLevel)
	if New(strings.Fields(v.listed), proxies, zap.New(core)).CheckOrigin(w, r) {
		return "", w.Header()
	}
	if w.Code != http.StatusForbidden || logs.Len() != 1 {
		t.Fatalf("%+v: status %d, and %d lines", v, w.Code, logs.Len())
	}
	return logs.All()[0].Message, w.Header()
}

const proxied = "X-Forwarded-For=198.51.100.1 "

func TestAllowedOrigins(t *testing.T) {
	for name, v := range map[string]visit{
		"a browser":                       {origin: "https://game.test", host: "GAME.test"},
		"Swift's Starscream":              {origin: "wss://game.test", host: "game.test:443"},
		"Starscream without TLS":          {origin: "ws://game.test", host: "game.test:80"},
		"Python's websocket-client":       {origin: "http://game.test", host: "game.test:443"},
		"C#'s WebSocket4Net":              {origin: "ws://game.test:3000", host: "game.test:3000"},
		"React Native on Android":         {origin: "https://game.test/", host: "game.test"},
		"React Native on Windows":         {origin: "https://game.test:0", host: "game.test"},
		"a written default port":          {origin: "https://game.test:443", host: "game.test"},
		"IPv6":                            {origin: "http://[::1]", host: "[::1]:80"},
		"a final dot":                     {origin: "https://game.test.", host: "game.test"},
		"nginx's $host":                   {origin: "http://game.test:8080", host: "game.test", headers: proxied},
		"$host with X-Real-IP":            {origin: "http://[::1]:8080", host: "[::1]", headers: "X-Real-IP=::1"},
		"$host with the port beside it":   {origin: "http://game.test:8080", host: "game.test", headers: "X-Forwarded-Port=8080 X-Forwarded-Host=game.test"},
		"a bare proxy_pass, under TLS":    {origin: "https://game.test", host: "127.0.0.1:3000", headers: "Sec-Fetch-Site=same-origin"},
		"a trusted X-Forwarded-Host":      {origin: "https://game.test", host: "node:3000", headers: "X-Forwarded-Host=game.test:443,inner", trusted: true},
		"a trusted Forwarded":             {origin: "https://game.test:8443", host: "node:3000", headers: `Forwarded=for=_a;Host="game.test:8443",host=inner`, trusted: true},
		"a listed site's native client":   {origin: "wss://a.game.test:443/", host: "node:3000", listed: "https://*.game.test"},
		"a site listed with its port":     {origin: "https://game.test", host: "node:3000", listed: "https://game.test:443"},
		"a listed app":                    {origin: "capacitor://localhost", host: "game.test", listed: "capacitor://localhost"},
		"a site listed as its client has": {origin: "wss://game.test", host: "node:3000", listed: "wss://game.test"},
		"a listed file":                   {origin: "null", host: "game.test", listed: "null"},
		"a file in an old web view":       {origin: "file://", host: "game.test", listed: "null"},
		"only such a file":                {origin: "file://", host: "game.test", listed: "file://"},
	} {
		if refusal, answer := v.check(t); refusal != "" || answer.Get("Access-Control-Allow-Origin") != v.origin {
			t.Errorf("%s: %q, with %v", name, refusal, answer)
		}
	}
}

func TestRefusedOriginsAreToldTheCure(t *testing.T) {
	for cure, visits := range map[string][]visit{
		"proxy_set_header Host $http_host": {
			{origin: "http://game.test", host: "127.0.0.1:3000"},
			{origin: "https://other.test", host: "game.test", headers: proxied + "X-Forwarded-Host=game.test", trusted: true},
			{origin: "https://other.test:8080", host: "game.test", headers: proxied + "X-Forwarded-Port=8080"},
			{origin: "https://a.game.test", host: "game.test", headers: "Sec-Fetch-Site=same-site"},
			{origin: "https://game.test.other.test", host: "game.test", headers: proxied},
			{origin: "https://game.test@other.test", host: "game.test"},
			{origin: "https://other.test/game.test", host: "game.test"},
			{origin: "game.test", host: ""},
			{origin: "http://game.test:8080", host: "game.test"},
			{origin: "http://game.test", host: "game.test:8080", headers: proxied},
			{origin: "http://game.test:8080", host: "game.test:3000", headers: proxied},
			{origin: "http://game.test:8080", host: "game.test", headers: proxied + "X-Forwarded-Host=game.test"},
			{origin: "http://game.test:8080", host: "game.test", headers: proxied + "X-Forwarded-Port=80"},
			{origin: "https://game.test:8443", host: "game.test", headers: proxied + "Sec-Fetch-Site=same-site"},
			{origin: "http://friend.test", host: "game.test", listed: "https://friend.test null"},
			{origin: "https://friend.test:80", host: "game.test", listed: "https://friend.test"},
			{origin: "http://other.test", host: "node", line: "GET EIO=4 HTTP/1.0"},
			{origin: "http://other.test", host: "node", line: "GET sid=a HTTP/1.0"},
			{origin: "http://other.test", host: "node", line: "OPTIONS sid=a HTTP/1.0"},
			{origin: "http://other.test", host: "node", line: "POST sid= HTTP/1.0"},
			{origin: "http://other.test", host: "node", line: "POST sid=a HTTP/1.1"},
			{origin: "http://other.test", host: "node", line: "POST sid=a HTTP/1.0", headers: "Sec-Fetch-Site=cross-site"},
		},
		"--trusted-proxies": {
			{origin: "https://game.test", host: "node:3000", headers: "X-Forwarded-Host=game.test"},
			{origin: "https://game.test", host: "node:3000", headers: "Forwarded=host=game.test"},
		},
		"add null": {
			{origin: "null", host: "game.test"},
			{origin: "null", host: "null", headers: proxied},
			{origin: "null", host: "game.test", listed: "file://"},
			{origin: "file://", host: ""},
		},
	} {
		for _, v := range visits {
			if refusal, answer := v.check(t); !strings.Contains(refusal, cure) || answer.Get("Access-Control-Allow-Origin") != "" {
				t.Errorf("%+v: %q, with %v", v, refusal, answer)
			}
		}
	}
}

func TestAPostThroughABareProxyPassesUnreadable(t *testing.T) {
	refusal, answer := visit{origin: "http://game.test", host: "127.0.0.1:3000", line: "POST sid=a HTTP/1.0"}.check(t)
	if refusal != "" || answer.Get("Access-Control-Allow-Origin") != "" {
		t.Errorf("%q, with %v", refusal, answer)
	}
}

func FuzzOnlyTheServersNameIsItsOwn(f *testing.F) {
	f.Add("wss://game.test:443/")
	f.Add("http://[::1]:0")
	f.Fuzz(func(t *testing.T, origin string) {
		refusal, _ := visit{origin: origin, host: "game.test", headers: proxied}.check(t)
		_, rest, _ := strings.Cut(strings.ToLower(origin), "://")
		if refusal == "" && origin != "" && strings.TrimRight(rest, ".:/0123456789") != "game.test" {
			t.Errorf("%q is allowed", origin)
		}
	})
}
