package edge

import (
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

var ipv4Pattern = regexp.MustCompile(`^\d+(\.(\d+|\*)){3}$`)

// opaque matches the origin of a file or a sandbox. Some web views spell a file's in their own way.
var opaque = regexp.MustCompile(`^(null|file://)$`)

// ParseOrigin reads "*", "null", "file://", or a scheme and a host in which a star may stand for
// subdomains, part of one, a number of an IPv4 address, or the port.
func ParseOrigin(origin string) (*regexp.Regexp, error) {
	switch origin {
	case "*":
		return regexp.MustCompile(""), nil
	case "null":
		return opaque, nil
	case "file://":
		return regexp.MustCompile("^file://$"), nil
	}
	site, anyPort := strings.CutSuffix(origin, ":*")
	u, err := url.Parse(site)
	if err != nil || u.Host == "" || !strings.EqualFold(site, u.Scheme+"://"+u.Host) || anyPort && u.Port() != "" {
		return nil, fmt.Errorf(`%q is neither "*", "null" nor a scheme and a host, as in "https://game.example" or "https://*.game.example"`, origin)
	}
	pattern := regexp.QuoteMeta(site)
	switch host := u.Hostname(); {
	case ipv4Pattern.MatchString(host):
		pattern = strings.ReplaceAll(pattern, `\*`, `\d+`)
	case strings.Contains(domain(host), "*"):
		return nil, fmt.Errorf(`%q would let in other people's sites: a star must stand before a domain, as in "https://*.game.example"`, origin)
	default:
		pattern = strings.Replace(pattern, `://\*\.`, `://([\w-]+\.)+`, 1)
		pattern = strings.ReplaceAll(pattern, `\*`, `[\w-]+`)
	}
	if anyPort {
		pattern += `(:\d+)?`
	}
	return regexp.Compile("(?i)^" + pattern + "$")
}

// domain returns the end of a host's name that says whose it is.
func domain(host string) string {
	if strings.HasSuffix(host, ".localhost") {
		return "localhost"
	}
	labels := strings.Split(strings.TrimSuffix(host, "."), ".")
	return strings.Join(labels[max(len(labels)-2, 0):], ".")
}
