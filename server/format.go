package server

import (
	"errors"
	"fmt"
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/values"
	"github.com/tilewire/tilewire/internal/wire"
)

// A format is how a connection spells its packets. A 3.x or 4.x client speaks first, and
// its first message tells: that is text in the default format, and binary in MessagePack.
type format uint8

const (
	unknownFormat format = iota
	textFormat
	msgpackFormat // of socket.io-msgpack-parser
)

var errJoinedTwice = fmt.Errorf("%w: a second connect", wire.ErrMalformed)

func (c *conn) Message(data []byte, binary bool) (err error) {
	if c.format == unknownFormat {
		c.format = textFormat
		if binary && c.session.Version() == 4 {
			c.format = msgpackFormat
			c.session.UseMessagePack()
		}
	}
	if c.format == textFormat {
		err = c.readText(data, binary)
	} else {
		err = c.readMsgpack(data, binary)
	}
	if err != nil && errors.Is(err, wire.ErrMalformed) {
		c.server.edge.Log.Warn("closed a connection whose message cannot be read: "+c.diagnose(err, data, binary),
			zap.Error(err), zap.String("address", c.session.Address))
	}
	return err
}

const maxPooledBuffer = 64 << 10 // a larger one is left to the collector

var unpackBuffers = sync.Pool{New: func() any { return new([]byte) }}

// readMsgpack hands a MessagePack packet on as the JSON and the attachments that it would be in the default format.
func (c *conn) readMsgpack(data []byte, binary bool) error {
	if !binary {
		return wire.ErrMalformed
	}
	buffer := unpackBuffers.Get().(*[]byte)
	defer func() {
		if cap(*buffer) <= maxPooledBuffer {
			unpackBuffers.Put(buffer)
		}
	}()
	limits := &c.server.options.Limits
	p, attachments, err := wire.ParseMsgpack(buffer, data, wire.Limits{Size: limits.MessageSize, Depth: limits.Nesting, Attachments: limits.Attachments})
	if err == nil && len(attachments) > 0 {
		err = values.CheckPlaceholders(p.Data, len(attachments)) // the client may have written some of its own
	}
	switch {
	case err != nil:
		return err
	case p.Type == wire.Connect:
		return c.connect(p)
	}
	c.dispatch(p, attachments)
	return nil
}

// diagnose gives the likely cause of a malformed message, and the cure.
func (c *conn) diagnose(err error, data []byte, binary bool) string {
	foreign := binary && c.partial == nil || !binary && len(data) > 0 && data[0] == '{'
	switch {
	case errors.Is(err, errJoinedTwice):
		return "it asks for a namespace that the client is in; do not call connect() on a socket that connects by itself"
	case c.format == msgpackFormat && !binary:
		return "it is text, but the client began with MessagePack; a connection must keep to one parser"
	case c.format == msgpackFormat:
		return "it is binary, but no packet of socket.io-msgpack-parser; give the client that parser, or the default one"
	case foreign && c.session.Version() == 3:
		return "a 1.x or 2.x client has a custom parser; give it the default one, or use socket.io-client 3 or later for socket.io-msgpack-parser"
	case foreign:
		return "the client has a custom parser, or has changed parsers; give it the default one, or socket.io-msgpack-parser 3"
	}
	return "it is no valid Socket.IO packet; check the JSON and the attachments that the client sends, and that its EIO is that of its protocol"
}
