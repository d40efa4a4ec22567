package broker

import (
	"cmp"
	"errors"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// A URL's dial_timeout, read_timeout and write_timeout replace these.
const (
	dialTimeout  = 2 * time.Second
	replyTimeout = time.Second
)

const (
	kindSentinel = "sentinel"
	kindCluster  = "cluster"
)

// These are fixed texts, since the parsers' own errors repeat the URL, password and all.
var (
	errURL         = errors.New(`not a URL such as "redis://localhost:6379"`)
	errSentinelURL = errors.New(`not a URL such as "redis+sentinel://host1:26379,host2:26379/mymaster"`)
	errClusterURL  = errors.New(`not a URL such as "redis+cluster://host1:6379,host2:6379"`)
)

// An endpoint is what a URL says.
type endpoint struct {
	kind      string        // empty for a single server
	addresses []string      // of the server, the sentinels, or some of a Cluster's servers
	options   redis.Options // for each server that carries messages

	masterName, sentinelUsername, sentinelPassword string
}

// CheckURL reports whether [New] takes a URL. The error holds no part of it. The forms are:
//
//	redis://[user:password@]host[:port][/db]
//	unix://[user:password@]/path
//	redis+sentinel://[user:password@]host[:port],…/master[/db][?sentinel_username=…&sentinel_password=…]
//	redis+cluster://[user:password@]host[:port],…
//
// For TLS, rediss replaces redis. Each form takes the parameters of [redis.ParseURL].
func CheckURL(text string) error {
	_, err := parseURL(text)
	return err
}

// severalHosts splits a URL whose list of hosts net/url would refuse.
var severalHosts = regexp.MustCompile(`^(?i)(rediss?)\+(sentinel|cluster)://([^/?]*@)?([^/?]*)([^?]*)\??(.*)$`)

func parseURL(text string) (endpoint, error) {
	parts := severalHosts.FindStringSubmatch(text)
	if parts == nil {
		options, ok := parseOptions(text)
		if !ok {
			return endpoint{}, errURL
		}
		return endpoint{addresses: []string{options.Addr}, options: options}, nil
	}

	scheme, user, hosts, path := parts[1], parts[3], parts[4], parts[5]
	e := endpoint{kind: strings.ToLower(parts[2])}
	query, err := url.ParseQuery(parts[6])
	valid := err == nil && !strings.Contains(text, "#") && !strings.Contains(path, "@") // either is a password that was not escaped
	defaultPort, fault := "6379", errClusterURL
	if e.kind == kindSentinel {
		defaultPort, fault = "26379", errSentinelURL
		name, db, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
		e.masterName, err = url.PathUnescape(name)
		valid, path = valid && err == nil && name != "", "/"+db
		e.sentinelUsername, e.sentinelPassword = query.Get("sentinel_username"), query.Get("sentinel_password")
		query.Del("sentinel_username")
		query.Del("sentinel_password")
	}
	for host := range strings.SplitSeq(hosts, ",") {
		u, err := url.Parse("//" + host)
		if err != nil || u.Hostname() == "" {
			return endpoint{}, fault
		}
		e.addresses = append(e.addresses, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort)))
	}
	options, ok := parseOptions(scheme + "://" + user + e.addresses[0] + path + "?" + query.Encode())
	if !valid || !ok {
		return endpoint{}, fault
	}
	if options.TLSConfig != nil && len(e.addresses) > 1 {
		options.TLSConfig.ServerName = "" // each certificate must name the host that was dialled
	}
	e.options = options
	return e, nil
}

func parseOptions(text string) (redis.Options, bool) {
	o, err := redis.ParseURL(text)
	if err != nil {
		return redis.Options{}, false
	}
	o.MaxRetries, o.DialerRetries = -1, 1 // a retry could deliver twice
	o.Protocol = cmp.Or(o.Protocol, 2)    // Pub/Sub gains nothing from 3, whose handshake is longer
	o.DialTimeout = cmp.Or(max(o.DialTimeout, 0), dialTimeout)
	o.ReadTimeout = cmp.Or(max(o.ReadTimeout, 0), replyTimeout)
	o.WriteTimeout = cmp.Or(max(o.WriteTimeout, 0), o.ReadTimeout)
	return *o, true
}

// optionsFor returns the options for the server at address.
func (e endpoint) optionsFor(address string) *redis.Options {
	options := e.options
	options.Addr = address
	return &options
}
