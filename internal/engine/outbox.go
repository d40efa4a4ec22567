package engine

import (
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	maxHeld   = 32 << 10 // bytes that wait for Flush before they leave anyway
	maxPooled = 64 << 10 // a larger buffer is left to the collector
	chunkSize = 16 << 10 // how finely the backlog follows a slow write
	markEvery = 10 * time.Millisecond
)

// An outbox holds what a session has yet to send, as WebSocket frames. A poll
// converts them as it takes them, so an upgrade has nothing to move. With a
// carrier, frames become TLS records as soon as they are no longer held.
type outbox struct {
	size atomic.Int64 // of the backlog, for reading without the lock

	mu       sync.Mutex
	queue    *buffer // nil when empty
	held     int     // bytes at the queue's end that wait for Flush
	ws       *webSocket
	direct   descriptor // of ws, which is closed only once the outbox is dead
	carrier  *carrier   // of ws, if it has one
	draining bool       // a goroutine is writing to ws
	dead     bool
	spelling spelling
	release  bool   // the poll should return even if empty
	probed   bool   // the client is about to leave polling
	farewell string // once sealed, the packet for the last poll

	marks    []mark        // the backlog, oldest first
	poll     chan struct{} // wakes the poll that is waiting, if one is
	deadline *time.Timer   // cuts a sealed session
}

// A mark is a run of backlog bytes of about the same age.
type mark struct {
	size  int
	since time.Time
}

type buffer struct{ bytes []byte }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func (b *buffer) free() {
	if cap(b.bytes) <= maxPooled {
		b.bytes = b.bytes[:0]
		buffers.Put(b)
	}
}

// Send sends a text packet, made of head and body, and then its attachments.
// It never blocks, and keeps none of its arguments.
func (s *Session) Send(head string, body []byte, attachments [][]byte) {
	s.out.mu.Lock()
	s.push(wire.Text, head, body, attachments)
	s.flush()
	s.out.mu.Unlock()
}

// Hold is Send, but the packet may wait for the next Send or Flush.
func (s *Session) Hold(head string, body []byte, attachments [][]byte) {
	s.hold(wire.Text, head, body, attachments)
}

// HoldMessage holds one message of either kind.
func (s *Session) HoldMessage(data []byte, binary bool) {
	if binary {
		s.hold(wire.Binary, s.binaryHead(), data, nil)
	} else {
		s.hold(wire.Text, typeMessage, data, nil)
	}
}

func (s *Session) hold(op wire.Opcode, head string, body []byte, attachments [][]byte) {
	s.out.mu.Lock()
	s.push(op, head, body, attachments)
	if s.out.held > maxHeld {
		s.flush()
	}
	s.out.mu.Unlock()
}

// Flush sends what was held.
func (s *Session) Flush() {
	s.out.mu.Lock()
	s.flush()
	s.out.mu.Unlock()
}

// Backlog returns how many bytes neither the kernel nor a poll has taken, and
// the age of the oldest.
func (s *Session) Backlog() (bytes int, age time.Duration) {
	o := &s.out
	if o.size.Load() == 0 {
		return 0, 0
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.marks) == 0 {
		return 0, 0
	}
	return int(o.size.Load()), time.Since(o.marks[0].since)
}

func (s *Session) binaryHead() string {
	if s.Version() == 3 {
		return wire.BinaryMark
	}
	return ""
}

// push needs the lock.
func (s *Session) push(op wire.Opcode, head string, body []byte, attachments [][]byte) {
	o := &s.out
	if o.dead || o.farewell != "" {
		return
	}
	if o.queue == nil {
		o.queue = buffers.Get().(*buffer)
	}
	frames := wire.AppendFrame(o.queue.bytes, op, head, body)
	for _, data := range attachments {
		frames = wire.AppendFrame(frames, wire.Binary, s.binaryHead(), data)
	}
	if o.spelling != asGiven && op == wire.Text && strings.HasPrefix(head, typeMessage) {
		frames = s.respell(frames, len(o.queue.bytes))
	}
	o.held += len(frames) - len(o.queue.bytes)
	o.queue.bytes = frames
}

// flush sends what was held. It needs the lock.
func (s *Session) flush() {
	if s.out.held > 0 {
		s.out.encrypt()
		s.transmit()
	}
}

