package front

import (
	"bytes"
	"encoding/json"
	"errors"
	"math"
	"net/http"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/wire"
)

// The game's own words stay out of these lines, since they may quote a token that only the game would know for one.

// report logs why a request has not been answered by the game.
func (f *Front) report(r *http.Request, err error) {
	switch edge := f.config.Edge; {
	case r.Context().Err() != nil:
	case errors.Is(err, storage.ErrFull):
		edge.RefusedRequest(refusal.NoCopy, r)
	default:
		edge.RefusedRequest(refusal.NoGame, r, zap.Error(err))
	}
}

// reportAnswer logs why the game has refused a request of a Socket.IO client.
func (f *Front) reportAnswer(r *http.Request, response message.Response) {
	answer := engine.Answer{Message: string(response.Body)} // a WebSocket gets no more than that
	_ = json.Unmarshal(response.Body, &answer)
	tookOldWebSocket := response.Status == http.StatusSwitchingProtocols && r.URL.Query().Get("EIO") != "4" // and only then looked at its version
	cause := refusal.GameRequest
	switch {
	case engine.MissedBy(response.Status, response.Header):
		cause = refusal.WrongPath
	case answer.Message == engine.UnknownVersion, tookOldWebSocket:
		cause = refusal.GameVersion
	case answer.Message == engine.UnknownTransport:
		cause = refusal.GameTransport
	}
	f.config.Edge.RefusedRequest(cause, r, zap.Int("status", response.Status))
}

// reportConnectError logs that the game has kept the client out of a namespace.
func (c *conn) reportConnectError(packet []byte) {
	p, _ := wire.CutHead(packet, math.MaxInt)
	cause := refusal.Middleware
	if bytes.Contains(p.Data, []byte(`"Invalid namespace"`)) {
		cause = refusal.UnknownNamespace
	}
	name, _, _ := bytes.Cut(p.Namespace, []byte("?"))
	c.front.config.Edge.Refused(cause, c.session.Address, refusal.Text("namespace", string(name)))
}

// reportClose logs the fault for which the game has closed the connection, if it names one.
func (c *conn) reportClose(fault []byte) {
	switch edge := c.front.config.Edge; {
	case len(fault) == 0 || c.isClosed():
	case string(fault) == message.BadPacket:
		edge.Refused(refusal.GamePacket, c.session.Address)
	case string(fault) == message.NoPacket:
		edge.Refused(refusal.JoinTimeout, c.session.Address)
	}
}
