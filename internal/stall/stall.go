// Package stall closes HTTP requests whose client stops sending or reading.
//
// Only the time spent waiting for the client counts, so a long poll or a quiet
// stream may last for ever. A hijacked connection is let go, and costs nothing here.
package stall

import (
	"net/http"
	"time"
)

// Limit is the name under which closed requests are counted.
const Limit = "Stalled"

// A request makes progress with each KiB of its body or its response. It is
// slow, and then stalled, when it has been waited for so long without that.
const (
	progress     = 1 << 10
	slowAfter    = 5 * time.Second
	stalledAfter = 30 * time.Second
)

// A Guard closes the requests that stall.
type Guard struct {
	// Admit, if set, is asked once about a slow request. It returns what to
	// call when the request ends, or nil to have it closed now.
	Admit func(*http.Request) (release func())

	// Stalled is told of each request that is closed because it stalled.
	Stalled func(*http.Request)
}

// Handler guards the requests of next. It works under any [http.Server], but
// only one from [NewServer] also limits the wait for headers.
func (g Guard) Handler(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		x := &exchange{ResponseWriter: w, request: r, guard: g}
		defer x.handlerReturned()
		if r.Body == nil || r.Body == http.NoBody {
			next.ServeHTTP(x, r)
			return
		}
		guarded := *r // net/http looks at the type of the original's body
		guarded.Body = body{r.Body, x}
		defer func() { r.MultipartForm = guarded.MultipartForm }() // net/http removes its files
		next.ServeHTTP(x, &guarded)

		// net/http would now skip what is left of the body, out of our sight. But
		// two kinds of client may rightly wait for the response before they send it.
		if r.Header.Get("Expect") == "" && !x.fullDuplex && !x.hijacked {
			_ = guarded.Body.Close() // net/http remembers a failure, and hangs up
		}
	})
}
