package hosted

import (
	"bytes"
	"math"

	"github.com/vmihailenco/msgpack/v5"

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

// msgpackName reads a map that has "type" before "data", as that parser writes it. The bytes may end anywhere.
func msgpackName(start []byte) (kind byte, name []byte) {
	d := msgpack.GetDecoder()
	defer msgpack.PutDecoder(d)
	d.Reset(bytes.NewReader(start))
	fields, err := d.DecodeMapLen()
	for ; fields > 0 && err == nil; fields-- {
		switch key, _ := d.DecodeString(); key { // after a fault, Skip meets another
		case "type":
			var number uint8
			number, err = d.DecodeUint8()
			kind = '0' + number
		case "data":
			if n, _ := d.DecodeArrayLen(); n > 0 {
				text, _ := d.DecodeString() // empty if it is none
				name = []byte(text)
			}
			return kind, name
		default:
			err = d.Skip()
		}
	}
	return kind, nil
}
