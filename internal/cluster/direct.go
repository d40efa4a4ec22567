package cluster

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httputil"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/storage"
)

const lookupEvery = 20 * time.Millisecond // bounds the reads that made-up session ids can cause

// Headers between nodes.
const (
	forwardedBy  = "Tilewire-Forwarded-By"
	probedBy     = "Tilewire-Probed-By"
	sharesOutage = "Tilewire-Shares-Outage"
)

// Transport carries requests between nodes.
var Transport = &http.Transport{
	DialContext:         (&net.Dialer{Timeout: 2 * time.Second}).DialContext,
	MaxIdleConnsPerHost: 256,
	IdleConnTimeout:     time.Minute,
	DisableCompression:  true,
}

// Unreached reports whether an error of the Transport means that nothing was sent.
func Unreached(err error) bool {
	failed, ok := errors.AsType[*net.OpError](err)
	return ok && failed.Op == "dial"
}

// Address returns where a node is reached, or nothing if it was not listed at the last renewal.
func (m *Member) Address(node string) string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.find(node).Address
}

// Elsewhere returns a handler that passes a request on to the node whose id
// starts sid, or nil if that is not another member. The address comes from the
// database, never from the request.
func (m *Member) Elsewhere(sid string) http.Handler {
	id := sid[:min(len(sid), storage.NodeIDLength)]
	if id == m.config.Store.Node() || len(id) < storage.NodeIDLength {
		return nil
	}
	nodes := m.Nodes()
	isWanted := func(node storage.Node) bool { return node.ID == id }
	if !slices.ContainsFunc(nodes, isWanted) { // it may have joined since the last renewal
		fresh, _, _ := m.lookup.Do("", func() (any, error) {
			time.Sleep(lookupEvery)
			roster, err := m.config.Store.Roster(context.Background())
			return roster.Nodes, err
		})
		nodes = fresh.([]storage.Node)
	}
	if i := slices.IndexFunc(nodes, isWanted); i >= 0 {
		return m.forwardTo(nodes[i])
	}
	return nil
}

// OtherContent returns a handler that passes a request on to a node with another
// version of the game, for a file that this one lacks. It is nil if there is none.
func (m *Member) OtherContent() http.Handler {
	for _, node := range m.Nodes() {
		if node.Content != m.config.Profile.Content {
			return m.forwardTo(node)
		}
	}
	return nil
}

// Forwarded reports whether another node has passed a request on.
func Forwarded(r *http.Request) bool { return r.Header.Get(forwardedBy) != "" }

func (m *Member) forwardTo(node storage.Node) http.Handler {
	proxy := &httputil.ReverseProxy{
		Transport: Transport,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", node.Address
			r.Out.Header.Set(forwardedBy, m.config.Store.Node())
			// This node has allowed the origin, perhaps on the word of a proxy that the other never sees.
			if _, host, ok := strings.Cut(r.In.Header.Get("Origin"), "://"); ok {
				r.Out.Host = strings.TrimSuffix(host, "/")
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			m.config.Log.Debug("a request could not be passed on", zap.String("peer", node.ID), zap.Error(err))
			http.Error(w, "the session's node cannot be reached", http.StatusBadGateway)
		},
		ErrorLog: zap.NewStdLog(zap.NewNop()), // it would only report clients that hang up
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A node that has taken a dead one's address would pass the request to itself without end.
		if Forwarded(r) {
			http.Error(w, "the session's node has ended", http.StatusBadRequest)
			return
		}
		proxy.ServeHTTP(w, r)
	})
}

// AnswerProbe reports whether a request for /readyz is a probe. If so, it adds what ProbeHTTP reads to the reply.
func (m *Member) AnswerProbe(w http.ResponseWriter, r *http.Request) bool {
	asker := r.Header.Get(probedBy)
	if asker != "" {
		w.Header().Set(sharesOutage, strconv.FormatBool(m.SharesOutage(asker)))
	}
	return asker != ""
}

// ProbeHTTP is the Probe of real nodes.
func ProbeHTTP(ctx context.Context, address, asker string) (bool, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodHead, "http://"+address+"/readyz", nil)
	if err != nil {
		return false, err
	}
	request.Header.Set(probedBy, asker)
	response, err := Transport.RoundTrip(request)
	if err != nil {
		return false, err
	}
	outage, err := strconv.ParseBool(response.Header.Get(sharesOutage))
	return outage, errors.Join(err, response.Body.Close())
}
