package node

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/redisbus"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/memstore"
	"github.com/tilewire/tilewire/internal/storage/sqlstore"
)

func (n *Node) openStore() (err error) {
	s := n.settings
	n.retrier = &storage.Retrier{Clock: n.clock, Log: n.log}
	switch {
	case s.Database != "":
		n.database, err = sqlstore.OpenPostgres(n.stopping, s.Database, n.log)
	case s.Hosted(): // it has nothing to keep, and its folder is not ours to write in
		n.store = memstore.New().Store(storage.NewNodeID())
		return nil
	default:
		n.database, err = sqlstore.OpenSQLite(n.stopping, s.Data, n.log)
	}
	if err != nil {
		return err
	}
	n.store = n.database
	n.onStop(func(context.Context) error { return n.database.Close() })
	if s.Redis != "" {
		n.log = n.log.With(zap.String("node", n.store.Node()))
		n.retrier.Log = n.log
	}
	return nil
}

func (n *Node) openBus() error {
	s := n.settings
	if s.Redis == "" {
		return nil
	}
	bus, err := redisbus.Open(n.stopping, s.Redis, s.RedisPrefix, n.store.Node(), n.log)
	if err == nil {
		n.bus = bus
		n.onStop(func(context.Context) error { return bus.Close() })
	}
	return err
}

func (n *Node) joinCluster() (err error) {
	if n.profile.Address, err = n.advertised(); err != nil {
		return err
	}
	n.member, err = cluster.Join(n.stopping, cluster.Config{
		Profile: n.profile, Exclusive: n.settings.Database == "", Store: n.store, Retrier: n.retrier, Bus: n.bus,
		Probe: cluster.ProbeHTTP, Stop: n.stop, Clock: n.clock, Log: n.log,
	})
	if err == nil {
		n.onStop(n.member.Leave)
	}
	return err
}

func (n *Node) advertised() (string, error) {
	address := *n.listener.Addr().(*net.TCPAddr)
	if n.settings.Advertise != "" || n.bus == nil || !address.IP.IsUnspecified() {
		return cmp.Or(n.settings.Advertise, address.String()), nil
	}
	name, err := os.Hostname()
	if err == nil {
		var own *net.IPAddr
		if own, err = net.ResolveIPAddr("ip", name); err == nil {
			address.IP = own.IP
			return address.String(), nil
		}
	}
	return "", fmt.Errorf("this node's own address is unknown; give it with --advertise: %w", err)
}

func (n *Node) hubConfig() hub.Config {
	return hub.Config{Member: n.member, Store: n.store, Retrier: n.retrier, Bus: n.bus, Clock: n.clock, Monitor: n.metrics, Log: n.log}
}
