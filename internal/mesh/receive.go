package mesh

import (
	"context"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
)

// incoming is a message whose version and sender have been read.
type incoming struct {
	version int
	reader
}

func (n *remoteNode) receive(ctx context.Context, message incoming) {
	if message.version > Version {
		if !n.tooNew {
			n.log.Error("a node's messages are too new to read; replace this node with its binary",
				zap.Int("theirs", message.version), zap.Int("ours", Version))
		}
		n.tooNew = true
		return
	}
	number := message.number()
	if number != n.received+1 && n.reset() && !n.silent {
		n.Monitor.Count(inspect.MessagesLost)
		n.log.Info("messages from a node were lost; the players shared with it get their views again")
	}
	if n.silent {
		n.log.Info("a node is heard again")
	}
	n.received, n.quiet, n.awaited, n.silent, n.shared = number, 0, 0, false, n.shared[:0]
	for len(message.rest) > 0 {
		kind, fields := message.int(), reader{rest: message.bytes()}
		if n.receiveRecord(ctx, kind, &fields); fields.broken {
			message.fail()
		}
	}
	n.batch.Flush()
	if message.broken {
		n.log.Error("a message from a node cannot be read")
		n.reset()
	}
}

// receiveRecord skips a kind that it does not know, which is a newer binary's.
func (n *remoteNode) receiveRecord(ctx context.Context, kind int, r *reader) {
	switch kind {
	case recordAttach:
		n.receiveAttach(r)
	case recordInput:
		n.receiveInput(r)
	case recordEnd:
		n.receiveEnd(r)
	case recordShared:
		n.shared = append(n.shared, r.bytes())
	case recordFrame:
		n.receiveFrame(r)
	case recordDismissal:
		n.receiveDismissal(r)
	case recordReset:
		n.loseOutbound()
	case recordQuestion:
		n.receiveQuestion(ctx, r)
	case recordAnswer:
		n.receiveAnswer(r)
	case recordNotice:
		n.receiveNotice(r)
	}
}
