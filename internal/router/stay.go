package router

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/wire"
)

// writeAtOnce is the bytes of an event that does not wait for the end of its batch. One buffer
// then serves client after client while it is in the processor's cache, in place of one for each.
const writeAtOnce = 4 << 10

// stay is one client's time in one room, over any number of lines. It keeps
// each input until the room has confirmed it, and sends the rest again over a new line.
type stay struct {
	client   *Client
	conn     Conn // the client's, a step nearer for each frame
	monitor  inspect.Monitor
	room     storage.RoomID
	id       string
	progress chan struct{} // has a value after a confirmation, or the end

	mu          sync.Mutex
	line        *line // nil while it looks for the room
	linked      bool  // the room has accepted the line
	leaving     bool
	ended       bool
	confirmed   int
	unconfirmed []message.Input
	bytes       int // of those
	debts       debts
	referrals   []uint64 // the ids of the latest
}

func (s *stay) signed(hello message.Hello) message.Hello {
	hello.Player, hello.Anonymous, hello.Connection = s.client.player.ID, s.client.player.Anonymous, s.id
	hello.Profile, hello.Packed = s.client.player.Profile(), s.client.player.Packed
	return hello
}

// try makes a line the one that counts, unless the stay has ended.
func (s *stay) try(l *line) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		s.line, s.linked = l, false
	}
	return !s.ended
}

func (s *stay) accepted(l *line, reply message.Reply) {
	var lost debts
	s.mu.Lock()
	if s.line == l {
		s.linked = true
		lost = s.debts.takeLost(max(s.confirmed, reply.Handled), reply.Pending) // a crash can leave the room behind what it has confirmed
		for _, in := range s.unconfirmed {
			s.put(in)
		}
	}
	s.mu.Unlock()
	s.refuse(lost, message.Unavailable)
}

func (s *stay) refuse(unanswered debts, why error) {
	for _, d := range unanswered {
		s.client.Refuse(d.id, why)
	}
}

// put needs the lock.
func (s *stay) put(in message.Input) {
	var head [32]byte // enough but for attachments
	list := in.List
	in.Confirmed, in.List = s.confirmed, nil
	s.line.Put(in.Append(head[:0]), list)
}

// send waits for space in the window, and returns the input's sequence, or 0 if the stay or ctx has ended.
func (s *stay) send(ctx context.Context, in message.Input) (sequence int) {
	var overdue debts
	in.List = bytes.Clone(in.List)
	s.await(ctx, func() bool {
		if len(s.unconfirmed) >= message.WindowInputs || s.bytes >= message.WindowBytes {
			return false
		}
		sequence = s.confirmed + len(s.unconfirmed) + 1
		in.Sequence = sequence
		s.unconfirmed, s.bytes = append(s.unconfirmed, in), s.bytes+in.Size()
		overdue = s.debts.add(in)
		if s.linked {
			s.put(in)
		}
		return true
	})
	s.refuse(overdue, message.Unavailable)
	return sequence
}

// await calls done under the lock, until it is true or the stay or ctx has ended. It reports the first.
func (s *stay) await(ctx context.Context, done func() bool) bool {
	for {
		s.mu.Lock()
		ended := s.ended
		met := !ended && done()
		s.mu.Unlock()
		if met || ended {
			return met
		}
		select {
		case <-s.progress:
		case <-ctx.Done():
			return false
		}
	}
}

// lasts reports whether the client is still in the room once that has handled all its inputs.
func (s *stay) lasts(ctx context.Context) bool {
	sequence := s.send(ctx, message.Input{Packet: message.Packet{ID: wire.NoID}})
	return sequence != 0 && s.await(ctx, func() bool { return s.confirmed >= sequence })
}

// leave waits until the room has let the client go. If ctx ends first, that goes on in the background.
func (s *stay) leave(ctx context.Context, how message.Leaving) {
	s.mu.Lock()
	s.leaving = true
	s.mu.Unlock()
	if s.send(ctx, message.Input{Leaving: how, Packet: message.Packet{ID: wire.NoID}}) == 0 {
		s.end()
	}
	s.awaitEnd(ctx)
}

// awaitEnd reports whether the stay ends before ctx does.
func (s *stay) awaitEnd(ctx context.Context) bool {
	s.await(ctx, func() bool { return false })
	return ctx.Err() == nil
}

// isCurrent is false once the client is on its way out.
func (s *stay) isCurrent() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.leaving && !s.ended
}

