package server

import (
	"errors"
	"reflect"
	"slices"

	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

// Mistakes of a game that would otherwise pass unseen are logged once, and change nothing that is sent.

const cannotWork = "a handler cannot work"

var (
	errNoHandler     = errors.New("the socket has no handler of that name")
	errRawDisconnect = errors.New(`OnRaw hears no disconnect: use OnDisconnect or On("disconnecting")`)
	errAckOfAck      = errors.New("an answer cannot be acknowledged, so the callback's Ack is nil")
)

// checkFit warns if any of the sockets may hang up on an event.
func (srv *Server) checkFit(list []byte, attachments [][]byte, sockets ...*Socket) {
	if err := values.CheckEvent(list, len(attachments)); err != nil && slices.ContainsFunc(sockets, (*Socket).strict) {
		srv.warnOfEvent(list, err)
	}
}

// strict reports whether the client may be a recent 4.x.
func (s *Socket) strict() bool { return s.session.Version() == 4 }

func (srv *Server) warnOfEvent(list []byte, cause error) {
	name, _ := wire.CutEvent(list)
	srv.edge.WarnOnce("an event will not arrive as it was meant", string(name), cause)
}

func (s *Socket) checkAck(event string, m *values.Message) {
	cause := m.Loss
	if cause == nil && s.strict() {
		cause = values.CheckAttachments(len(m.Attachments))
	}
	if cause != nil {
		s.conn.server.edge.WarnOnce("an acknowledgement will not arrive as it was meant", event, cause)
	}
}

// checkCallback finds a parameter of EmitWithAck's callback that no answer can fill.
func checkCallback(t reflect.Type) error {
	for in := range t.Ins() {
		if values.IsAck(in) {
			return errAckOfAck
		}
	}
	return values.CheckParams(t, 1)
}

// warnOfNoHandler is quiet for a socket that only middleware listens to, as the tile world's
// does: its protocol is fixed, so no game has forgotten a handler.
func (s *Socket) warnOfNoHandler(event string, handlers []handler) {
	if len(handlers) == 0 || s.intercept != nil || s.namespace.greets() {
		s.conn.server.edge.WarnOnce("dropped an event", event, errNoHandler)
	}
}
