package rooms

import (
	"reflect"
	"slices"
	"time"

	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/router/message"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	// relinkWithin is how long a connection has to find its room again, before its player counts as dropped.
	relinkWithin = 3 * time.Second
	// maxMissed is the bytes of events that are kept for it meanwhile.
	maxMissed = 256 << 10
	// maxAnswers is the bytes of answers that are kept for a connection until it has confirmed them.
	maxAnswers = 16 << 10
	// maxStays is the connections of one player. A further one replaces the oldest.
	maxStays = 8
)

// stay is one connection's time in a seat, over any number of streams. It is stored with the
// state, so an input that is sent again after a move or a crash is handled only if its effect was lost.
type stay struct {
	ID       string   `json:"id"`
	Sequence int      `json:"sequence"` // of the last input that was handled
	Answers  []answer `json:"answers,omitempty"`

	player       *Player
	packed       bool      // its client has asked for that form
	stream       int64     // 0 if it has none
	awaitedUntil time.Time // zero unless it has just lost its stream
	missed       [][]byte
	missedBytes  int

	touched                       bool
	unconfirmed, unconfirmedBytes int
}

// answer is the frame of an acknowledgement or a referral. It is sent again over each new stream, until the connection is known to have it.
type answer struct {
	Sequence int    `json:"sequence"` // of the first input whose confirmation comes after it
	Frame    []byte `json:"frame"`

	run int // of the handler that gave it
}

func (s *stay) isAwaited() bool { return !s.awaitedUntil.IsZero() }
func (s *stay) isPresent() bool { return s.stream != 0 || s.isAwaited() }

func (s *stay) stopAwaiting() { s.awaitedUntil, s.missed, s.missedBytes = time.Time{}, nil, 0 }

// sendAnswer also keeps the frame, if there is space.
func (r *Room) sendAnswer(to *stay, sequence int, frame []byte) {
	size := len(frame)
	for _, a := range to.Answers {
		size += len(a.Frame)
	}
	if size <= maxAnswers {
		to.Answers = append(to.Answers, answer{sequence, slices.Clone(frame), r.runs})
	}
	r.send(to, link.Frame{Data: frame})
}

// forgetAnswers drops those of the handler that has just run.
func (r *Room) forgetAnswers() {
	for _, s := range r.output.touched {
		s.Answers = slices.DeleteFunc(s.Answers, func(a answer) bool { return a.run == r.runs })
	}
}

// catchUp sends a connection's new stream what the last may not have brought it, and says what is still to come.
func (r *Room) catchUp(s *stay) {
	stream, answers := s.stream, slices.Clone(s.Answers)
	r.whenStored(0, func() {
		for _, a := range answers {
			r.out.Send(stream, link.Frame{Data: a.Frame})
		}
		for _, frame := range s.missed {
			r.out.Send(stream, link.Frame{Data: frame})
		}
		s.missed, s.missedBytes = nil, 0
	})
	s.awaitedUntil = time.Time{}
	reply := message.Reply{Handled: s.Sequence}
	for _, c := range r.ledger.Calls {
		if c.Asker.Stay == s.ID {
			reply.Pending = append(reply.Pending, c.Asker.ID)
		}
	}
	r.reply(stream, reply, false)
}

// receive takes an input of a seated connection.
func (r *Room) receive(s *stay, in message.Input) {
	s.Answers = slices.DeleteFunc(s.Answers, func(a answer) bool { return a.Sequence <= in.Confirmed })
	s.unconfirmed, s.unconfirmedBytes = s.unconfirmed+1, s.unconfirmedBytes+in.Size()
	repeated := in.Sequence <= s.Sequence
	awaited := repeated || len(in.List) == 0 || in.ID != wire.NoID
	filling := s.unconfirmed >= message.WindowInputs/4 || s.unconfirmedBytes >= message.WindowBytes/4
	if awaited || filling || r.isGated() { // there, one that has changed nothing is not stored, and would come again after a crash
		r.touch(s)
	}
	if repeated {
		return
	}
	s.Sequence = in.Sequence
	s.player.noteInput(in.Packet)
	from := asker{Player: s.player.ID(), Stay: s.ID, ID: in.ID, stay: s}
	switch {
	case in.Leaving != message.Staying:
		r.withdraw(s, in.Leaving)
	case len(in.List) == 0:
		r.refuse(&from, message.Failed)
	default:
		r.dispatch(r.kind.events, in.Packet, from, reflect.ValueOf(s.player))
	}
}
