package wire

import (
	"bytes"
	"strconv"
)

// A Socket.IO packet is an Engine.IO message, and each attachment is one more:
//
//	4 5 2- /chat, 17 ["name",{"_placeholder":true,"num":0},…]
//	│ │ │  │      └ the id of an acknowledgement, if one is wanted
//	│ │ │  └ the namespace, unless it is "/"
//	│ │ └ the count of attachments, for the binary types
//	│ └ the type
//	└ Engine.IO's "message", which ParsePacket does not expect

// The types of packet. Parsing turns the binary types into the plain ones.
const (
	Connect      = '0'
	Disconnect   = '1'
	Event        = '2'
	Ack          = '3'
	ConnectError = '4'
	binaryEvent  = '5'
	binaryAck    = '6'
)

// NoID is the ID of a packet that wants no acknowledgement.
const NoID = -1

var rootNamespace = []byte("/")

// A Packet points into the text that it was parsed from.
type Packet struct {
	Type        byte
	Attachments int
	Namespace   []byte
	ID          int
	Data        []byte // valid JSON, or empty
}

// ParsePacket reads a client's packet, with at most depth levels of JSON and
// the given count of attachments. It does not allocate.
func ParsePacket(text []byte, depth, attachments int) (Packet, error) {
	p, err := CutHead(text, attachments)
	if err == nil && len(p.Data) > 0 {
		err = CheckJSON(p.Data, depth)
	}
	if err == nil && !p.wellShaped() {
		err = ErrMalformed
	}
	if err != nil {
		return Packet{}, err
	}
	return p, nil
}

// CutHead is ParsePacket for either direction, but does not look at the Data, which may be anything.
func CutHead(text []byte, attachments int) (Packet, error) {
	if len(text) == 0 {
		return Packet{}, ErrMalformed
	}
	p := Packet{Type: text[0], Namespace: rootNamespace, ID: NoID}
	text = text[1:]
	if p.Type == binaryEvent || p.Type == binaryAck {
		p.Type -= binaryEvent - Event
		end := skipDigits(text, 0)
		if at(text, end) != '-' {
			return Packet{}, ErrMalformed
		}
		if p.Attachments = decimal(text[:end], '0'); p.Attachments < 0 || p.Attachments > attachments {
			return Packet{}, ErrAttachments
		}
		text = text[end+1:]
	}
	if at(text, 0) == '/' {
		p.Namespace, text, _ = bytes.Cut(text, []byte{','})
	}
	if end := skipDigits(text, 0); end > 0 {
		if p.ID = decimal(text[:end], '0'); p.ID < 0 {
			return Packet{}, ErrMalformed
		}
		text = text[end:]
	}
	p.Data = text[skipSpace(text, 0):]
	return p, nil
}

func (p Packet) wellShaped() bool {
	switch first := at(p.Data, 0); p.Type {
	case Connect:
		return first == 0 || first == '{'
	case Disconnect:
		return first == 0
	case Event:
		return IsEvent(p.Data)
	case Ack:
		return first == '['
	}
	return false
}

// IsEvent reports whether valid JSON is a list that starts with a string or a number.
func IsEvent(data []byte) bool {
	name := at(data, skipSpace(data, 1))
	return at(data, 0) == '[' && (name == '"' || name == '-' || isDigit(name))
}

// CutEvent splits an event's data into its name, as text, and its arguments. The name is empty if the data ends within it.
func CutEvent(data []byte) (name []byte, args List) {
	args = data
	if name = args.Next(); at(name, 0) == '"' {
		name = unquote(name)
	}
	return name, args
}

// Head returns all that precedes a packet's data, from Engine.IO's type on.
func Head(kind byte, namespace string, id, attachments int) string {
	head := append(make([]byte, 0, 64), '4', kind)
	if attachments > 0 {
		head[1] += binaryEvent - Event
		head = append(strconv.AppendInt(head, int64(attachments), 10), '-')
	}
	if namespace != "/" {
		head = append(append(head, namespace...), ',')
	}
	if id != NoID {
		head = strconv.AppendInt(head, int64(id), 10)
	}
	return string(head)
}
