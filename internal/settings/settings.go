// Package settings declares every setting once: its flag, its default and its help.
package settings

import (
	"errors"
	"net"
	"strings"
	"time"
)

// Folder says where a game is and how its maps are read.
type Folder struct {
	Game    string `placeholder:"DIR" help:"The game folder. Without it, the built-in game runs."`
	Network string `placeholder:"FILE" help:"The dictionary, in place of the game folder's network.json."`
	Collision
}

// Collision says what is a wall.
type Collision struct {
	CollisionLayer    string   `placeholder:"NAME" help:"The layer that blocks, in place of \"collision\"."`
	CollisionProperty string   `placeholder:"NAME" help:"The property that blocks, in place of \"collides\" and \"collision\"."`
	CollisionTiles    []uint32 `placeholder:"ID" help:"Tile ids that block on any layer."`
}

// Serve is the settings of a running server.
type Serve struct {
	Listen string `default:"localhost:3000" placeholder:"HOST:PORT" help:"The address that players connect to."`
	Folder
	Data string `default:"./data" placeholder:"DIR" help:"Where the SQLite database is kept."`

	StartMap    string        `placeholder:"NAME" help:"Where new characters start. Without it, the first map by name."`
	RoomSize    int           `default:"100" help:"How many players a room holds before another instance of its map opens."`
	TickRate    int           `default:"20" help:"Ticks a second."`
	SegmentSize int           `default:"16" help:"The side of a segment in tiles. A player sees 3×3 segments."`
	Grace       time.Duration `default:"30s" help:"How long a dropped player keeps its place."`

	Guests bool   `default:"true" negatable:"" help:"Whether a client with no token gets a guest character."`
	JWTKey string `name:"jwt-key" placeholder:"KEY" help:"A secret of 32 bytes or more, or a PEM public key, that verifies account tokens."`

	Database  string `placeholder:"URL" help:"A postgres:// URL, in place of SQLite."`
	Redis     string `placeholder:"URL" help:"A redis:// URL. With --database, it makes this node one of a cluster."`
	Advertise string `placeholder:"HOST:PORT" help:"Where other nodes reach this one. Without it, the address that it listens on."`

	Path           string   `default:"/socket.io" help:"Where Socket.IO is served."`
	Origins        []string `placeholder:"ORIGIN" help:"Pages on other origins that may connect, or * for any."`
	TrustedProxies []string `placeholder:"CIDR" help:"Proxies whose X-Forwarded-For is believed."`
	TLSCert        string   `name:"tls-cert" placeholder:"FILE" help:"A PEM certificate, for serving TLS."`
	TLSKey         string   `name:"tls-key" placeholder:"FILE" help:"Its PEM key."`
	ClientScript   string   `placeholder:"FILE" help:"The file served as socket.io.js. Without it, the one in the game folder's node_modules."`
	Latin1         bool     `name:"latin1" help:"Read polling requests as Socket.IO 1.x clients write them."`

	Admin      string `placeholder:"HOST:PORT" help:"The address of the dashboard, the metrics and pprof, or \"off\". Without it, localhost:3001 or, if that is taken, any free port."`
	AdminToken string `placeholder:"TOKEN" help:"What the admin address asks for. It is required unless that is a loopback address."`

	Watch      bool   `help:"Reload a map when its files are saved."`
	Record     string `placeholder:"DIR" help:"Keep each room's starting state and inputs there, for replay."`
	RecordSize int64  `default:"1073741824" help:"The bytes that recordings may take in all. The oldest go first."`

	Limits
}

// Limits bound what clients can cost.
type Limits struct {
	MaxMessageSize           int           `default:"1000000" help:"The bytes of one message from a client."`
	MaxNesting               int           `default:"32" help:"The depth of lists and objects in a message."`
	MaxAttachments           int           `default:"16" help:"The binary parts of a message."`
	MaxEventsPerSecond       int           `default:"500" help:"How fast one connection is read."`
	MaxHandshakesPerSecond   int           `default:"5000" help:"How fast connections may open."`
	MaxConnections           int           `default:"0" help:"Connections in all; 0 for no limit."`
	MaxConnectionsPerAddress int           `default:"0" help:"Connections from one address; 0 for no limit."`
	JoinTimeout              time.Duration `default:"30s" help:"How long a client may take to connect, and then to ask for the handshake resources."`
	MaxBacklog               int           `default:"4194304" help:"The bytes that may wait for one client before it is closed."`
	MaxLag                   time.Duration `default:"1s" help:"How far a player may fall behind before it skips to the present."`
	SendBuffer               int           `default:"16384" help:"The bytes of a connection's send buffer in the kernel."`
}

// Validate returns every fault that shows without opening anything.
func (s *Serve) Validate() error {
	var faults []error
	need := func(ok bool, fault string) {
		if !ok {
			faults = append(faults, errors.New(fault))
		}
	}
	need(s.RoomSize >= 1, "--room-size must be 1 or more")
	need(s.TickRate >= 1 && s.TickRate <= 240, "--tick-rate must be from 1 to 240")
	need(s.SegmentSize >= 4 && s.SegmentSize <= 128, "--segment-size must be from 4 to 128")
	need(s.Grace >= 0, "--grace must not be negative")
	need(s.MaxLag > 0, "--max-lag must be above 0")
	need(s.Database == "" || strings.HasPrefix(s.Database, "postgres://") || strings.HasPrefix(s.Database, "postgresql://"),
		"--database must be a postgres:// URL; without it, SQLite is kept in --data")
	need(s.Redis == "" || s.Database != "", "--redis needs --database, since nodes cannot share SQLite")
	need(s.Redis == "" || s.TLSCert == "", "--tls-cert does not go with --redis: in a cluster, the proxy serves TLS")
	_, _, err := net.SplitHostPort(s.Advertise)
	need(s.Advertise == "" || err == nil, "--advertise must be HOST:PORT")
	return errors.Join(faults...)
}
