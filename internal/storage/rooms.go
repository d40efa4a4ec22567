package storage

// Owner is the node that may run a room.
type Owner struct {
	Node     string
	Protocol string // of its Profile
}

// Opening is one run of a room on its owner. Each has a higher epoch than the last, and only the latest may write.
type Opening struct {
	Room  RoomID
	Epoch int64
}

// MaxDue is the most named rooms in one reading of the directory.
const MaxDue = 500

// Listing is a room in the directory.
type Listing struct {
	Opening        // the latest
	Owner    Owner // zero if it has none
	Occupied bool  // a character has a lasting seat in it
}

// CompareListings gives the order of the directory.
func CompareListings(a, b Listing) int { return a.Room.Compare(b.Room) }

// State is what is stored of a room. The store looks into none of its bytes but
// a Place, so a damaged row comes back as it is, and the room's type names the fault.
type State struct {
	Checkpoint []byte      // text; nil or empty for a room that has stored none
	Characters []Character // those with a lasting seat, by id
	Ground     []GroundItem
	Marks      []Mark
}

// Save is a change to a room's State.
type Save struct {
	Checkpoint []byte       // nil keeps the last
	Characters []Character  // each replaces its rows, if it has a seat in the room
	Left       []int64      // characters that then give up their seats, whether or not they are in Characters
	Taken      []int        // the ids of ground items to remove
	Ground     []GroundItem // each replaces any with its id
	Marks      []Mark       // each replaces any with its Object and Index

	// A named room has these, and of the others only a Checkpoint.
	Sent  []Letter
	Read  []int64 // the ids of letters to this room, which it has taken
	Named *NamedSave
}

// Character is what lasts of a player.
type Character struct {
	ID    int64
	Login int64 // the latest; a Save does not write it
	// Place is a JSON object. Its "map" and "instance" name the room to go to when the character has no seat.
	Place          []byte
	Traits, Medals []byte        // text; a new character's Medals is "[]"
	Items          []CarriedItem // the bag and then what is worn, each by slot
}

// CarriedItem is a stack that a character has.
type CarriedItem struct {
	Worn              bool
	Slot, Item, Count int // a Count below 1 cannot be stored
}

// GroundItem is a stack that a room has.
type GroundItem struct {
	ID, Item, Count int    // a Count below 1 cannot be stored
	Detail          []byte // text
}

// Mark is a source of items that has given what it had.
type Mark struct {
	Object, Index int
	Until         int64 // microseconds since 1970
}
