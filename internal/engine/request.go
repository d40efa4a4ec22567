package engine

import (
	"cmp"
	"encoding/json"
	"hash/maphash"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"go.uber.org/zap"
	"golang.org/x/net/http/httpguts"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/wire"
)

// Resembles reports whether a query is that of a Socket.IO client, sound or not.
func Resembles(query url.Values) bool {
	transport := query.Get("transport")
	return transport != "" && query.Has("EIO") || (transport == polling || transport == websocket) && omitsVersion(query)
}

// MissedBy reports whether the response to a handshake shows that no Socket.IO server is on its path.
// A single-page app answers any path with its page.
func MissedBy(status int, header http.Header) bool {
	return status == http.StatusNotFound || status < http.StatusBadRequest && strings.HasPrefix(header.Get("Content-Type"), "text/html")
}

// omitsVersion knows Swift's client before 16, which speaks version 3. Any other request without one must be refused.
func omitsVersion(query url.Values) bool {
	return !query.Has("EIO") && (query.Has("b64") || query.Has("sid"))
}

func (e *Engine) dialectOf(query url.Values) (d wire.Dialect, known bool) {
	d = wire.Dialect{Version: 3, Base64: query.Has("b64"), Latin1: e.cfg.Latin1}
	switch query.Get("EIO") {
	case "4":
		d.Version = 4
	case "3":
	case "2":
		d.Latin1, d.Ancient = true, true
	default:
		return d, e.cfg.AnyVersion || omitsVersion(query)
	}
	return d, true
}

// Fault returns what is wrong with a request whatever its version and its session, or nil.
func Fault(r *http.Request, query url.Values) *refusal.Cause {
	switch transport := query.Get("transport"); {
	case transport != polling && transport != websocket, query.Has("j"):
		return refusal.UnknownTransport
	case transport == websocket:
		return webSocketFault(r)
	case r.Method != http.MethodGet && query.Get("sid") == "":
		return refusal.WrongMethod
	}
	return nil
}

func webSocketFault(r *http.Request) *refusal.Cause {
	switch version := r.Header.Get("Sec-WebSocket-Version"); {
	case r.Method != http.MethodGet:
		return refusal.WebSocketHandshake
	case !httpguts.HeaderValuesContainsToken(r.Header["Connection"], "upgrade"), !strings.EqualFold(r.Header.Get("Upgrade"), "websocket"):
		return refusal.StrippedUpgrade
	case version != "13" && version != "8", r.Header.Get("Sec-WebSocket-Key") == "": // the frames of that draft are the same
		return refusal.WebSocketHandshake
	}
	return nil
}

// An Answer is the body of a refused request, as from Node.
type Answer struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	status  int
}

// The codes of an Answer.
const (
	codeTransport = iota
	codeSession
	codeMethod
	codeRequest
	codeForbidden
	codeVersion
)

// Two messages of an Answer.
const (
	UnknownVersion   = "Unsupported protocol version"
	UnknownTransport = "Transport unknown"
)

var (
	badRequest     = Answer{codeRequest, "Bad request", http.StatusBadRequest}
	tooLarge       = Answer{codeRequest, "Bad request", http.StatusRequestEntityTooLarge}
	unknownSession = Answer{codeSession, "Session ID unknown", http.StatusBadRequest}
	tooMany        = Answer{codeForbidden, "Too many connections", http.StatusTooManyRequests}

	// Any other cause gets badRequest.
	answers = map[*refusal.Cause]Answer{
		refusal.UnknownVersion:        {codeVersion, UnknownVersion, http.StatusBadRequest},
		refusal.UnknownTransport:      {codeTransport, UnknownTransport, http.StatusBadRequest},
		refusal.WrongMethod:           {codeMethod, "Bad handshake method", http.StatusBadRequest},
		refusal.Stopping:              {codeForbidden, "Server shutting down", http.StatusServiceUnavailable},
		refusal.Connections:           tooMany,
		refusal.ConnectionsPerAddress: tooMany,
		refusal.HandshakesPerSecond:   tooMany,
	}
)

// refuse reports a refusal, and answers its request.
func (e *Engine) refuse(w http.ResponseWriter, r *http.Request, cause *refusal.Cause, fields ...zap.Field) {
	e.cfg.Refused(cause, e.cfg.Address(r), fields...)
	if cause == refusal.WebSocketHandshake {
		w.Header().Set("Sec-WebSocket-Version", "13, 8")
	}
	answer(w, cmp.Or(answers[cause], badRequest))
}

// RefuseOrigin answers a request from a page that may not connect.
func RefuseOrigin(w http.ResponseWriter) {
	answer(w, Answer{codeForbidden, "Origin not allowed", http.StatusForbidden})
}

// RefuseForNow answers a handshake that may succeed later.
func RefuseForNow(w http.ResponseWriter, why string) {
	w.Header().Set("Retry-After", "1")
	answer(w, Answer{codeForbidden, why, http.StatusServiceUnavailable})
}

func answer(w http.ResponseWriter, a Answer) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(a.status)
	_ = json.NewEncoder(w).Encode(a) // the client may be gone
}

// endedSessions knows most of those that have ended lately. A client often has a last request
// under way then, which is no sign of a fault. Each slot holds the latest hash that fell on it.
type endedSessions [1 << 12]atomic.Uint64

var idSeed = maphash.MakeSeed()

func (e *endedSessions) slot(id string) (*atomic.Uint64, uint64) {
	hash := maphash.String(idSeed, id)
	return &e[hash%uint64(len(e))], hash
}

func (e *endedSessions) add(id string) {
	slot, hash := e.slot(id)
	slot.Store(hash)
}

func (e *endedSessions) has(id string) bool {
	slot, hash := e.slot(id)
	return slot.Load() == hash
}
