package front

import (
	"context"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"strconv"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/hosted"
	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/storage"
)

// Headers between a node that has a request and the one that has its copy.
const (
	passHeader    = "Tilewire-Pass"
	copyHeader    = "Tilewire-Copy"
	visitHeader   = "Tilewire-Visit"
	failureHeader = "Tilewire-Failure" // the response is not the game's
)

const (
	opensWithin = 2 * time.Second        // for a copy that this node has just been given
	probeWithin = 500 * time.Millisecond // a balancer's check may not take a second
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// proxy passes a request on as it came, with streams and WebSockets.
func proxy(w http.ResponseWriter, r *http.Request, trip roundTripper, failed func(error)) {
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/2 always is
	w.Header()["Content-Type"] = nil                     // or Go would guess one
	(&httputil.ReverseProxy{
		Transport: trip,
		Rewrite: func(r *httputil.ProxyRequest) {
			// The game gets the client's address as the connection's, so it reads these as it would without tilewire.
			for _, name := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto"} {
				if values := r.In.Header[name]; values != nil {
					r.Out.Header[name] = values
				}
			}
			r.Out.URL.RawQuery = r.In.URL.RawQuery
		},
		FlushInterval: -1,
		ErrorHandler:  func(_ http.ResponseWriter, _ *http.Request, err error) { failed(err) },
		ErrorLog:      zap.NewStdLog(zap.NewNop()), // it would only report clients that hang up
	}).ServeHTTP(w, r)
}

// serveOther passes a request to the first copy or, if it has the parameter that the game is sharded by, to that value's.
func (f *Front) serveOther(w http.ResponseWriter, r *http.Request) {
	find := f.placer.first
	if query := r.URL.Query(); f.config.ShardBy != "" && query.Has(f.config.ShardBy) {
		booking := f.placer.newBooking(query.Get(f.config.ShardBy))
		booking.RoomSize = 0 // a full copy still has its routes
		defer f.placer.giveBack(booking.Ticket)
		find = func(bool) (place, error) {
			ctx, cancel := context.WithTimeout(r.Context(), f.config.Patience)
			defer cancel()
			return f.placer.book(ctx, booking)
		}
	}
	proxy(w, r, func(out *http.Request) (*http.Response, error) {
		for stale, giveUp := false, time.Now().Add(f.config.Patience); ; stale = true {
			at, err := find(stale)
			if err != nil {
				return nil, err
			}
			response, err := f.roundTrip(out, at, f.visit(r))
			unread := out.Body == nil || at.node == f.config.Store.Node()
			if !errors.Is(err, hosted.ErrMoved) || !unread || time.Now().After(giveUp) || !f.config.Cluster.Serving() || pause(r.Context()) != nil {
				return response, err
			}
		}
	}, func(err error) { f.fail(w, r, err) })
}

func (f *Front) fail(w http.ResponseWriter, r *http.Request, err error) {
	f.report(r, err)
	w.Header().Set("Retry-After", "1")
	http.Error(w, excuse(err), http.StatusServiceUnavailable)
}

// ServeProbe serves a health check with the game's own route of that name, or else with ours.
func (f *Front) ServeProbe(w http.ResponseWriter, r *http.Request, ours http.Handler) {
	ctx, cancel := context.WithTimeout(r.Context(), probeWithin)
	defer cancel()
	proxy(w, r.WithContext(ctx), func(out *http.Request) (*http.Response, error) {
		at := f.placer.known()
		if f.config.Alone {
			at = place{hosted.First, f.config.Store.Node()}
		} else if at.node == "" {
			return nil, hosted.ErrMoved
		}
		response, err := f.roundTrip(out, at, f.visit(r))
		if err == nil && response.StatusCode >= http.StatusMultipleChoices && response.StatusCode < http.StatusInternalServerError {
			return nil, errors.Join(errors.New("the game has no such route"), response.Body.Close())
		}
		return response, err
	}, func(error) {
		delete(w.Header(), "Content-Type")
		ours.ServeHTTP(w, r)
	})
}

// roundTrip gives hosted.ErrMoved if the request has not reached the game.
func (f *Front) roundTrip(r *http.Request, at place, visit message.Visit) (*http.Response, error) {
	if at.node == f.config.Store.Node() {
		return f.roundTripHere(r, at.room, visit)
	}
	address := f.config.Cluster.Address(at.node)
	pass, known := f.passes.Load(at.node)
	if !known && address != "" {
		if description, err := f.config.Cluster.Describe(r.Context(), at.node); err == nil {
			pass, known = string(description), true
			f.passes.Store(at.node, pass)
		}
	}
	if !known || address == "" {
		f.passes.Delete(at.node)
		return nil, fmt.Errorf("%w: its node does not answer", hosted.ErrMoved)
	}
	r = r.Clone(r.Context())
	r.URL.Scheme, r.URL.Host = "http", address
	text, _ := json.Marshal(visit) // it holds nothing that can fail
	r.Header.Set(passHeader, pass.(string))
	r.Header.Set(copyHeader, strconv.Itoa(at.room.Instance))
	r.Header.Set(visitHeader, string(text))
	response, err := cluster.Transport.RoundTrip(r)
	switch {
	case cluster.Unreached(err):
		return nil, fmt.Errorf("%w: %w", hosted.ErrMoved, err)
	case err != nil || response.Header.Get(failureHeader) == "":
		return response, err
	case response.StatusCode == http.StatusMisdirectedRequest:
		return nil, errors.Join(hosted.ErrMoved, response.Body.Close())
	}
	return nil, errors.Join(errNoAnswer, response.Body.Close())
}

func (f *Front) roundTripHere(r *http.Request, room storage.RoomID, visit message.Visit) (*http.Response, error) {
	for giveUp := time.Now().Add(opensWithin); ; {
		if c := f.config.Game.Copy(room); c != nil {
			return c.RoundTrip(r, visit)
		}
		f.config.Cluster.Open(room)
		if time.Now().After(giveUp) || !f.config.Cluster.Serving() || pause(r.Context()) != nil {
			return nil, hosted.ErrMoved
		}
	}
}

// serveNode serves a request that another node has passed on. Its word on the client's address counts, since it has this node's pass from the bus.
func (f *Front) serveNode(w http.ResponseWriter, r *http.Request) {
	failed := func(err error) {
		status := http.StatusBadGateway
		if errors.Is(err, hosted.ErrMoved) {
			status = http.StatusMisdirectedRequest
		}
		w.Header().Set(failureHeader, "1")
		http.Error(w, http.StatusText(status), status)
	}
	var visit message.Visit
	instance, err := strconv.Atoi(r.Header.Get(copyHeader))
	if subtle.ConstantTimeCompare([]byte(r.Header.Get(passHeader)), []byte(f.pass)) != 1 || err != nil || json.Unmarshal([]byte(r.Header.Get(visitHeader)), &visit) != nil {
		failed(hosted.ErrMoved) // this node may have taken a dead one's address
		return
	}
	proxy(w, r, func(out *http.Request) (*http.Response, error) {
		for _, name := range []string{passHeader, copyHeader, visitHeader} {
			out.Header.Del(name)
		}
		return f.roundTripHere(out, storage.RoomID{Name: hosted.First.Name, Instance: instance}, visit)
	}, failed)
}
