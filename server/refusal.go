package server

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

// A ConnectError is an error that a namespace's middleware may return, or wrap, to tell the client more.
// A 3.x or 4.x client gets the two fields in connect_error. An older one gets Data in place of Message, as from Node.
type ConnectError struct {
	Message string
	Data    any // as an event's argument, but that a []byte is a base64 string
}

func (e *ConnectError) Error() string { return e.Message }

var (
	errNoNamespace = refusal.UnknownNamespace.Wrap(errors.New("Invalid namespace")) //nolint:staticcheck // the words of the Node server
	errNamespaces  = refusal.Namespaces.Wrap(errors.New("too many namespaces"))
)

// refuse tells the client and the log that it may not join a namespace. Secrets is nil if the game has not seen the client.
func (c *conn) refuse(namespace string, err error, secrets func() []string) {
	c.report(namespace, err, secrets)
	var data json.RawMessage
	if detailed, ok := errors.AsType[*ConnectError](err); ok && detailed.Data != nil {
		data = c.server.encodeData("connect_error", detailed.Data)
	}
	var told any
	switch old := c.session.Version() == 3; {
	case old && data != nil:
		told = data
	case old:
		told = err.Error()
	case errors.Is(err, errNoNamespace):
		told = map[string]any{"message": err.Error()}
	default:
		told = struct { // in Node's order
			Message string          `json:"message"`
			Data    json.RawMessage `json:"data"`
		}{err.Error(), data}
	}
	text, _ := json.Marshal(told) // cannot fail
	c.session.Send(wire.Head(wire.ConnectError, namespace, wire.NoID, 0), text, nil)
}

func (c *conn) report(namespace string, err error, secrets func() []string) {
	edge, address := c.server.edge, c.session.Address
	name, _, _ := strings.Cut(namespace, "?") // what follows may be a token
	switch known, where := refusal.Of(err), refusal.Text("namespace", name); {
	case known != nil:
		edge.Refused(known.Cause, address, append(slices.Clip(known.Fields), where)...)
	case !errors.Is(err, errPanicked): // which is logged with its stack
		edge.Refused(refusal.Middleware, address, refusal.Reason(err, secrets), where)
	}
}

// secrets returns all that the client may have proved itself with.
func (s *Socket) secrets() []string {
	return slices.Concat(refusal.Credentials(s.auth, s.Query()), s.Header()["Cookie"], s.Header()["Authorization"])
}

// encodeData returns a value as JSON with no attachments. It logs and returns nil if that cannot be done.
func (srv *Server) encodeData(purpose string, data any) json.RawMessage {
	defer srv.rescue() // a MarshalJSON is game code
	m, err := values.Encode(nil, []any{data})
	if err != nil {
		srv.edge.Log.Error("the data of "+purpose+" was not sent", zap.Error(err))
		return nil
	}
	defer m.Release()
	if m.Loss != nil {
		srv.warnOfEvent([]byte(`["`+purpose+`"]`), m.Loss)
	}
	text := m.JSON[1 : len(m.JSON)-1]
	if len(m.Attachments) > 0 && values.CheckPlaceholders(text, len(m.Attachments)) == nil {
		return values.Inline(text, m.Attachments)
	}
	return append(json.RawMessage(nil), text...)
}
