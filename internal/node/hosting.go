package node

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"

	"github.com/tilewire/tilewire/internal/edge"
	"github.com/tilewire/tilewire/internal/hosted"
	"github.com/tilewire/tilewire/internal/hosted/front"
	"github.com/tilewire/tilewire/internal/hub"
	"github.com/tilewire/tilewire/internal/settings"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/server"
)

const (
	// mostArenas is the default of --processes with a room size, where copies follow the clients and not the cores.
	mostArenas = 64
	// linger is how long an empty copy waits for clients, unless --grace is given.
	linger = 10 * time.Second
)

// given returns a setting's value only if that is not its default. A hosted game has its own defaults.
func given[T any](s *settings.Serve, name string, value T) (ifGiven T) {
	if s.Given[name] {
		return value
	}
	return ifGiven
}

func (n *Node) checkHosting() error {
	s := n.settings
	if _, err := exec.LookPath(s.Command[0]); err != nil {
		return fmt.Errorf("the game's command: %w", err)
	}
	if s.Processes > 1 && !n.frontSettings().Sharded() {
		n.log.Warn("--processes has no effect without --room-size or --shard-by: the game runs as one copy")
	}
	return server.Options{Origins: s.Origins, TrustedProxies: s.TrustedProxies}.Validate()
}

func (n *Node) frontSettings() front.Settings {
	s := n.settings
	return front.Settings{
		RoomSize: given(s, "room-size", s.RoomSize), ShardBy: s.ShardBy, Patience: s.StartTimeout,
		Path: given(s, "path", strings.TrimSuffix(s.Path, "/")), Origins: s.Given["origins"], Latin1: given(s, "latin1", &s.Latin1),
		Nesting: given(s, "max-nesting", s.MaxNesting), Attachments: given(s, "max-attachments", s.MaxAttachments),
		EventsPerSecond:     given(s, "max-events-per-second", s.MaxEventsPerSecond),
		HandshakesPerSecond: given(s, "max-handshakes-per-second", s.MaxHandshakesPerSecond),
		Connections:         s.MaxConnections, ConnectionsPerAddress: s.MaxConnectionsPerAddress,
		Backlog: given(s, "max-backlog", s.MaxBacklog), SendBuffer: given(s, "send-buffer", s.SendBuffer), UnfinishedInput: s.MaxUnfinishedInput,
	}
}

func (n *Node) makeHostedGame() (err error) {
	s, sharding := n.settings, n.frontSettings()
	port := fmt.Sprint("PORT=", n.listener.Addr().(*net.TCPAddr).Port) // unless a later one takes its place
	config := hosted.Config{
		Command: s.Command, Environment: append([]string{port}, settings.WithoutSettings(os.Environ())...),
		StartTimeout: s.StartTimeout, StopTimeout: s.StopTimeout, Linger: linger, Patient: s.Watch, Sharded: sharding.Sharded(), Log: n.log,
		Overrides: hosted.Overrides{
			Prefixed: sharding.Sharded() || n.bus != nil, Origins: sharding.Origins,
			MessageSize: given(s, "max-message-size", s.MaxMessageSize), JoinTimeout: given(s, "join-timeout", s.JoinTimeout.Milliseconds()),
		},
	}
	if s.Given["grace"] {
		config.Linger = s.Grace
	}
	if s.Watch { // the game follows the path, to whichever folder takes this one's place
		if config.Dir, err = os.Getwd(); err != nil {
			return fmt.Errorf("--watch: %w", err)
		}
	}
	n.hosted = hosted.New(config)

	most := runtime.GOMAXPROCS(0)
	if sharding.RoomSize > 0 {
		most = mostArenas
	}
	n.profile = storage.Profile{Content: "hosted", Offers: []storage.Offer{{Name: hosted.First.Name, Limit: cmp.Or(s.Processes, most)}}}
	return nil
}

func (n *Node) openCopies() error {
	s := n.settings
	proxies, _ := edge.ParseProxies(s.TrustedProxies) // checked before
	border := edge.New(s.Origins, proxies, n.log)
	var clients *front.Front
	copies := hub.Host(n.hubConfig(), hub.Hosting{
		Host: n.hosted, Resident: hosted.First, Delivered: func() { clients.Flush() },
		Front: func(nodes hub.Nodes) hub.Front {
			clients = front.New(front.Config{
				Settings: n.frontSettings(), Game: n.hosted, Cluster: nodes, Alone: n.bus == nil, Store: n.store, Retrier: n.retrier, Edge: border,
			})
			return clients
		},
	})
	n.ask, n.stats = copies.Ask, func() server.Stats {
		stats := server.Stats{Refusals: border.Refusals.Read(), Disconnects: map[server.Reason]uint64{}}
		stats.Connections, stats.BacklogBytes = clients.Load()
		for reason, count := range border.Disconnects.Read() {
			stats.Disconnects[server.Reason(reason)] = count
		}
		return stats
	}

	probe := func(w http.ResponseWriter, r *http.Request) { clients.ServeProbe(w, r, http.HandlerFunc(serveOK)) }
	checks := map[string]http.HandlerFunc{"/healthz": probe, "/readyz": n.readiness(probe)}
	web := n.webServer(clients.Handler(checks), clients.Shutdown)
	n.onStop(copies.Close)
	go func() { n.stop(web.Serve(n.listener)) }()
	return nil
}

// awaitGame refuses the start of a node that should run the first copy and cannot.
func (n *Node) awaitGame() error {
	// With an error, the node's surveys go on trying.
	if owner, _ := n.store.Assign(n.stopping, hosted.First); owner.Node != n.store.Node() {
		return nil
	}
	select {
	case err := <-n.hosted.Started():
		return err
	case <-n.stopping.Done():
		return nil
	}
}

func (n *Node) watchCode() error {
	if !n.settings.Watch {
		return nil
	}
	code, err := hosted.WatchCode(n.hosted, settle)
	if err != nil {
		return fmt.Errorf("--watch: %w", err)
	}
	n.background(code.Run)
	return nil
}
