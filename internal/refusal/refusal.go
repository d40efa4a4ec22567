// Package refusal lists every cause for which a client is turned away, each with the line that the log gets for it.
//
// One refusal gives one line. Code that does not know whose connection it judges returns an [Error],
// and whoever acts on that writes the line.
package refusal

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// A Cause is one reason to turn a client away.
type Cause struct {
	// Level is Warn if the game or its deployment has something to mend, and Info if this happens to any game.
	Level zapcore.Level
	// Message says what happened and why, and after a semicolon the cure. It never varies, since the log is sampled by it.
	Message string
	// Limit is the name under which it is counted, if it is.
	Limit string
}

var all []*Cause // for the test that no two are sampled as one

func define(level zapcore.Level, limit, message string) *Cause {
	c := &Cause{Level: level, Message: message, Limit: limit}
	all = append(all, c)
	return c
}

func warn(message string) *Cause { return define(zap.WarnLevel, "", message) }
func note(message string) *Cause { return define(zap.InfoLevel, "", message) }

// Sampled returns a log that takes each message at most 5 times in 10 s, for what a client can cause at will.
func Sampled(log *zap.Logger) *zap.Logger {
	return log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core {
		return zapcore.NewSamplerWithOptions(core, 10*time.Second, 5, 0)
	}))
}

// Log writes the cause's line to a log that is [Sampled]. The address is the client's, if there is one.
func (c *Cause) Log(sampled *zap.Logger, address string, fields ...zap.Field) {
	if line := sampled.Check(c.Level, c.Message); line != nil {
		if address != "" {
			fields = append(slices.Clip(fields), zap.String("address", address))
		}
		line.Write(fields...)
	}
}

// An Error reads and compares as the one that it wraps, and carries the line that is yet to be written for it.
type Error struct {
	error
	Cause  *Cause
	Fields []zap.Field
}

func (e *Error) Unwrap() error { return e.error }

// Wrap gives an error this cause.
func (c *Cause) Wrap(err error, fields ...zap.Field) error { return &Error{err, c, fields} }

// OfToken gives its cause to the error that a client is told when the check of its token has failed, or has named no usable account.
func OfToken(told error, token string, failure error) error {
	if known := Of(failure); known != nil {
		return known.Cause.Wrap(told, known.Fields...)
	}
	return BadToken.Wrap(told, Reason(cmp.Or(failure, errNoAccount), func() []string { return []string{token} }))
}

var errNoAccount = errors.New("it names no usable account")

// Of returns what Wrap has given an error, or nil.
func Of(err error) *Error {
	wrapped, _ := errors.AsType[*Error](err)
	return wrapped
}
