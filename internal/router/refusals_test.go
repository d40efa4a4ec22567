package router

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/router/message"
)

type emptyNode struct{ Cluster }

func (emptyNode) OpenRooms() int { return 0 }

func TestARefusedJoinIsOneLine(t *testing.T) {
	for err, want := range map[error]*refusal.Cause{
		nil:                                nil,
		message.Failed:                     nil, // the room has logged its panic
		message.NoRoom:                     refusal.NoRoom,
		message.Unavailable:                refusal.Unavailable,
		errors.New("hunter2 is not right"): refusal.JoinRefused,
	} {
		core, logs := observer.New(zap.InfoLevel)
		c := &Client{ctx: t.Context(), router: New(Config{MaxRooms: 1, Cluster: emptyNode{}, Log: zap.New(core)})}
		if got := c.report(err, "table", []byte(`{"password":"hunter2"}`)); !errors.Is(got, err) {
			t.Errorf("%v came back as %v", err, got)
		}
		switch lines := logs.All(); {
		case want == nil && len(lines) == 0:
		case want == nil, len(lines) != 1, lines[0].Message != want.Message, strings.Contains(fmt.Sprint(lines[0].ContextMap()), "hunter2"):
			t.Errorf("%v: got %v", err, lines)
		}
	}
}
