package hosted

import (
	"bytes"
	"math"

	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	maxName     = 64  // bytes of an event's name
	msgpackHead = 256 // bytes in which a packet's type and name are looked for
)

// Labels for what has no name of its own.
var (
	labelOther  = []byte("(other)")
	labelOfType = map[byte][]byte{
		wire.Connect: []byte("(connect)"), wire.Disconnect: []byte("(disconnect)"), wire.Ack: []byte("(ack)"), wire.ConnectError: []byte("(connect error)"),
	}
)

// head is how a Socket.IO packet starts, in the usual format or in that of socket.io-msgpack-parser.
// It is for operators only: the game's own parser reads the packet.
type head struct {
	wire.Packet
	label []byte
}

func readHead(whole []byte) (h head) {
	if whole[0] == message.Binary {
		h.Type, h.label = msgpackName(whole[1:min(len(whole), msgpackHead)])
	} else if h.Packet, _ = wire.CutHead(whole[1:], math.MaxInt); h.Type == wire.Event {
		h.label = jsonName(h.Data)
	}
	if h.Type != wire.Event {
		h.label = labelOfType[h.Type]
	}
	if len(h.label) == 0 || len(h.label) > maxName {
		h.label = labelOther
	}
	return h
}

// jsonName returns the string or the number that starts a list. It reads no further than a name can be long.
func jsonName(list []byte) []byte {
	list = list[:min(len(list), maxName+len(`["",`))]
	if !wire.IsEvent(list) {
		return nil
	}
	name, _ := wire.CutEvent(list)
	return name
}

// msgpackName looks for the keys of a packet in its first bytes. It decodes nothing, since a decoder believes the lengths that a client announces.
func msgpackName(start []byte) (kind byte, name []byte) {
	_, number, _ := bytes.Cut(start, []byte("\xa4type"))
	if len(number) == 0 || !msgpcode.IsFixedMap(start[0]) {
		return 0, nil
	}
	kind = '0' + number[0]
	_, list, _ := bytes.Cut(start, []byte("\xa4data"))
	switch {
	case len(list) < 3:
		return kind, nil
	case msgpcode.IsFixedArray(list[0]):
		list = list[1:]
	case list[0] == msgpcode.Array16:
		list = list[3:]
	default:
		return kind, nil
	}
	switch {
	case len(list) < 2:
	case msgpcode.IsFixedString(list[0]):
		name = list[1:min(len(list), 1+int(list[0]&msgpcode.FixedStrMask))]
	case list[0] == msgpcode.Str8:
		name = list[2:min(len(list), 2+int(list[1]))]
	}
	return kind, name
}
