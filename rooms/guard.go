package rooms

import (
	"errors"
	"fmt"
	"runtime/debug"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
)

// where names some of a game's code, for the log.
type where struct {
	room    storage.RoomID // zero outside a room
	handler string
}

func (w where) fields(more ...zap.Field) []zap.Field {
	if w.room.Name != "" {
		more = append(more, zap.Stringer("room", w.room))
	}
	return append(more, zap.String("handler", w.handler))
}

// guard runs a game's code. It logs a panic, and returns an error that tells a client nothing of it.
func (g *Game) guard(w where, run func() error) (panicked bool, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			g.monitor.Count(inspect.RulePanicked)
			g.sampled.Error("a handler panicked", w.fields(zap.String("panic", fmt.Sprint(cause)), zap.ByteString("stack", debug.Stack()))...)
			panicked, err = true, message.Failed
		}
	}()
	if err = run(); err != nil {
		g.noteRefusal(w, err)
	}
	return false, err
}

func (g *Game) noteRefusal(w where, err error) {
	if misfit, is := errors.AsType[*misfit](err); is {
		g.monitor.Refused("invalid")
		g.sampled.Warn("refused arguments that do not fit their handler", w.fields(zap.String("error", refusal.Clip(misfit.cause.Error())))...)
	} else {
		g.monitor.Refused("handler")
		g.sampled.Debug("a handler returned an error", w.fields(zap.String("error", refusal.Clip(err.Error())))...)
	}
}
