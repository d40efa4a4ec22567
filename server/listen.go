package server

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/refusal"
	"github.com/tilewire/tilewire/internal/stall"
)

const stopTimeout = 10 * time.Second

// ListenAndServe serves on a TCP address such as ":3000", with TLS if the
// options name a certificate. On SIGINT or SIGTERM it calls [Server.Shutdown],
// allows it ten seconds, and returns nil if all went well.
func (srv *Server) ListenAndServe(address string) error {
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	web := stall.NewServer(srv, refusal.ErrorLog(srv.edge.Log))
	scheme, serve := "http", web.Serve
	if srv.options.CertFile != "" {
		certificate, err := tls.LoadX509KeyPair(srv.options.CertFile, srv.options.KeyFile)
		if err != nil {
			return fmt.Errorf("CertFile and KeyFile: %w", err)
		}
		web.TLSConfig = &tls.Config{Certificates: []tls.Certificate{certificate}}
		scheme, serve = "https", func(l net.Listener) error { return web.ServeTLS(engine.UnderTLS(l), "", "") }
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	srv.log.Info("listening on " + scheme + "://" + listener.Addr().String())

	failed := make(chan error, 1)
	go func() { failed <- serve(engine.Paced(listener)) }()
	select {
	case err = <-failed:
	case <-signalled.Done():
		stop() // a second signal ends the process at once
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
	defer cancel()
	return errors.Join(err, srv.Shutdown(ctx), web.Shutdown(ctx))
}
