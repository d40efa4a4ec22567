package relay

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"

	"github.com/tilewire/tilewire/internal/wire"
)

// decodeExtension reads what notepack.io, the encoder of the Node packages,
// adds to MessagePack. Size is that of the whole message.
func decodeExtension(d *msgpack.Decoder, size int) (any, error) {
	code, _ := d.PeekCode() // the caller has seen it
	kind, n, err := d.DecodeExtHeader()
	if err != nil || n < 0 || n > size {
		return nil, wire.ErrMalformed
	}
	data := make([]byte, n)
	if err := d.ReadFull(data); err != nil {
		return nil, err
	}
	switch be := binary.BigEndian; {
	case kind == 0 && code == msgpcode.FixExt1:
		return undefined(nil), nil
	case kind == 0 && code == msgpcode.FixExt8:
		return date(time.UnixMilli(int64(be.Uint64(data)))), nil
	case kind == 0:
		return data, nil
	case kind == -1 && n == 4: // the standard's three timestamps
		return date(time.Unix(int64(be.Uint32(data)), 0)), nil
	case kind == -1 && n == 8:
		return date(time.Unix(int64(be.Uint64(data)&(1<<34-1)), int64(be.Uint64(data)>>34))), nil
	case kind == -1 && n == 12:
		return date(time.Unix(int64(be.Uint64(data[4:])), int64(be.Uint32(data)))), nil
	}
	return nil, fmt.Errorf("unknown MessagePack extension %d", kind)
}

// date spells t as JSON.stringify does.
func date(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
