package link

// batchSize bounds how many buffers are held at once, and how long the first frame waits.
const batchSize = 64

// A Batch gathers connections that hold frames, to write them one after another. A write evicts the code
// that made the frame from the processor's caches, so taking turns between the two costs a tenth more.
// It belongs to one goroutine.
type Batch struct{ held []flusher }

type flusher interface{ Flush() }

// Add has a connection flushed with the batch or, if the batch is nil, at once.
func (b *Batch) Add(conn flusher) {
	if b == nil {
		conn.Flush()
	} else if b.held = append(b.held, conn); len(b.held) == batchSize {
		b.Flush()
	}
}

// Flush sends all that is held.
func (b *Batch) Flush() {
	for _, conn := range b.held {
		conn.Flush()
	}
	clear(b.held)
	b.held = b.held[:0]
}
