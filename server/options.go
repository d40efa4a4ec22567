package server

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/url"
	"os"
	"reflect"
	"strings"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/tilewire/tilewire/internal/broker"
	"github.com/tilewire/tilewire/internal/edge"
)

// Options configure a [Server]. The zero value works.
type Options struct {
	// Logger defaults to plain lines on standard error.
	Logger *zap.Logger

	// Path is where Socket.IO is served. The default is "/socket.io".
	Path string

	// Origins lists the pages that may connect besides the server's own, as
	// "https://game.example" or "*" for any. It holds for polling and WebSocket.
	// A star may also stand for subdomains, part of one, a number of an IPv4 address
	// or the port: "https://*.game.example", "https://pr-*.game.example", "http://192.168.1.*:*".
	// "null" is a page from a file or a sandbox.
	Origins []string

	// TrustedProxies lists the addresses and CIDR ranges whose
	// X-Forwarded-For, X-Forwarded-Host and Forwarded headers are believed.
	TrustedProxies []string

	// Static holds the files served outside Path. Folders are not listed, and
	// names that start with a dot are hidden.
	Static fs.FS

	// Handler serves every request that neither Path nor Static does.
	Handler http.Handler

	// ClientScript is the file served as socket.io.js under Path, or the folder
	// of a game that has socket.io-client in its node_modules. The default is
	// the working directory.
	ClientScript string

	// CertFile and KeyFile are PEM files that make [Server.ListenAndServe] use TLS.
	CertFile, KeyFile string

	// Latin1 is for games with 1.x clients, which encode text as UTF-8 twice
	// when they poll, and before 1.4 read only binary answers. The server cannot
	// tell them from 2.x clients, which do neither.
	Latin1 bool

	// PingInterval is the time between heartbeats, 25 s by default. PingTimeout
	// is how late an answer may be, 20 s by default.
	PingInterval, PingTimeout time.Duration

	// Redis is a URL such as "redis://localhost:6379". With it, broadcasts reach
	// the sockets of every node, in the format of @socket.io/redis-adapter,
	// and calls such as fetchSockets and disconnectSockets in Node reach this node's.
	// It also takes rediss://, unix://, redis+sentinel://HOST,HOST/MASTER and
	// redis+cluster://HOST,HOST.
	Redis string

	// RedisPrefix is that adapter's "key", which starts each channel's name. Games
	// that share a Redis each need their own, whatever their database numbers.
	// It has at most 200 bytes, and no "#". The default is "socket.io".
	RedisPrefix string

	// SessionPrefix starts every session id, so that another node can tell
	// whose it is. It may hold letters, digits and "-_.~".
	SessionPrefix string

	// Elsewhere is asked about a request for a session that this server does
	// not have. It returns the handler that can serve it, or nil.
	Elsewhere func(sid string) http.Handler

	// Limits bound what clients can cost.
	Limits Limits
}

// Limits bound what clients can cost. A zero field takes its default.
// [Stats.Refusals] counts how often each has acted.
type Limits struct {
	// MessageSize is the bytes of one message with its attachments, and of one
	// polling request. More closes the connection. The default is 1,000,000.
	MessageSize int

	// Nesting is the depth of lists and objects in a message, counting the list
	// of arguments. More closes the connection. The default is 32.
	Nesting int

	// Attachments is the binary parts of one message. More closes the
	// connection. The default is 10, the most that recent 4.x clients take.
	Attachments int

	// EventsPerSecond is how fast one connection is read, after a burst of one
	// second's worth. Each 4 KiB of a message counts as one event more. A faster
	// client is slowed down, and loses nothing. The default is 500.
	EventsPerSecond int

	// HandshakesPerSecond is how fast connections may open, after a burst of two
	// seconds' worth. More get status 429. The default is 5,000.
	HandshakesPerSecond int

	// Connections is how many may be open, and ConnectionsPerAddress how many
	// from one client address. More get status 429. Both are off by default.
	Connections, ConnectionsPerAddress int

	// JoinTimeout is how long a connection may stay outside every namespace, or
	// wait for middleware. Then it is closed. The default is 30 s.
	JoinTimeout time.Duration

	// UnfinishedInput is the bytes that all clients together may have in memory: messages
	// that are still arriving, and the headers and auth that connections keep. A connection
	// with up to 16 KiB does not count. More closes the connection that holds the most, of the
	// address that holds the most. The default is 64 MiB, or four times MessageSize if that is more.
	UnfinishedInput int

	// Backlog is the bytes that may wait for one slow client. More closes the
	// connection. The default is 4 MiB.
	Backlog int

	// SendBuffer is the bytes of a WebSocket's buffer in the kernel, where lag
	// is hidden from [Socket.Backlog]. Linux doubles it. A client gets about one
	// buffer for each round trip. The default is 16 KiB.
	SendBuffer int

	// AwaitTimeout is how long the work of one [Await] may take. The default is 30 s.
	AwaitTimeout time.Duration

	// Namespaces is how many that clients have made through [Server.OfMatching] may
	// exist. One more deletes the one that has been empty longest, or else is refused.
	// The default is 10,000.
	Namespaces int
}

