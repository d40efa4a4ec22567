// Package edge is what a server decides about a request before any game sees it:
// whose it is and whether its page may connect. It counts and logs what is refused.
package edge

import (
	"fmt"
	"net/http"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
)

// An Edge is safe for concurrent use.
type Edge struct {
	// Log is sampled, for what a client can cause at will.
	Log *zap.Logger
	// Refusals are counted by the name of the limit, and Disconnects by their reason.
	Refusals, Disconnects Counts

	once    once
	origins []*regexp.Regexp
	proxies []netip.Prefix
}

// New returns an edge that allows some origins besides the server's own, and believes some proxies.
// An origin that [ParseOrigin] refuses allows nothing.
func New(origins []string, proxies []netip.Prefix, log *zap.Logger) *Edge {
	e := &Edge{once: once{log: log, logged: map[string]map[line]bool{}}, proxies: proxies, Log: refusal.Sampled(log)}
	for _, origin := range origins {
		if pattern, err := ParseOrigin(origin); err == nil {
			e.origins = append(e.origins, pattern)
		}
	}
	return e
}

// Address follows X-Forwarded-For from its end for as long as each hop is
// trusted. What stands before that, the client may have made up.
func (e *Edge) Address(r *http.Request) string {
	address := parseAddress(r.RemoteAddr)
	if !address.IsValid() {
		return r.RemoteAddr
	}
	if e.trusts(address) {
		hops := strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")
		for _, hop := range slices.Backward(hops) {
			earlier := parseAddress(strings.TrimSpace(hop))
			if !earlier.IsValid() || !e.trusts(address) {
				break
			}
			address = earlier
		}
	}
	return address.String()
}

func (e *Edge) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(e.proxies, func(p netip.Prefix) bool { return p.Contains(address) })
}

// parseAddress takes an IP address with or without a port.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(text) // invalid on failure
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

// IsLoopback reports whether a host's name or address stands for this machine, without a lookup.
func IsLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || parseAddress(host).IsLoopback()
}

// ParseProxies reads IP addresses and CIDR ranges.
func ParseProxies(list []string) ([]netip.Prefix, error) {
	var proxies []netip.Prefix
	for _, text := range list {
		prefix, err := netip.ParsePrefix(text)
		if err != nil {
			address, err := netip.ParseAddr(text)
			if err != nil {
				return nil, fmt.Errorf("%q is neither an IP address nor a CIDR range", text)
			}
			prefix = netip.PrefixFrom(address.Unmap(), address.Unmap().BitLen())
		}
		proxies = append(proxies, prefix)
	}
	return proxies, nil
}
