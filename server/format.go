package server

import (
	"errors"
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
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

func (c *conn) Message(data []byte, binary bool) (err error) {
	if c.format == unknownFormat {
		c.begin(data, binary)
	}
	if c.format == textFormat {
		err = c.readText(data, binary)
	} else {
		err = c.readMsgpack(data, binary)
	}
	if err != nil && errors.Is(err, wire.ErrMalformed) && refusal.Of(err) == nil {
		return c.diagnose(data, binary).Wrap(err, zap.Error(err))
	}
	return err
}

// begin learns from a client's first message how it speaks.
func (c *conn) begin(data []byte, binary bool) {
	c.format = textFormat
	if c.session.Version() == 3 {
		return
	}
	if binary {
		c.format = msgpackFormat
		c.session.UseMessagePack()
	} else if p, _ := wire.CutHead(data, 0); p.Type == wire.Event && string(p.Namespace) == "/" {
		c.joinUnasked()
	}
}

// TakesPing implements engine.Lenient.
func (c *conn) TakesPing() bool {
	if c.format == unknownFormat {
		c.format = textFormat
		c.joinUnasked()
	}
	return c.unasked
}

// joinUnasked is for a client that claims EIO=4, but starts with a ping or an event. It was written
// for a 1.x or 2.x server, which ignores that claim and puts every client in the default namespace.
func (c *conn) joinUnasked() {
	c.unasked = true
	c.join(c.server.Namespace, nil, "")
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

// diagnose gives the likely cause of a malformed message.
func (c *conn) diagnose(data []byte, binary bool) *refusal.Cause {
	foreign := binary && c.partial == nil || !binary && len(data) > 0 && data[0] == '{'
	switch {
	case c.format == msgpackFormat && !binary:
		return refusal.LeftMessagePack
	case c.format == msgpackFormat:
		return refusal.BrokenMessagePack
	case foreign && c.session.Version() == 3:
		return refusal.OldCustomParser
	case foreign:
		return refusal.CustomParser
	}
	return refusal.BrokenPacket
}