func (s *stay) receive(l *line, frame link.Frame) {
	s.mu.Lock()
	counts := s.line == l
	if counts && len(frame.Data) == 0 {
		s.confirm(frame.Tick)
	}
	s.mu.Unlock()
	switch {
	case !counts:
	case len(frame.Data) == 0:
		s.conn.Flush()
	case frame.Data[0] == message.KindReferral:
		var referral message.Referral
		s.check(json.Unmarshal(frame.Data[1:], &referral), func() {
			if s.isNews(referral) {
				s.client.refer(referral)
			}
		})
	case frame.Data[0] == message.KindVolatile && s.conn.Behind():
	default:
		p, err := message.ParsePacket(frame.Data[1:])
		s.check(err, func() {
			if p.ID == wire.NoID || s.settle(p.ID) {
				s.monitor.Sent(inspect.PacketGame, p.Size())
				s.conn.Hold(p.List, p.Attachments, p.ID)
			}
			if p.Size() >= writeAtOnce {
				s.conn.Flush()
			}
		})
	}
}

// settle reports whether the client still waits for an answer. A room repeats its answers over each new line.
func (s *stay) settle(id int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.debts.remove(id)
}

// isNews reports whether a referral has come for the first time.
func (s *stay) isNews(referral message.Referral) bool {
	const remembered = 512 // more than a room can keep
	s.mu.Lock()
	defer s.mu.Unlock()
	if slices.Contains(s.referrals, referral.ID) {
		return false
	}
	s.referrals = append(s.referrals[max(0, len(s.referrals)-remembered):], referral.ID)
	return true
}

func (s *stay) check(err error, ifSound func()) {
	if err != nil {
		s.client.router.config.Log.Error("a frame from a room cannot be read", zap.Stringer("room", s.room), zap.Error(err))
		return
	}
	ifSound()
}

// confirm needs the lock.
func (s *stay) confirm(sequence int) {
	if count := min(sequence-s.confirmed, len(s.unconfirmed)); count > 0 {
		for _, in := range s.unconfirmed[:count] {
			s.bytes -= in.Size()
		}
		s.confirmed, s.unconfirmed = s.confirmed+count, slices.Delete(s.unconfirmed, 0, count)
		s.signal()
	}
}

func (s *stay) signal() {
	select {
	case s.progress <- struct{}{}:
	default:
	}
}

func (s *stay) dismissed(l *line, why link.Dismissal) {
	s.mu.Lock()
	wasLinked := s.line == l && s.linked
	if s.line == l {
		s.line, s.linked = nil, false
	}
	if wasLinked && why == link.Failed { // an input that made the room spin would do so again
		for i := range s.unconfirmed {
			s.unconfirmed[i].List, s.unconfirmed[i].Attachments = nil, nil
		}
		s.bytes = 0
	}
	s.mu.Unlock()
	switch {
	case !wasLinked: // the wait for its Reply sees to it
	case why == link.Unseated:
		s.end()
	case why == link.Kicked:
		s.end()
		s.conn.Disconnect()
	default:
		s.client.router.spawn(s.relink)
	}
}

// abandon gives up a line to a node.
func (s *stay) abandon(node string) {
	s.mu.Lock()
	l := s.line
	s.mu.Unlock()
	if l != nil && l.node == node {
		l.End(link.Superseded)
		l.Dismiss(&l.Link, link.Lost)
	}
}

// relink looks for the room for as long as the client stays. If its seat or the room is
// gone, the connection is closed, which is how a stock client learns to start again.
func (s *stay) relink() {
	c := s.client
	if _, err := c.router.reach(c.ctx, s.room, "", s.signed(message.Hello{Want: message.Relink}), s); err != nil {
		wanted := s.isCurrent()
		if s.end(); wanted && c.ctx.Err() == nil {
			if !errors.Is(err, message.Unavailable) {
				c.router.config.Log.Info("a client has lost its room, and connects again", zap.Stringer("room", s.room), zap.Error(err))
			}
			c.close()
		}
	}
}

// end tells the room if it does not know, and refuses the inputs that it has not answered.
func (s *stay) end() {
	s.mu.Lock()
	handled := s.debts.takeLost(s.confirmed, nil)
	l, unanswered := s.line, s.debts
	s.line, s.linked, s.ended, s.unconfirmed, s.debts = nil, false, true, nil, nil
	s.mu.Unlock()
	if l != nil {
		l.End(link.Left)
	}
	s.signal()
	s.client.forget(s)
	switch {
	case s.client.ctx.Err() != nil:
	case l == nil:
		s.refuse(handled, message.Unavailable)
		s.refuse(unanswered, message.NotInRoom)
	default: // they may yet be handled
		s.refuse(append(handled, unanswered...), message.Unavailable)
	}
	s.conn.Flush()
}
