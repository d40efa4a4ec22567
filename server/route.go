package server

import (
	"bytes"
	"errors"
	"io"
	"maps"
	"net/http"
	"sync/atomic"

	"github.com/tilewire/tilewire/internal/refusal"
)

// maxRequests is how many requests of one route may wait for its loop.
const maxRequests = 1000

// Route returns an HTTP handler that runs handle on the loop, where it may use the
// loop's state. The request is read before that and the response is sent after, so
// no client can hold the loop up, and nothing can be streamed.
//
// A body over [Limits.MessageSize] gets status 413, a panic 500, and a request 503
// if 1,000 are waiting. One whose client has gone before its turn is skipped.
func (l *Loop) Route(handle http.HandlerFunc) http.Handler { return &route{loop: l, handle: handle} }

type route struct {
	loop    *Loop
	handle  http.HandlerFunc
	waiting atomic.Int32
}

func (rt *route) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	srv := rt.loop.server
	refuse := func(limit *refusal.Cause, status int) {
		srv.edge.RefusedRequest(limit, r)
		http.Error(w, http.StatusText(status), status)
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, int64(srv.options.Limits.MessageSize)))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		refuse(refusal.MessageSize, http.StatusRequestEntityTooLarge)
		return
	} else if err != nil {
		http.Error(w, "the request's body could not be read", http.StatusBadRequest)
		return
	}
	if rt.waiting.Add(1) > maxRequests {
		rt.waiting.Add(-1)
		refuse(refusal.Requests, http.StatusServiceUnavailable)
		return
	}
	r = r.Clone(r.Context())
	r.Body = io.NopCloser(bytes.NewReader(body))
	answer, done := &recorder{header: w.Header().Clone()}, make(chan bool, 1)
	rt.loop.Post(func() {
		defer close(done)
		if rt.waiting.Add(-1); r.Context().Err() == nil {
			rt.handle(answer, r)
			done <- true
		}
	})
	select {
	case ok := <-done:
		if ok {
			answer.sendTo(w)
		} else {
			http.Error(w, errPanicked.Error(), http.StatusInternalServerError)
		}
	case <-r.Context().Done(): // maybe by the deadline of the game's own middleware
		http.Error(w, "the game did not answer in time", http.StatusServiceUnavailable)
	}
}

// A recorder keeps a response in memory.
type recorder struct {
	header http.Header
	status int
	body   bytes.Buffer
}

func (r *recorder) Header() http.Header { return r.header }

func (r *recorder) WriteHeader(status int) {
	if r.status < http.StatusOK { // none yet, or only an informational one
		r.status = status
	}
}

func (r *recorder) Write(data []byte) (int, error) {
	r.WriteHeader(http.StatusOK)
	return r.body.Write(data)
}

func (r *recorder) sendTo(w http.ResponseWriter) {
	r.WriteHeader(http.StatusOK)
	clear(w.Header())
	maps.Copy(w.Header(), r.header)
	w.WriteHeader(r.status)
	_, _ = r.body.WriteTo(w) // the client may be gone
}
