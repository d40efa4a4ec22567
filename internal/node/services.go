package node

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/cluster"
	"github.com/tilewire/tilewire/internal/redisbus"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/sqlstore"
)

func (n *Node) openStore() (err error) {
	s := n.settings
	if s.Database == "" {
		n.store, err = sqlstore.OpenSQLite(n.stopping, s.Data, n.log)
	} else {
		n.store, err = sqlstore.OpenPostgres(n.stopping, s.Database, n.log)
	}
	if err != nil {
		return err
	}
	n.onStop(func(context.Context) error { return n.store.Close() })
	if s.Redis != "" {
		n.log = n.log.With(zap.String("node", n.store.Node()))
	}
	n.retrier = &storage.Retrier{Clock: n.clock, Log: n.log}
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

func (n *Node) joinCluster() error {
	address, err := n.advertised()
	if err != nil {
		return err
	}
	profile := storage.Profile{Address: address, Protocol: n.tiles.Protocol().Version, Offers: n.tiles.Offers()}
	if n.bus != nil {
		profile.Content = n.game.Load().digest(n.settings.TickRate)
	}
	n.member, err = cluster.Join(n.stopping, cluster.Config{
		Profile: profile, Exclusive: n.settings.Database == "", Store: n.store, Retrier: n.retrier, Bus: n.bus,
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
