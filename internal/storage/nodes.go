package storage

// Profile is what a node says of itself when it registers.
type Profile struct {
	Address string // where other nodes reach it
	// Content is a digest of its game. One that no listed node has counts as newer than all that are listed.
	Content  string
	Protocol string // a digest of what its rooms' clients must know before they join
	Solitary bool   // it has no bus, so it cannot share the database
	Offers   []Offer
}

// Offer is a name whose rooms a node can run.
type Offer struct {
	Name     string
	Entrance bool // a new character may ask to start there
	Limit    int  // the most rooms of that name that the node may own; 0 for no limit
}

// Status is what a node says of itself at each renewal.
type Status struct {
	Draining  bool // it takes no more rooms; false does not undo true
	Reachable bool // messages on the bus get through to it
}

// Node is a running node.
type Node struct {
	ID        string `json:"id"`
	Address   string `json:"address"`
	Content   string `json:"content"`
	Protocol  string `json:"-"`
	Draining  bool   `json:"draining"`
	Reachable bool   `json:"reachable"`
	// Stamp is different after each renewal. It means nothing else, so that no step of a clock can end a lease.
	Stamp int64 `json:"-"`
}

// Roster is the running nodes.
type Roster struct {
	Nodes []Node // by id
	// LastLogin is at least every Login.Number given before the roster was read, and below every later one.
	LastLogin int64
}
