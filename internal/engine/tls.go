package engine

import (
	"crypto/tls"
	"io"
	"net"
	"sync"
	"time"
)

// UnderTLS returns a listener to put under a TLS listener. Its WebSockets are then written at once, as plain
// ones are. Without it each write takes the backlog's goroutine, since TLS cannot resume a write that would block.
func UnderTLS(inner net.Listener) net.Listener { return carriers{inner} }

type carriers struct{ net.Listener }

func (l carriers) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	return &carrier{Conn: conn}, nil
}

// A carrier is the connection under a tls.Conn. It changes nothing until a session takes it over.
// From then on it only collects the records that TLS writes, and the session's outbox sends them.
type carrier struct {
	net.Conn

	// Set by takeOver, while nothing reads or writes.
	session *Session
	reader  io.Reader

	mu      sync.Mutex // taken last of all locks, since TLS writes while it holds its own
	records *buffer    // nil when there are none
}

// carrierOf returns nil unless conn is TLS over a carrier.
func carrierOf(conn net.Conn) (c *carrier) {
	if secure, ok := conn.(*tls.Conn); ok {
		c, _ = secure.NetConn().(*carrier)
	}
	return c
}

func (c *carrier) takeOver(s *Session) { c.session, c.reader = s, readerOf(c.Conn) }

func (c *carrier) Write(record []byte) (int, error) {
	if c.session == nil {
		return c.Conn.Write(record)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.records == nil {
		c.records = buffers.Get().(*buffer)
	}
	c.records.bytes = append(c.records.bytes, record...)
	return len(record), nil
}

func (c *carrier) Read(into []byte) (int, error) {
	if c.session == nil {
		return c.Conn.Read(into)
	}
	c.sendReplies()
	return c.reader.Read(into)
}

// sendReplies sends what TLS has written by itself while it was read: a key update, or an alert. A nil c is fine.
func (c *carrier) sendReplies() {
	if c == nil {
		return
	}
	c.mu.Lock()
	waiting := c.records != nil
	c.mu.Unlock()
	if waiting {
		o := &c.session.out
		o.mu.Lock()
		defer o.mu.Unlock()
		o.encrypt()
		c.session.transmit()
	}
}

// encrypt replaces what is held with the records that TLS has written, for that and before it.
// It needs the lock, and does nothing without a carrier.
func (o *outbox) encrypt() {
	c := o.carrier
	if c == nil {
		return
	}
	if o.held > 0 {
		start := len(o.queue.bytes) - o.held
		_, _ = o.ws.conn.Write(o.queue.bytes[start:]) // it fails only after an alert, when the reader ends the session
		o.queue.bytes, o.held = o.queue.bytes[:start], 0
	}
	c.mu.Lock()
	records := c.records
	c.records = nil
	c.mu.Unlock()
	if records == nil || o.dead {
		return
	}
	o.held = len(records.bytes)
	if o.queue == nil {
		o.queue = records
	} else {
		o.queue.bytes = append(o.queue.bytes, records.bytes...)
		records.free()
	}
}

// encryptBacklog turns the frames that no poll has taken into records, which keep the age of the oldest. It needs the lock.
func (o *outbox) encryptBacklog() {
	if o.queue == nil {
		return
	}
	since := time.Now()
	if len(o.marks) > 0 {
		since = o.marks[0].since
	}
	o.held = len(o.queue.bytes)
	o.encrypt()
	o.size.Store(int64(o.held))
	o.marks, o.held = []mark{{o.held, since}}, 0
}
