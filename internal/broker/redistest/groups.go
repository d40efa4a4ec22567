package redistest

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

// A Sentinel watches a master named "game", which has one replica.
type Sentinel struct {
	*Server
	Master, Replica *Server
}

// StartSentinel returns once a failover is possible.
func StartSentinel(t testing.TB, program string) *Sentinel {
	t.Helper()
	s := &Sentinel{Master: Start(t, program)}
	s.Replica = Start(t, program, "replicaof 127.0.0.1 "+s.Master.Port)
	s.Replica.Await("master_link_status:up", "info", "replication")
	s.Server = Start(t, program, "sentinel monitor game 127.0.0.1 "+s.Master.Port+" 1", "sentinel auth-pass game "+Password, "sentinel failover-timeout game 5000")
	s.Await("master-link-status ok", "sentinel", "replicas", "game")
	return s
}

// URL lists a sentinel that is down before the one that is up.
func (s *Sentinel) URL() string {
	return "redis+sentinel://:" + Password + "@127.0.0.1:" + FreePort() + "," + s.Addr + "/game?sentinel_password=" + Password
}

// Failover returns once the sentinel names the replica. The master is killed if crash is set, and otherwise lives on.
func (s *Sentinel) Failover(crash bool) {
	s.t.Helper()
	if crash {
		s.Master.Kill()
		s.Do("sentinel", "set", "game", "down-after-milliseconds", 1000)
	} else {
		s.Do("sentinel", "failover", "game")
	}
	s.Await(s.Replica.Port, "sentinel", "get-master-addr-by-name", "game")
}

const slots = 16384

// A Cluster has three shards with a third of the slots each. The first has a replica.
type Cluster struct {
	Masters []*Server
	Replica *Server
}

// StartCluster returns once every slot is served and a failover is possible.
func StartCluster(t testing.TB, program string) *Cluster {
	t.Helper()
	var servers []*Server
	for i := range 4 {
		busPort := FreePort()
		s := Start(t, program, "cluster-enabled yes", "cluster-port "+busPort, "cluster-replica-validity-factor 0", "repl-ping-replica-period 1")
		s.Do("cluster", "set-config-epoch", i+1)
		if i < 3 {
			s.Do("cluster", "addslotsrange", i*slots/3, (i+1)*slots/3-1)
		}
		for _, other := range servers {
			other.Do("cluster", "meet", "127.0.0.1", s.Port, busPort)
		}
		servers = append(servers, s)
	}
	c := &Cluster{Masters: servers[:3:3], Replica: servers[3]}
	for _, s := range servers {
		s.Await("cluster_state:ok", "cluster", "info")
	}
	c.Replica.Do("cluster", "replicate", c.Masters[0].Do("cluster", "myid"))
	c.Replica.Await("master_link_status:up", "info", "replication")
	for _, s := range c.Masters {
		s.Await("slave", "cluster", "nodes")
	}
	return c
}

// URL names one server, from which a client learns the rest.
func (c *Cluster) URL() string {
	return strings.Replace(c.Masters[0].URL(), "redis", "redis+cluster", 1)
}

// ChannelOn returns a channel that starts with prefix, and was at first on that shard.
func (c *Cluster) ChannelOn(shard int, prefix string) string {
	for i := 0; ; i++ {
		channel := prefix + strconv.Itoa(i)
		if slot := c.slot(channel); slot >= shard*slots/3 && slot < (shard+1)*slots/3 {
			return channel
		}
	}
}

func (c *Cluster) slot(channel string) int {
	slot, err := strconv.Atoi(c.Masters[0].Do("cluster", "keyslot", channel))
	must(c.Replica.t, err)
	return slot
}

// Migrate moves a channel's slot between shards, in the steps of redis-cli.
func (c *Cluster) Migrate(channel string, from, to *Server) {
	slot, target := c.slot(channel), to.Do("cluster", "myid")
	to.Do("cluster", "setslot", slot, "importing", from.Do("cluster", "myid"))
	from.Do("cluster", "setslot", slot, "migrating", target)
	to.Do("cluster", "setslot", slot, "node", target)
	from.Do("cluster", "setslot", slot, "node", target)
}

// Failover returns once the first shard's master and replica have changed
// places. The master is killed if crash is set, and otherwise lives on.
func (c *Cluster) Failover(crash bool) {
	c.Replica.t.Helper()
	c.Replica.Await("master_link_status:up", "info", "replication")
	if crash {
		for _, s := range c.Masters[1:] {
			s.Await("slave "+c.Masters[0].Do("cluster", "myid"), "cluster", "nodes") // or it would refuse its vote
		}
		c.Masters[0].Kill()
		for _, s := range slices.Concat(c.Masters[1:], []*Server{c.Replica}) {
			s.Do("config", "set", "cluster-node-timeout", 1000)
		}
	} else {
		c.Replica.Do("cluster", "failover")
		c.Masters[0].Await("role:slave", "info", "replication")
	}
	c.Replica.Await("role:master", "info", "replication")
	c.Masters[0], c.Replica = c.Replica, c.Masters[0]
}
