package edge

import (
	"net/http"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
)

// Refused logs why the client at an address is turned away, and counts that if it is for a limit.
func (e *Edge) Refused(cause *refusal.Cause, address string, fields ...zap.Field) {
	if cause.Limit != "" {
		e.Refusals.Add(cause.Limit)
	}
	cause.Log(e.Log, address, fields...)
}

// RefusedRequest is Refused for a request, whose path it adds. A query may hold a token.
func (e *Edge) RefusedRequest(cause *refusal.Cause, r *http.Request, fields ...zap.Field) {
	e.Refused(cause, e.Address(r), append(fields, refusal.Text("path", r.URL.Path))...)
}

// Stalled notes that a request was closed because it made no progress.
func (e *Edge) Stalled(r *http.Request) { e.RefusedRequest(refusal.Stalled, r) }
