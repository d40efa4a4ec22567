package gateway

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/storage"
)

const (
	guestPrefix = "guest_"
	// guestsPerConnection is above the one that a client needs, since it keeps its token.
	guestsPerConnection = 3
	// idlersPerMinute is how many new guests of one address keep their seats when they drop before any input.
	idlersPerMinute = 20
)

var errTooManyGuests = errors.New("too many new guests")

// newGuestToken has 128 random bits, and then the hour in which it was made.
func newGuestToken() string {
	return guestPrefix + rand.Text() + "_" + strconv.FormatInt(time.Now().Unix()/3600, 10)
}

// mayBeSwept reports whether a token is old enough for the store to have removed its guest for never playing.
// It allows for clocks that differ. A token with no hour is from before there was a sweep.
func mayBeSwept(token string) bool {
	_, made, _ := strings.Cut(strings.TrimPrefix(token, guestPrefix), "_")
	hour, err := strconv.ParseInt(made, 10, 32)
	return err == nil && time.Since(time.Unix(hour*3600, 0)) > storage.GuestKept/2
}

// guestIdentity needs no salt or slow hash, since a token is random.
func guestIdentity(token string) string {
	sum := sha256.Sum256([]byte(token))
	return storage.GuestPrefix + hex.EncodeToString(sum[:])
}

// checkGuest refuses a new guest that would pass a limit. It counts none, since a client may connect and never join.
func (g *Gateway) checkGuest(conn Conn) error {
	var cause *refusal.Cause
	switch address := conn.Address(); {
	case conn.Tally().Load() >= guestsPerConnection:
		cause = refusal.GuestsOfConnection
	case g.limitsGuestsOf(address) && !g.guests.has(address):
		cause = refusal.GuestsOfAddress
	default:
		return nil
	}
	g.config.Monitor.Count(inspect.GuestRefused)
	return cause.Wrap(errTooManyGuests)
}

// countGuest comes before a visitor's character is made. It reports false if others have used up the limit since checkGuest.
func (g *Gateway) countGuest(conn Conn, v *visitor) bool {
	if !v.isNewGuest || v.counted {
		return true
	}
	if address := conn.Address(); g.limitsGuestsOf(address) && !g.guests.take(address) {
		return false
	}
	conn.Tally().Add(1)
	v.counted = true
	return true
}

func (g *Gateway) limitsGuestsOf(address string) bool {
	return g.config.GuestsPerAddress > 0 && (g.config.LimitLoopback || !networkOf(address).IsLoopback())
}

// dropping is how a session ends when its connection is lost. The caller holds the lock.
func (s *session) dropping() link.Ending {
	if s.ending == link.Open && s.counted && !s.acted.Load() && !s.gateway.idlers.take(s.conn.Address()) {
		return link.Left
	}
	return link.Dropped
}

// A quota lets each address do something so many times at once, and as often again in each period.
type quota struct {
	times  int
	period time.Duration

	mu      sync.Mutex
	used    map[netip.Addr]*rate.Limiter
	pruneAt int // the size of used at which those that are full again are forgotten
}

func newQuota(times int, period time.Duration) *quota {
	return &quota{times: times, period: period, used: map[netip.Addr]*rate.Limiter{}}
}

func (q *quota) has(address string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	left := q.used[networkOf(address)]
	return left == nil || left.Tokens() >= 1
}

func (q *quota) take(address string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.used) >= q.pruneAt {
		maps.DeleteFunc(q.used, func(_ netip.Addr, left *rate.Limiter) bool { return left.Tokens() >= float64(q.times) })
		q.pruneAt = 2*len(q.used) + 1
	}
	network := networkOf(address)
	if q.used[network] == nil {
		q.used[network] = rate.NewLimiter(rate.Limit(float64(q.times)/q.period.Seconds()), q.times)
	}
	return q.used[network].Allow()
}

// networkOf takes an IPv6 address for its /64, all of which is one subscriber's.
func networkOf(address string) netip.Addr {
	ip, err := netip.ParseAddr(address)
	switch {
	case err != nil: // a Unix socket's peer
		return netip.IPv6Loopback()
	case ip.Is4() || ip.IsLoopback():
		return ip
	}
	return netip.PrefixFrom(ip, 64).Masked().Addr()
}
