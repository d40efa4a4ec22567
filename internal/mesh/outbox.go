package mesh

import "time"

// outbox gathers the records of the next message to one node.
type outbox struct {
	from, to string
	send     func(node string, message []byte)

	records writer
	scratch writer
	shared  map[sharedKey]int // the numbers of this message's shared records
	sent    uint64
	sentAt  time.Time
}

// sharedKey is the identity of a slice, which a room leaves unchanged until it has flushed.
type sharedKey struct {
	first  *byte
	length int
}

// fields starts a record's fields, in memory that add takes back.
func (o *outbox) fields() writer { return o.scratch[:0] }

func (o *outbox) add(kind int, fields writer) {
	o.records = o.records.int(kind).bytes(fields)
	if fields != nil {
		o.scratch = fields
	}
}

// share adds bytes to the message unless it has them, and returns their number.
func (o *outbox) share(bytes []byte) int {
	if len(bytes) == 0 {
		return 0
	}
	key := sharedKey{&bytes[0], len(bytes)}
	if o.shared[key] == 0 {
		o.shared[key] = len(o.shared) + 1
		o.add(recordShared, o.fields().bytes(bytes))
	}
	return o.shared[key]
}

// flush sends the records, and reports whether there were any.
func (o *outbox) flush() bool {
	if len(o.records) == 0 {
		return false
	}
	o.sendNow()
	return true
}

// sendNow sends a message even if it is empty, which makes it a heartbeat.
func (o *outbox) sendNow() {
	const headerSize = 32
	o.sent, o.sentAt = o.sent+1, time.Now()
	header := make(writer, 0, headerSize+len(o.records)).int(Version).text(o.from).number(o.sent)
	o.send(o.to, append(header, o.records...))
	o.records = o.records[:0]
	clear(o.shared)
}