// transmit writes what was held, as it is, and adds to the backlog what cannot go at once.
// It needs the lock.
func (s *Session) transmit() {
	o := &s.out
	left := o.held
	if left == 0 {
		return
	}
	o.held = 0
	if o.ws != nil && !o.draining { // then the queue has nothing older
		frames := o.queue.bytes
		written := o.direct.tryWrite(frames)
		if left -= written; left == 0 {
			o.take().free()
			return
		}
		o.queue.bytes = frames[:copy(frames, frames[written:])]
	}
	if now, last := time.Now(), len(o.marks)-1; last >= 0 && now.Sub(o.marks[last].since) < markEvery {
		o.marks[last].size += left
	} else {
		o.marks = append(o.marks, mark{left, now})
	}
	if o.size.Add(int64(left)) > int64(s.engine.cfg.Backlog) {
		s.blame(LimitReached)
		o.discard()
		go func() { // the caller may hold locks that ending needs
			s.engine.cfg.Refused(refusal.Backlog, s.Address)
			s.Abort(LimitReached)
		}()
		return
	}
	s.wake()
}

// wake gets the transport to look at the outbox. It needs the lock.
func (s *Session) wake() {
	o := &s.out
	select {
	case o.poll <- struct{}{}:
	default:
	}
	if o.ws != nil && !o.draining && !o.dead {
		o.draining = true
		go s.drain(o.ws)
	}
}

// take empties the queue, and counts what was held as backlog. It needs the lock.
func (o *outbox) take() *buffer {
	if o.held > 0 {
		o.marks = append(o.marks, mark{o.held, time.Now()})
		o.size.Add(int64(o.held))
	}
	queue := o.queue
	o.queue, o.held = nil, 0
	return queue
}

// sent takes the n oldest bytes off the backlog. It needs the lock.
func (o *outbox) sent(n int) {
	if o.dead {
		return
	}
	o.size.Add(-int64(n))
	for len(o.marks) > 0 && n >= o.marks[0].size {
		n, o.marks = n-o.marks[0].size, o.marks[1:]
	}
	if len(o.marks) > 0 {
		o.marks[0].size -= n
	}
}

// discard needs the lock.
func (o *outbox) discard() {
	o.dead, o.queue, o.held, o.marks = true, nil, 0, nil
	o.size.Store(0)
}

// drain writes the backlog, and lives only while there is one.
func (s *Session) drain(ws *webSocket) {
	o := &s.out
	o.mu.Lock()
	for o.queue != nil {
		o.encrypt()
		queue := o.take()
		for rest := queue.bytes; len(rest) > 0; {
			o.mu.Unlock()
			n, err := ws.sink().Write(rest[:min(len(rest), chunkSize)])
			if err != nil {
				s.Abort(TransportClose)
				return
			}
			o.mu.Lock()
			o.sent(n)
			rest = rest[n:]
		}
		queue.free()
	}
	if o.farewell == "" || o.dead {
		o.draining = false
		o.mu.Unlock()
		return
	}
	goodbye := o.closeFrame()
	o.mu.Unlock() // still draining, since nothing may follow
	ws.sayGoodbye(goodbye)
}

// closeFrame returns the last bytes for the WebSocket. It needs the lock, and an empty queue.
func (o *outbox) closeFrame() (bytes []byte) {
	o.queue = &buffer{wire.AppendFrame(nil, wire.Close, o.ws.status, nil)}
	o.held = len(o.queue.bytes)
	o.encrypt()
	bytes, o.queue, o.held = o.queue.bytes, nil, 0
	return bytes
}

// attach makes ws the transport.
func (s *Session) attach(ws *webSocket) {
	o := &s.out
	o.mu.Lock()
	defer o.mu.Unlock()
	o.ws, o.direct, o.carrier = ws, descriptorOf(ws.sink()), carrierOf(ws.conn)
	if o.carrier != nil {
		o.carrier.takeOver(s)
		o.encryptBacklog()
	}
	if o.dead {
		ws.close()
	} else if o.queue != nil || o.poll != nil || o.farewell != "" {
		s.wake()
	}
}

// seal lets nothing more in, and gives what is there a while to leave.
func (s *Session) seal(farewell string) {
	o := &s.out
	o.mu.Lock()
	defer o.mu.Unlock()
	if s.flush(); o.dead || o.farewell != "" {
		return
	}
	timeout := flushTimeout
	if farewell == typeNoop { // the client left, and at most one poll is on its way
		timeout = lingerTimeout
	}
	o.farewell, o.deadline = farewell, time.AfterFunc(timeout, s.cut)
	s.wake()
}

// cut drops the transport at once.
func (s *Session) cut() {
	o := &s.out
	o.mu.Lock()
	o.discard()
	s.wake()
	if o.deadline != nil {
		o.deadline.Stop()
	}
	ws := o.ws
	o.mu.Unlock()

	s.control.Lock()
	probe := s.probe
	s.control.Unlock()
	ws.close()
	probe.close()
	s.engine.forget(s)
}
