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

	"go.uber.org/zap"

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
	if s.TLSCert != "" || s.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(s.TLSCert, s.TLSKey)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		n.listener = tls.NewListener(n.listener, &tls.Config{Certificates: []tls.Certificate{certificate}})
	}
	return nil
}

// makeServers makes the Socket.IO server, and the web server around it, which does not serve yet.
func (n *Node) makeServers() (*http.Server, error) {
	options := n.serverOptions()
	if err := options.Validate(); err != nil { // again, now with Redis
		return nil, err
	}
	n.io = server.New(options)
	web := stall.NewServer(n.io, zap.NewStdLog(n.log.WithOptions(zap.IncreaseLevel(zap.ErrorLevel))))
	n.onStop(func(ctx context.Context) error {
		// Both cut what is left: a client that does not read, or a poll that is passed on to another node.
		ctx, cancel := context.WithTimeout(ctx, time.Second)
		defer cancel()
		_, _ = n.io.Shutdown(ctx), web.Shutdown(ctx)
		return web.Close()
	})
	return web, nil
}

func (n *Node) serverOptions() server.Options {
	s := n.settings
	public, _ := fs.Sub(n.game.Load().Files, "public") // the name is valid
	options := server.Options{
		Logger: n.log, Path: s.Path, Origins: s.Origins, TrustedProxies: s.TrustedProxies, Latin1: s.Latin1,
		Static: public, Handler: n.routes(n.program.Handler), ClientScript: cmp.Or(s.ClientScript, s.Game),
		Limits: server.Limits{
			MessageSize: s.MaxMessageSize, Nesting: s.MaxNesting, Attachments: s.MaxAttachments,
			EventsPerSecond: s.MaxEventsPerSecond, HandshakesPerSecond: s.MaxHandshakesPerSecond,
			Connections: s.MaxConnections, ConnectionsPerAddress: s.MaxConnectionsPerAddress,
			JoinTimeout: s.JoinTimeout, Backlog: s.MaxBacklog, SendBuffer: s.SendBuffer,
		},
	}
	if n.bus != nil {
		options.Redis, options.RedisPrefix = s.Redis, s.RedisPrefix
		options.SessionPrefix, options.Elsewhere = n.store.Node(), n.member.Elsewhere
	}
	return options
}
