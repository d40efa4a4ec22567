package server

import (
	"bufio"
	"net"
	"net/http"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/refusal"
)

// serveOffPath serves what is not under Path, and logs a Socket.IO client that has gone astray there.
// Only the answer tells, since the game's Handler may hold another Socket.IO server.
func (srv *Server) serveOffPath(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodGet || !engine.Resembles(r.URL.Query()) {
		srv.serveOther(w, r)
		return
	}
	answer := &statusWriter{ResponseWriter: w}
	srv.serveOther(answer, r)
	if engine.MissedBy(answer.status, w.Header()) {
		srv.edge.RefusedRequest(refusal.WrongPath, r)
	}
}

// A statusWriter notes the status of a response, if the handler gives one.
type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = status
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// Some libraries look for these two without Unwrap.

func (w *statusWriter) Flush() { _ = http.NewResponseController(w.ResponseWriter).Flush() } // the next write fails too

func (w *statusWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return http.NewResponseController(w.ResponseWriter).Hijack()
}
