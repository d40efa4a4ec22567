package router

import (
	"encoding/json"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/router/message"
)

// These lines name a room's type and not its key, which may be all that guards a private room.

// causes has nil for a refusal that is logged where it arises.
var causes = map[message.Refusal]*refusal.Cause{
	message.NoRoom: refusal.NoRoom, message.Full: refusal.RoomFull, message.Locked: refusal.RoomLocked, message.Unavailable: refusal.Unavailable,
	message.Broken: nil, message.Failed: nil, message.Misfit: nil,
}

// report logs why a join has failed, if it has and the client is still there to be told. It returns err.
func (c *Client) report(err error, name string, options json.RawMessage) error {
	why, log := message.RefusalOf(err), c.router.config.Log
	switch cause, known := causes[why]; {
	case err == nil, c.ctx.Err() != nil, why == message.Unavailable && c.router.atMaxRooms():
	case !known:
		reason := refusal.Reason(err, func() []string { return refusal.Credentials(options, nil) })
		refusal.JoinRefused.Log(log, c.player.Address, zap.String("type", name), reason)
	case cause != nil:
		cause.Log(log, c.player.Address, zap.String("type", name))
	}
	return err
}

func (r *Router) reportCrowding(name string) {
	refusal.MaxRooms.Log(r.config.Log, "", zap.String("type", name), zap.Int("rooms", r.config.MaxRooms))
}
