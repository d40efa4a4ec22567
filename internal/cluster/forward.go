package cluster

import (
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/store"
)

const (
	lookupEvery = 20 * time.Millisecond // bounds the reads that made-up session ids can cause
	forwardedBy = "Tilewire-Forwarded-By"
)

var betweenNodes = &http.Transport{
	DialContext:         (&net.Dialer{Timeout: 2 * time.Second}).DialContext,
	MaxIdleConnsPerHost: 256,
	IdleConnTimeout:     time.Minute,
	DisableCompression:  true,
}

// Elsewhere returns a handler that passes a request on to the node whose id
// starts sid, or nil if that is not another member. The address comes from the
// database, never from the request.
func (m *Member) Elsewhere(sid string) http.Handler {
	id := sid[:min(len(sid), store.NodeIDLength)]
	if id == m.store.Node() || len(id) < store.NodeIDLength {
		return nil
	}
	if m.find(id).ID == "" { // it may have joined since the last renewal
		_, _, _ = m.lookup.Do("", func() (any, error) {
			time.Sleep(lookupEvery)
			return nil, m.refresh(context.Background())
		})
	}
	node := m.find(id)
	if node.ID == "" {
		return nil
	}
	proxy := &httputil.ReverseProxy{
		Transport: betweenNodes,
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", node.Address
			r.Out.Header.Set(forwardedBy, m.store.Node())
			// This node has allowed the origin, perhaps on the word of a proxy that the other never sees.
			if _, host, ok := strings.Cut(r.In.Header.Get("Origin"), "://"); ok {
				r.Out.Host = host
			}
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			m.log.Debug("a request could not be passed on", zap.String("peer", node.ID), zap.Error(err))
			http.Error(w, "the session's node cannot be reached", http.StatusBadGateway)
		},
		ErrorLog: zap.NewStdLog(zap.NewNop()), // it would only report clients that hang up
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A node that has taken a dead one's address would pass the request to itself without end.
		if r.Header.Get(forwardedBy) != "" {
			http.Error(w, "the session's node has ended", http.StatusBadRequest)
			return
		}
		proxy.ServeHTTP(w, r)
	})
}