const (
	off        = math.MaxInt32
	maxNesting = 1000 // the parser's stack grows with it
)

func (o Options) withDefaults() Options {
	if o.Logger == nil {
		lines := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
		o.Logger = zap.New(zapcore.NewCore(lines, zapcore.Lock(os.Stderr), zap.InfoLevel))
	}
	if o.Handler == nil {
		o.Handler = http.NotFoundHandler()
	}
	o.Path = strings.TrimSuffix(cmp.Or(o.Path, "/socket.io"), "/")
	o.ClientScript = cmp.Or(o.ClientScript, ".")
	o.PingInterval = cmp.Or(o.PingInterval, 25*time.Second)
	o.PingTimeout = cmp.Or(o.PingTimeout, 20*time.Second)
	l := o.Limits
	o.Limits = Limits{
		MessageSize:           cmp.Or(l.MessageSize, 1_000_000),
		Nesting:               cmp.Or(l.Nesting, 32),
		Attachments:           cmp.Or(l.Attachments, 10),
		EventsPerSecond:       cmp.Or(l.EventsPerSecond, 500),
		HandshakesPerSecond:   cmp.Or(l.HandshakesPerSecond, 5000),
		Connections:           cmp.Or(l.Connections, off),
		ConnectionsPerAddress: cmp.Or(l.ConnectionsPerAddress, off),
		JoinTimeout:           cmp.Or(l.JoinTimeout, 30*time.Second),
		UnfinishedInput:       l.UnfinishedInput, // the engine has its default
		Backlog:               cmp.Or(l.Backlog, 4<<20),
		SendBuffer:            cmp.Or(l.SendBuffer, 16<<10),
		AwaitTimeout:          cmp.Or(l.AwaitTimeout, 30*time.Second),
		Namespaces:            cmp.Or(l.Namespaces, 10_000),
	}
	return o
}

// Validate returns every fault in the options, each with the name of its field.
func (o Options) Validate() error {
	var faults []error
	check := func(ok bool, format string, args ...any) {
		if !ok {
			faults = append(faults, fmt.Errorf(format, args...))
		}
	}
	check(o.Path == "" || o.Path[0] == '/', "Path: %q does not start with a slash", o.Path)
	for _, origin := range o.Origins {
		_, err := edge.ParseOrigin(origin)
		check(err == nil, "Origins: %w", err)
	}
	_, err := edge.ParseProxies(o.TrustedProxies)
	check(err == nil, "TrustedProxies: %w", err)
	check((o.CertFile == "") == (o.KeyFile == ""), "CertFile and KeyFile: give both or neither")
	check(o.PingInterval >= 0 && o.PingTimeout >= 0, "PingInterval and PingTimeout: neither may be negative")
	err = broker.CheckURL(o.Redis)
	check(o.Redis == "" || err == nil, "Redis: %w", err)
	err = broker.CheckPrefix(o.RedisPrefix)
	check(err == nil, "RedisPrefix: %w", err)
	check(url.QueryEscape(o.SessionPrefix) == o.SessionPrefix, `SessionPrefix: %q may hold only letters, digits and "-_.~"`, o.SessionPrefix)
	for field, value := range reflect.ValueOf(o.Limits).Fields() {
		check(value.Int() >= 0, "Limits.%s: %v is negative", field.Name, value)
	}
	check(o.Limits.Nesting <= maxNesting, "Limits.Nesting: %d is over %d", o.Limits.Nesting, maxNesting)
	return errors.Join(faults...)
}
