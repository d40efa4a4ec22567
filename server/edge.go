package server

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/engine"
)

// checkOrigin reports whether the request should go on to the engine. If not,
// it has answered: with a refusal, or to a preflight.
func (srv *Server) checkOrigin(w http.ResponseWriter, r *http.Request) bool {
	h := w.Header()
	if origin := r.Header.Get("Origin"); origin != "" {
		h.Add("Vary", "Origin")
		if !srv.allows(origin, r) {
			srv.counts.add(&srv.counts.refusals, "Origins")
			srv.sampled.Warn("refused a page from another origin: to allow it, add it to the Origins setting",
				zap.String("origin", clip(origin)), zap.String("host", clip(r.Host)))
			engine.RefuseOrigin(w)
			return false
		}
		// Never "*": 1.x and 2.x clients always send credentials.
		h.Set("Access-Control-Allow-Origin", origin)
		h.Set("Access-Control-Allow-Credentials", "true")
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

func (srv *Server) allows(origin string, r *http.Request) bool {
	_, host, _ := strings.Cut(origin, "://")
	if host != "" && strings.EqualFold(host, r.Host) {
		return true
	}
	if forwarded := r.Header.Get("X-Forwarded-Host"); forwarded != "" && srv.trusts(parseAddress(r.RemoteAddr)) {
		if first, _, _ := strings.Cut(forwarded, ","); strings.EqualFold(host, first) {
			return true
		}
	}
	return slices.ContainsFunc(srv.options.Origins, func(allowed string) bool {
		return allowed == "*" || strings.EqualFold(allowed, origin)
	})
}

// address follows X-Forwarded-For from its end for as long as each hop is
// trusted. What stands before that, the client may have made up.
func (srv *Server) address(r *http.Request) string {
	address := parseAddress(r.RemoteAddr)
	if !address.IsValid() {
		return r.RemoteAddr
	}
	if srv.trusts(address) {
		hops := strings.Split(strings.Join(r.Header["X-Forwarded-For"], ","), ",")
		for _, hop := range slices.Backward(hops) {
			earlier := parseAddress(strings.TrimSpace(hop))
			if !earlier.IsValid() || !srv.trusts(address) {
				break
			}
			address = earlier
		}
	}
	return address.String()
}

func (srv *Server) trusts(address netip.Addr) bool {
	return slices.ContainsFunc(srv.proxies, func(p netip.Prefix) bool { return p.Contains(address) })
}

// parseAddress takes an IP address with or without a port.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(text) // invalid on failure
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}

func parseProxies(list []string) ([]netip.Prefix, error) {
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

// clip keeps a client's text from filling the log.
func clip(text string) string { return text[:min(len(text), 200)] }
