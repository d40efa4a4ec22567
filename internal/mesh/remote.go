package mesh

import (
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
)

const (
	heartbeatEvery = 250 * time.Millisecond
	silenceLimit   = 1500 * time.Millisecond
	forgetAfter    = time.Minute
	inboxSize      = 4096 // messages
)

// remoteNode is the traffic with one other node. The bus may lose any message, so
// they are numbered, and heartbeats show the loss of a last one. There is one cure
// for every loss: all links between the two nodes end, and their connections make new ones.
type remoteNode struct {
	*Config
	id        string
	log       *zap.Logger
	inbox     chan incoming
	news      *link.News
	answering sync.WaitGroup

	mu        sync.Mutex
	outbox    outbox
	outbound  map[uint64]*outboundLink // from our connections to its rooms
	inbound   map[uint64]*link.Link    // from its connections to our rooms
	questions map[uint64]chan<- []byte

	// Only its goroutine uses these. Times are summed from ticks, so that a freeze of this process is not taken for its silence.
	received uint64
	quiet    time.Duration // since it was last heard
	awaited  time.Duration // the part of that in which there were links, and so something to hear
	silent   bool          // that has been logged
	tooNew   bool          // its version has been logged
	shared   [][]byte      // of the message that is being read
	batch    link.Batch    // of the same
	frame    []byte
	newsRead []uint64
}

func newRemoteNode(config *Config, id string) *remoteNode {
	return &remoteNode{
		Config: config, id: id, log: config.Log.With(zap.String("peer", id)), inbox: make(chan incoming, inboxSize), news: link.NewNews(),
		outbox:   outbox{from: config.Self, to: id, send: config.Send, shared: map[sharedKey]int{}},
		outbound: map[uint64]*outboundLink{}, inbound: map[uint64]*link.Link{}, questions: map[uint64]chan<- []byte{},
	}
}

// tick sends inputs or a heartbeat, and listens for silence.
func (n *remoteNode) tick(period time.Duration) {
	n.quiet, n.awaited = n.quiet+period, n.awaited+period
	if linked := n.sendInputs(); !linked {
		n.awaited = 0
	}
	if n.awaited <= silenceLimit || len(n.inbox) > 0 {
		return
	}
	if !n.silent {
		n.Monitor.Count(inspect.MessagesLost)
		n.log.Warn("a node is silent; the players shared with it wait")
	}
	n.silent, n.awaited = true, 0
	n.reset()
}

// sendInputs reports whether there are links either way.
func (n *remoteNode) sendInputs() (linked bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for id, l := range n.outbound {
		n.forward(id, l)
	}
	linked = len(n.outbound)+len(n.inbound) > 0
	if !n.outbox.flush() && linked && time.Since(n.outbox.sentAt) >= heartbeatEvery {
		n.outbox.sendNow()
	}
	return linked
}

// reset ends every link in both directions, and reports whether there was any.
func (n *remoteNode) reset() (hadLinks bool) {
	n.mu.Lock()
	hadLinks = len(n.outbound)+len(n.inbound) > 0
	for _, l := range n.inbound {
		l.End(link.Dropped)
	}
	clear(n.inbound)
	n.outbox.add(recordReset, nil)
	n.mu.Unlock()
	n.loseOutbound()
	return hadLinks
}

func (n *remoteNode) flush() {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.outbox.flush()
}

func (n *remoteNode) isIdle() bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.outbound)+len(n.inbound)+len(n.questions)+len(n.inbox) == 0
}
