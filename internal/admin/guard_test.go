package admin

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

const testToken = "open sesame: é"

func basic(credentials string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
}

func TestGuard(t *testing.T) {
	type headers = map[string]string
	const (
		page    = "GET http://localhost:3001/"
		metrics = "GET http://localhost:3001/metrics"
		drain   = "POST http://localhost:3001/api/nodes/a/drain"
	)
	for _, c := range []struct {
		name, token, request string
		headers              headers
		want                 int
	}{
		{"a tool", "", drain, nil, 200},
		{"a tunnel's port", "", "GET http://LOCALHOST:9/", nil, 200},
		{"IPv4 loopback", "", "GET http://127.0.0.1:3001/", nil, 200},
		{"IPv6 loopback with no port", "", "GET http://[::1]/", nil, 200},
		{"a rebound name", "", "GET http://other.test:3001/", headers{"Sec-Fetch-Site": "same-origin"}, 403},
		{"a name that begins as localhost", "", "GET http://localhost.other.test/", nil, 403},
		{"a name that begins as an IP", "", "GET http://127.0.0.1.other.test/", nil, 403},
		{"the unspecified address", "", "GET http://0.0.0.0:3001/", nil, 403},

		{"the dashboard itself", "", drain, headers{"Sec-Fetch-Site": "same-origin"}, 200},
		{"the dashboard, in a browser with no fetch metadata", "", drain, headers{"Origin": "http://localhost:3001"}, 200},
		{"a typed address", "", metrics, headers{"Sec-Fetch-Site": "none", "Sec-Fetch-Dest": "document"}, 200},
		{"a link to the page", "", page, headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 200},
		{"a link to anything else", "", metrics, headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403},
		{"a frame", "", page, headers{"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"}, 403},
		{"another site's form", "", drain, headers{"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}, 403},
		{"the game's page", "", drain, headers{"Sec-Fetch-Site": "same-site"}, 403},
		{"the game's page, reading", "", metrics, headers{"Sec-Fetch-Site": "same-site"}, 403},
		{"the game's page, with no fetch metadata", "", drain, headers{"Origin": "http://localhost:3000"}, 403},
		{"a sandboxed page", "", drain, headers{"Origin": "null"}, 403},

		{"no token", testToken, metrics, nil, 401},
		{"no token, for the page", testToken, page, nil, 401},
		{"Bearer", testToken, metrics, headers{"Authorization": "bearer " + testToken}, 200},
		{"Bearer, under any name", testToken, "GET http://admin.test/", headers{"Authorization": "Bearer " + testToken}, 200},
		{"the start of the token", testToken, metrics, headers{"Authorization": "Bearer open"}, 401},
		{"an empty token", testToken, metrics, headers{"Authorization": "Bearer "}, 401},
		{"the token in the query", testToken, metrics + "?token=open+sesame:+%C3%A9", nil, 401},
		{"Basic", testToken, drain, headers{"Authorization": basic("anyone:" + testToken)}, 200},
		{"Basic, with a wrong password", testToken, drain, headers{"Authorization": basic("anyone:guess")}, 401},
		{"another site, with the password that the browser remembers", testToken, drain, headers{"Authorization": basic(":" + testToken), "Sec-Fetch-Site": "cross-site"}, 403},
		{"another site, which must raise no prompt", testToken, metrics, headers{"Sec-Fetch-Site": "cross-site"}, 403},
	} {
		t.Run(c.name, func(t *testing.T) {
			method, url, _ := strings.Cut(c.request, " ")
			r, w := httptest.NewRequest(method, url, nil), httptest.NewRecorder()
			for name, value := range c.headers {
				r.Header.Set(name, value)
			}
			passed := false
			guard(c.token, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { passed = true })).ServeHTTP(w, r)
			if w.Code != c.want || passed != (c.want == http.StatusOK) {
				t.Errorf("status %d, passed on %v; want %d", w.Code, passed, c.want)
			}
			if prompts := w.Header().Get("WWW-Authenticate") != ""; prompts != (c.want == http.StatusUnauthorized) {
				t.Errorf("prompts for a password: %v", prompts)
			}
			if policy := w.Header().Get("Content-Security-Policy"); !strings.Contains(policy, "frame-ancestors 'none'") {
				t.Errorf("the policy allows frames: %q", policy)
			}
		})
	}
}

func TestOnlyTheDashboardsOwnRequestsAreRefusedWithoutAPrompt(t *testing.T) {
	for _, c := range []struct{ path, authorization, want string }{
		{"/", basic(":stale"), "Basic"},
		{"/metrics", basic(":stale"), "Basic"},
		{"/api/overview", "", "Basic"}, // a browser may wait to be asked before it sends what it has
		{"/api/overview", basic(":stale"), "Bearer"},
	} {
		r, w := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		r.Header.Set("Authorization", c.authorization)
		guard(testToken, http.NotFoundHandler()).ServeHTTP(w, r)
		if got := w.Header().Get("WWW-Authenticate"); !strings.HasPrefix(got, c.want+" ") {
			t.Errorf("%s with %q: the challenge is %q, want %s", c.path, c.authorization, got, c.want)
		}
	}
}
