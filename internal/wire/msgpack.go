package wire

import (
	"bytes"
	"math"
	"unicode/utf8"
)

// In the format of socket.io-msgpack-parser, a packet is one binary message that holds a MessagePack map:
//
//	{type: 2, nsp: "/chat", id: 17, data: ["name", <binary>, …]}
//
// It has no binary types and no attachments. The id and the data may be missing, and other keys mean nothing.

// ParseMsgpack reads a client's packet in that format, as the packet and the attachments that it would be in the
// default one. The packet's Data overwrites buffer, which grows as need be and is good for the next call.
func ParseMsgpack(buffer *[]byte, message []byte, limits Limits) (Packet, [][]byte, error) {
	u := unpacker{rest: message, limits: limits, out: (*buffer)[:0]}
	p := u.packet()
	*buffer = u.out
	if u.finish() != nil {
		return Packet{}, nil, u.err
	}
	if !isNamespace(p.Namespace) || !p.wellShaped() || p.Attachments > 0 && p.Type == Connect {
		return Packet{}, nil, ErrMalformed
	}
	return p, u.attachments, nil
}

func (u *unpacker) packet() Packet {
	p := Packet{ID: NoID}
	n, _ := u.length(&mapCodes) // anything else has no type
	for ; n > 0 && u.err == nil; n-- {
		switch key := u.text(); string(key) {
		case "type":
			if kind := u.aside(); len(kind) == 1 {
				p.Type = kind[0]
			}
		case "nsp":
			p.Namespace = u.text()
		case "id":
			id := u.aside()
			if p.ID = decimal(id, '0'); p.ID < 0 && string(id) != "null" {
				u.fail(ErrMalformed)
			}
		case "data":
			u.out, u.attachments, u.attached = u.out[:0], nil, 0
			if u.value(u.limits.Depth); string(u.out) == "null" {
				u.out = u.out[:0]
			}
		default:
			u.aside()
		}
	}
	p.Data, p.Attachments = u.out, len(u.attachments)
	return p
}

// aside returns the JSON of a value that is no part of the data. It is good until the next one is read.
func (u *unpacker) aside() (text []byte) {
	end, attachments, attached := len(u.out), u.attachments, u.attached
	u.value(u.limits.Depth)
	text, u.out, u.attachments, u.attached = u.out[end:], u.out[:end], attachments, attached
	return text
}

// isNamespace reports whether the default format could carry the name too.
func isNamespace(name []byte) bool {
	return at(name, 0) == '/' && bytes.IndexByte(name, ',') < 0 && utf8.Valid(name)
}

// A Repacker turns packets of the default format into that of socket.io-msgpack-parser.
// It remembers the last, so a packet that goes to many clients in a row is converted once.
type Repacker struct {
	from, to []byte
}

// Repack takes the frames of one packet and its attachments, as AppendFrame made them for Engine.IO 4.
// It returns the message that stands for them, which is good until the next call.
func (r *Repacker) Repack(frames []byte) (message []byte, err error) {
	if bytes.Equal(frames, r.from) {
		return r.to, nil
	}
	r.from = r.from[:0]
	_, text, rest := cutFrame(frames)
	p, err := CutHead(text[1:], math.MaxInt)
	if err != nil {
		return nil, err
	}
	var attachments [][]byte
	for len(rest) > 0 {
		var data []byte
		_, data, rest = cutFrame(rest)
		attachments = append(attachments, data)
	}
	if r.to, err = p.pack(r.to[:0], attachments); err != nil {
		return nil, err
	}
	r.from = append(r.from, frames...)
	return r.to, nil
}

func (p Packet) pack(dst []byte, attachments [][]byte) ([]byte, error) {
	head := len(dst) // of the map, whose low bits count its keys
	dst = mapCodes.appendHead(dst, 2)
	dst = packInt(packString(dst, "type"), int64(p.Type-Connect))
	dst = packString(packString(dst, "nsp"), p.Namespace)
	if p.ID != NoID {
		dst[head]++
		dst = packInt(packString(dst, "id"), int64(p.ID))
	}
	if len(p.Data) == 0 {
		return dst, nil
	}
	dst[head]++
	return Pack(packString(dst, "data"), p.Data, attachments)
}
