package node

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"time"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/stall"
	"github.com/tilewire/tilewire/server"
)

func (n *Node) listen() (err error) {
	s := n.settings
	if n.listener, err = net.Listen("tcp", s.Listen); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	n.onStop(func(context.Context) error {
		_ = n.listener.Close() // the web server has, if it ever ran
		return nil
	})
	n.listener = engine.Paced(n.listener)
	if s.TLSCert != "" || s.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		n.listener = tls.NewListener(engine.UnderTLS(n.listener), &tls.Config{Certificates: []tls.Certificate{certificate}})
	}
	return nil
}

// makeServers makes the Socket.IO server, and the web server around it, which does not serve yet.
func (n *Node) makeServers() (*http.Server, error) {
	options := n.options
	options.Logger, options.Handler = n.log, n.routes(n.program.Handler)
	if n.bus != nil {
		options.Redis, options.RedisPrefix = n.settings.Redis, n.settings.RedisPrefix
		options.SessionPrefix, options.Elsewhere = n.store.Node(), n.member.Elsewhere
	}
	if err := options.Validate(); err != nil { // for what was just added
		return nil, err
	}
	n.io = server.New(options)
	return n.webServer(n.io, n.io.Shutdown), nil
}

// webServer returns one that stops with the node, after endSessions.
func (n *Node) webServer(handler http.Handler, endSessions func(context.Context) error) *http.Server {
	web := stall.NewServer(handler, refusal.ErrorLog(refusal.Sampled(n.log)))
	n.onStop(func(ctx context.Context) error {
		// Both cut what is left: a client that does not read, or a poll that is passed on to another node.
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, _ = endSessions(ctx), web.Shutdown(ctx)
		return web.Close()
	})
	return web
}

// serverOptions returns those that need nothing to be open yet.
func (n *Node) serverOptions(public fs.FS) server.Options {
	s := n.settings
	return server.Options{
		Path: s.Path, Origins: s.Origins, TrustedProxies: s.TrustedProxies, Latin1: s.Latin1,
		Static: public, ClientScript: cmp.Or(s.ClientScript, s.Game),
		Limits: server.Limits{
			MessageSize: s.MaxMessageSize, Nesting: s.MaxNesting, Attachments: s.MaxAttachments,
			EventsPerSecond: s.MaxEventsPerSecond, HandshakesPerSecond: s.MaxHandshakesPerSecond,
			Connections: s.MaxConnections, ConnectionsPerAddress: s.MaxConnectionsPerAddress,
			JoinTimeout: s.JoinTimeout, Backlog: s.MaxBacklog, SendBuffer: s.SendBuffer, UnfinishedInput: s.MaxUnfinishedInput,
		},
	}
}
