package edge

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/refusal"
)

// CheckOrigin reports whether the request should go on to the engine. If not,
// it has answered: with a refusal, or to a preflight.
func (e *Edge) CheckOrigin(w http.ResponseWriter, r *http.Request) bool {
	h := w.Header()
	if origin := r.Header.Get("Origin"); origin != "" {
		h.Add("Vary", "Origin")
		switch {
		case e.isOwn(origin, r) || e.isListed(origin):
			// Never "*": 1.x and 2.x clients always send credentials.
			h.Set("Access-Control-Allow-Origin", origin)
			h.Set("Access-Control-Allow-Credentials", "true")
		case !isPostThroughBareProxy(r):
			e.refuseOrigin(w, r, origin)
			return false
		}
	}
	if r.Method != http.MethodOptions {
		return true
	}
	h.Set("Access-Control-Allow-Methods", "GET, POST")
	h["Access-Control-Allow-Headers"] = r.Header["Access-Control-Request-Headers"]
	h.Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
	return false
}

func (e *Edge) refuseOrigin(w http.ResponseWriter, r *http.Request, origin string) {
	cause := refusal.OtherOrigin
	if opaque.MatchString(origin) {
		cause = refusal.NoOrigin
	} else if siteOf(origin).isAt(forwardedHost(r)) {
		cause = refusal.UntrustedProxy
	}
	e.Refused(cause, e.Address(r), refusal.Text("origin", origin), refusal.Text("host", r.Host))
	engine.RefuseOrigin(w)
}

// isOwn reports whether the origin is where the client has reached this server. The scheme does not count:
// a proxy may have ended TLS, and native clients write ws or http for any.
func (e *Edge) isOwn(origin string, r *http.Request) bool {
	page := siteOf(origin)
	return page.isAt(r.Host) ||
		r.Header.Get("Sec-Fetch-Site") == "same-origin" || // the browser's word, which no page can set
		page.isAt(forwardedHost(r)) && e.trusts(parseAddress(r.RemoteAddr)) ||
		page.withoutPort().isAt(r.Host) && mayHaveDropped(r, page.port)
}

// mayHaveDropped reports whether a proxy may have cut this port from Host, as nginx's $host does.
// Unless the proxy or the browser says more, any port is possible.
func mayHaveDropped(r *http.Request, port string) bool {
	if told := first(r.Header.Get("X-Forwarded-Port")); told != "" {
		return told == port
	}
	proxied := r.Header.Get("X-Forwarded-For") != "" || r.Header.Get("X-Real-Ip") != ""
	return proxied && forwardedHost(r) == "" && r.Header.Get("Sec-Fetch-Site") == ""
}

// isPostThroughBareProxy reports a session's post in HTTP/1.0, as nginx sends it when it hides Host too.
// Over plain HTTP, nothing then tells the own page from others. Only the own can have read a
// handshake's answer, though, since that request has no Origin. So the session's id is the proof.
func isPostThroughBareProxy(r *http.Request) bool {
	return !r.ProtoAtLeast(1, 1) && r.Method == http.MethodPost && r.URL.Query().Get("sid") != "" && r.Header.Get("Sec-Fetch-Site") == ""
}

func (e *Edge) isListed(origin string) bool {
	spellings := append(siteOf(origin).spellings(), origin)
	return slices.ContainsFunc(e.origins, func(listed *regexp.Regexp) bool { return slices.ContainsFunc(spellings, listed.MatchString) })
}

// forwardedHost returns the host that the first proxy says it was asked for, in either of the usual headers.
func forwardedHost(r *http.Request) string {
	if host := first(r.Header.Get("X-Forwarded-Host")); host != "" {
		return host
	}
	for pair := range strings.SplitSeq(first(r.Header.Get("Forwarded")), ";") {
		if name, value, _ := strings.Cut(strings.TrimSpace(pair), "="); strings.EqualFold(name, "host") {
			return strings.Trim(value, `"`)
		}
	}
	return ""
}

func first(list string) string {
	item, _, _ := strings.Cut(list, ",")
	return strings.TrimSpace(item)
}
