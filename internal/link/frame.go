package link

// Frame is one event for one client. Whoever is given it may not keep its bytes.
type Frame struct {
	Data []byte // the event's name and arguments, as a JSON list
	// Shared is a start of Data that other frames of this tick have too, or nil. If
	// they all give the very same slice, it crosses to another node only once.
	Shared []byte
	// Plain is what a packed frame says, as JSON, for an operator to read. It stays on the room's node.
	Plain []byte
	// Whole marks a frame that starts a whole view: it replaces all that the client
	// held, so frames before it may be skipped. The first over each link is one.
	Whole bool
	Tick  int // the room's count of its steps
	// Batch, which may be nil, lets the frame wait until its sender flushes that.
	Batch *Batch
}
