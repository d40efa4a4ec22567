package relay

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

const (
	eventType = 2
	maxDepth  = 100
)

var errNotEvent = errors.New("not a broadcast of an event")

// A message is the MessagePack list
//
//	[uid, {type, data, nsp}, {rooms, except, flags}]
//
// on the channel "PREFIX#NAMESPACE#", followed by "ROOM#" if there is just one.
func (b Broadcast) channel(prefix string) string {
	if len(b.Rooms) == 1 {
		return prefix + "#" + b.Namespace + "#" + b.Rooms[0] + "#"
	}
	return prefix + "#" + b.Namespace + "#"
}

type object = map[string]any

func encode(uid string, b Broadcast) ([]byte, error) {
	var data any
	if err := values.Decode(b.JSON, b.Attachments, &data); err != nil {
		return nil, err
	}
	var message bytes.Buffer
	encoder := msgpack.NewEncoder(&message)
	encoder.SetSortMapKeys(true)
	err := encoder.Encode([]any{
		uid,
		object{"type": eventType, "data": data, "nsp": b.Namespace},
		object{"rooms": append([]string{}, b.Rooms...), "except": append([]string{}, b.Except...), "flags": object{"volatile": b.Volatile}},
	})
	return message.Bytes(), err
}

func decode(message []byte) (uid string, b Broadcast, err error) {
	whole, err := decodeValue(msgpack.NewDecoder(bytes.NewReader(message)), len(message), maxDepth)
	if err != nil {
		return "", b, err
	}
	parts, _ := whole.([]any)
	if len(parts) != 3 {
		return "", b, errNotEvent
	}
	uid, _ = parts[0].(string)
	packet, _ := parts[1].(object)
	options, _ := parts[2].(object)
	flags, _ := options["flags"].(object)
	data, _ := packet["data"].([]any)
	if fmt.Sprint(packet["type"]) != fmt.Sprint(eventType) {
		return "", b, errNotEvent
	}
	m, err := values.Encode(nil, data)
	if err != nil {
		return "", b, err
	}
	defer m.Release()
	if !wire.IsEvent(m.JSON) {
		return "", b, errNotEvent
	}
	b = Broadcast{
		Namespace:   "/",
		Rooms:       names(options["rooms"]),
		Except:      names(options["except"]),
		Volatile:    flags["volatile"] == true,
		JSON:        slices.Clone(m.JSON),
		Attachments: m.Attachments,
	}
	if name, ok := packet["nsp"].(string); ok {
		b.Namespace = name
	}
	return uid, b, nil
}

// names also takes numbers, which Node programs use for rooms.
func names(v any) (names []string) {
	list, _ := v.([]any)
	for _, name := range list {
		names = append(names, fmt.Sprint(name))
	}
	return names
}

// undefined is JavaScript's value of that name: JSON leaves it out of an
// object, and makes it null in a list.
type undefined *struct{}

// decodeValue is the library's DecodeInterface, but with bounds, and with the
// extension type 0 in which Node's encoder puts undefined, dates and ArrayBuffers.
func decodeValue(d *msgpack.Decoder, size, depth int) (any, error) {
	switch code, err := d.PeekCode(); {
	case err != nil:
		return nil, err
	case depth == 0:
		return nil, wire.ErrTooDeep
	case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
		list := []any{}
		n, err := d.DecodeArrayLen()
		for ; n > 0 && err == nil; n-- {
			var v any
			v, err = decodeValue(d, size, depth-1)
			list = append(list, v)
		}
		return list, err
	case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
		members := object{}
		n, err := d.DecodeMapLen()
		for ; n > 0 && err == nil; n-- {
			var key string
			if key, err = d.DecodeString(); err != nil {
				break
			}
			if members[key], err = decodeValue(d, size, depth-1); members[key] == undefined(nil) {
				delete(members, key)
			}
		}
		return members, err
	case msgpcode.IsExt(code):
		return decodeExtension(d, size)
	case msgpcode.IsBin(code):
		text, err := d.DecodeString() // unlike DecodeBytes, it does not trust the announced length
		return []byte(text), err
	}
	return d.DecodeInterface()
}
