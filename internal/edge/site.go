package edge

import (
	"net/url"
	"strings"
)

// A site is an origin in lower case. Its host is empty if the origin has none.
type site struct{ scheme, host, port string }

// siteOf reads an origin as native clients write it too: with the scheme of a WebSocket, a slash at its end, or port 0 for none.
func siteOf(origin string) site {
	scheme, authority, _ := strings.Cut(strings.ToLower(origin), "://")
	switch scheme {
	case "ws":
		scheme = "http"
	case "wss":
		scheme = "https"
	}
	host, port := splitHost(strings.TrimSuffix(authority, "/"))
	if port == "0" {
		port = ""
	}
	return site{scheme, host, port}
}

// splitHost keeps the brackets of an IPv6 address.
func splitHost(authority string) (host, port string) {
	port = (&url.URL{Host: authority}).Port()
	return strings.TrimSuffix(authority, ":"+port), port
}

// isAt reports whether a Host header names the site. Clients differ in whether they write the usual ports, and nginx drops a final dot.
func (s site) isAt(header string) bool {
	other := siteOf("://" + header)
	return s.host != "" && strings.TrimSuffix(s.host, ".") == strings.TrimSuffix(other.host, ".") &&
		(s.port == other.port || isUsual(s.port) && isUsual(other.port))
}

func isUsual(port string) bool { return port == "" || port == "80" || port == "443" }

func (s site) withoutPort() site { return site{s.scheme, s.host, ""} }

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// spellings returns the ways in which a setting may name the site.
func (s site) spellings() []string {
	plain, implied := s.scheme+"://"+s.host, defaultPorts[s.scheme]
	switch {
	case s.host == "":
		return nil
	case s.port != "" && s.port != implied:
		return []string{plain + ":" + s.port}
	case implied == "":
		return []string{plain}
	}
	return []string{plain, plain + ":" + implied}
}
