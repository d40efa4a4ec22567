package message

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"

	"github.com/tilewire/tilewire/internal/wire"
)

// Packet is an event or an acknowledgement. On the way up it is an event, and its ID asks for an answer.
// On the way down, one with an ID is that answer.
type Packet struct {
	ID          int // or wire.NoID
	List        []byte
	Attachments [][]byte
}

// Size is the bytes of its list and attachments.
func (p Packet) Size() int {
	size := len(p.List)
	for _, data := range p.Attachments {
		size += len(data)
	}
	return size
}

// Refuse returns the acknowledgement that says why an event was not handled.
func Refuse(id int, why error) Packet {
	list, _ := json.Marshal([]map[string]string{{"error": why.Error()}}) // text cannot fail
	return Packet{ID: id, List: list}
}

// Input is a Packet from a client. One with no List is only confirmed and, if it has an ID, refused.
type Input struct {
	Sequence  int // from 1
	Confirmed int // the last whose confirmation has reached the connection
	Leaving   Leaving
	Packet
}

// Leaving is whether an Input takes its connection out of the room.
type Leaving byte

// The ways to leave. None is the byte that starts a Hello.
const (
	Staying   Leaving = iota
	Switching         // to another room; the player's other connections stay
	Quitting          // the player gives up its seat
)

var errDamaged = errors.New("a message between a connection and its room is damaged")

// Append adds the packet to dst: its id, its attachments each after its length, and its list.
func (p Packet) Append(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(p.ID-wire.NoID))
	dst = binary.AppendUvarint(dst, uint64(len(p.Attachments)))
	for _, data := range p.Attachments {
		dst = append(binary.AppendUvarint(dst, uint64(len(data))), data...)
	}
	return append(dst, p.List...)
}

// Append adds the input to dst.
func (in Input) Append(dst []byte) []byte {
	dst = binary.AppendUvarint(append(dst, byte(in.Leaving)), uint64(in.Sequence))
	return in.Packet.Append(binary.AppendUvarint(dst, uint64(in.Confirmed)))
}

// ParsePacket returns one that shares the bytes of data.
func ParsePacket(data []byte) (p Packet, err error) {
	id, data := cutNumber(data)
	count, data := cutNumber(data)
	if id < 0 || count < 0 {
		return p, errDamaged
	}
	for range count {
		var size int
		if size, data = cutNumber(data); size < 0 || size > len(data) {
			return p, errDamaged
		}
		p.Attachments, data = append(p.Attachments, data[:size:size]), data[size:]
	}
	p.ID, p.List = id+wire.NoID, data
	return p, nil
}

// ParseInput returns one that shares the bytes of data.
func ParseInput(data []byte) (in Input, err error) {
	leaving, data := cutNumber(data)
	in.Leaving = Leaving(min(max(leaving, 0), int(Quitting)))
	in.Sequence, data = cutNumber(data)
	in.Confirmed, data = cutNumber(data)
	in.Packet, err = ParsePacket(data)
	return in, err
}

// cutNumber gives -1, and no rest, if data starts with none.
func cutNumber(data []byte) (number int, rest []byte) {
	n, size := binary.Uvarint(data)
	if size <= 0 || n > math.MaxInt {
		return -1, nil
	}
	return int(n), data[size:]
}
