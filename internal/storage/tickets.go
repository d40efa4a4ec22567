package storage

// Booking is a connection that has no character, and wants a place in a room.
type Booking struct {
	Ticket   string // an id that the caller chooses, unique in the cluster
	Name     string // of the room
	Group    string // tickets with the same Name and Group share a room; short, printable ASCII, or empty for none
	RoomSize int    // the most tickets that a room may hold; 0 for no limit
	// Avoid has instances that do not count as open while they have an owner. A ticket stays in one only to be with its Group.
	Avoid []int
}
