package tally

// Bus is the inboxes of some nodes, by their ids.
type Bus map[string]chan []byte

// NewBus returns a bus between some nodes.
func NewBus(nodes ...string) Bus {
	bus := Bus{}
	for _, node := range nodes {
		bus[node] = make(chan []byte, 1024)
	}
	return bus
}

// Send loses a message to a node that is unknown, or whose inbox is full.
func (b Bus) Send(node string, message []byte) {
	select {
	case b[node] <- message:
	default:
	}
}
