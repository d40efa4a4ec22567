// Package settings declares every setting once, and reads them from flags,
// variables and a file.
//
// A field's tags are kong's, and three more: min and max bound a number or a
// duration, and for lists the kinds of game that have it, if not all do: "tiles", "rooms" or "hosted".
// The placeholders DIR and FILE mark a path, and KEY, TOKEN and URL what may be secret.
package settings

import (
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"go.uber.org/zap/zapcore"

	"github.com/tilewire/tilewire/internal/broker"
)

// Serve is the settings of a running server.
type Serve struct {
	Folder `group:"Game"`
	File   `group:"Game"`

	StartMap    string        `for:"tiles" group:"Game" placeholder:"NAME" help:"The map where new characters start. Without it, the first by name that has no spawn whose entrance is false."`
	Watch       bool          `for:"tiles hosted" group:"Game" help:"Reload a map when it, or a tileset, template or image of it, is saved. Restart a hosted game when its code is."`
	RoomSize    int           `for:"tiles hosted" group:"Game" default:"100" min:"1" help:"How many players a room holds before another instance of its map opens. If it is given, also how many connections a hosted game's copy takes."`
	TickRate    int           `for:"tiles rooms" group:"Game" default:"20" min:"1" max:"240" help:"Ticks a second, unless a room type has its own rate."`
	SegmentSize int           `for:"tiles" group:"Game" default:"16" min:"4" max:"128" help:"The side of a segment in tiles. A player sees 3×3 segments."`
	Grace       time.Duration `group:"Game" default:"30s" min:"0s" help:"How long a dropped player keeps its seat, unless its room type says. If it is given, also how long a hosted game's empty copy waits."`
	Guests      bool          `for:"tiles rooms" group:"Game" default:"true" negatable:"" help:"Whether a client with no token may play, as a guest."`
	UniqueNames bool          `for:"tiles" group:"Game" help:"Refuse a new character whose name another has, whatever the letter case."`
	JWTKey      string        `for:"tiles rooms" group:"Game" name:"jwt-key" placeholder:"KEY" help:"A secret of 32 bytes or more, or a PEM public key, that verifies account tokens."`
	JWKSURL     string        `for:"tiles rooms" group:"Game" name:"jwks-url" placeholder:"URL" help:"Where an identity provider publishes the keys that verify account tokens. It needs an audience."`
	JWTAudience string        `for:"tiles rooms" group:"Game" name:"jwt-audience" placeholder:"NAME" help:"What an account token's aud must hold."`
	JWTIssuer   string        `for:"tiles rooms" group:"Game" name:"jwt-issuer" placeholder:"NAME" help:"What an account token's iss must be."`

	ShardBy      string        `for:"hosted" group:"A hosted game" placeholder:"NAME" help:"The query parameter whose value keeps connections on one copy."`
	Processes    int           `for:"hosted" group:"A hosted game" default:"0" min:"0" help:"The most copies on this node. With 0, that is 64 if there is a room size, and else one for each core."`
	StartTimeout time.Duration `for:"hosted" group:"A hosted game" default:"30s" min:"1s" help:"How long the game may idle before it listens, and how long a client waits for it."`
	StopTimeout  time.Duration `for:"hosted" group:"A hosted game" default:"15s" min:"1s" help:"How long the game may take to end before it is killed."`

	Listen         string   `group:"Web" default:"localhost:3000" placeholder:"HOST:PORT" help:"The address that clients connect to. If it ends in :$PORT, the port is that variable, or 3000 without it."`
	Path           string   `group:"Web" default:"/socket.io" placeholder:"PATH" help:"Where Socket.IO is served."`
	Origins        []string `group:"Web" placeholder:"ORIGIN" help:"Pages on other origins that may connect, by name or as https://*.game.example. Give null for pages from files, and * for any."`
	TrustedProxies []string `group:"Web" placeholder:"CIDR" help:"The addresses or ranges of proxies that are believed about a client's address and the host that it asked for."`
	TLSCert        string   `group:"Web" name:"tls-cert" placeholder:"FILE" help:"A PEM certificate, for serving TLS."`
	TLSKey         string   `group:"Web" name:"tls-key" placeholder:"FILE" help:"The certificate's PEM key."`
	ClientScript   string   `for:"tiles rooms" group:"Web" placeholder:"FILE" help:"The file served as socket.io.js. Without it, the one in the game folder's node_modules."`
	Latin1         bool     `group:"Web" name:"latin1" help:"Read and answer polling requests as Socket.IO 1.x clients need."`

	Data        string `for:"tiles rooms" group:"Storage and cluster" default:"./data" placeholder:"DIR" help:"Where the SQLite database is kept."`
	Database    string `group:"Storage and cluster" placeholder:"URL" help:"A postgres:// URL, in place of SQLite."`
	Redis       string `group:"Storage and cluster" placeholder:"URL" help:"A redis://, rediss://, unix://, redis+sentinel:// or redis+cluster:// URL. With a PostgreSQL database, it makes this node one of a cluster."`
	RedisPrefix string `group:"Storage and cluster" placeholder:"NAME" help:"What starts the names of the Redis channels. Games that share a Redis each need their own, since database numbers do not scope Pub/Sub."`
	Advertise   string `group:"Storage and cluster" placeholder:"HOST:PORT" help:"Where other nodes reach this one. Without it, the address that it listens on."`

	Admin      string        `group:"Operations" placeholder:"HOST:PORT" help:"The address of the dashboard, the metrics and pprof, or \"off\". Without it, localhost:3001 or, if that is taken, any free port."`
	AdminToken string        `group:"Operations" placeholder:"TOKEN" help:"What the admin address asks for. It is required unless that is a loopback address."`
	LogLevel   zapcore.Level `group:"Operations" default:"info" max:"error" placeholder:"LEVEL" help:"The least that is logged: debug, info, warn or error."`
	Record     string        `for:"tiles rooms" group:"Operations" placeholder:"DIR" help:"Where each room's starting state and inputs are kept, for replay."`
	RecordSize int64         `for:"tiles rooms" group:"Operations" default:"1073741824" min:"1" help:"The bytes that recordings may take in all. The oldest go first."`

	Limits `group:"Limits"`

	// Command runs a hosted game. It is empty for a tile world.
	Command []string `kong:"-"`
	// RoomTypes is true for a program that has its own.
	RoomTypes bool `kong:"-"`
	// Given has the names of the settings that were not left to their defaults.
	Given map[string]bool `kong:"-"`
}

// Defaults returns the settings of a server that is given none.
func Defaults() *Serve {
	s := new(Serve)
	declare(s)
	return s
}

// Hosted reports whether the game is a Node server.
func (s *Serve) Hosted() bool { return len(s.Command) > 0 }

// OnPostgres reports whether the database is a PostgreSQL URL.
func (s *Serve) OnPostgres() bool {
	return strings.HasPrefix(s.Database, "postgres://") || strings.HasPrefix(s.Database, "postgresql://")
}

// Folder says where a game is and how its maps are read.
type Folder struct {
	Game    string `for:"tiles rooms" placeholder:"DIR" help:"The game folder. Without it, the one in the program, such as the demo. Room types that embed none read the working directory."`
	Network string `for:"tiles" placeholder:"FILE" help:"The dictionary, in place of the game folder's network.json."`
	Collision
}

// Collision says what is a wall.
type Collision struct {
	CollisionLayer    []string `for:"tiles" sep:"none" placeholder:"NAME,..." help:"The layers that block, in place of \"collision\". In a name, * stands for any text."`
	CollisionProperty string   `for:"tiles" placeholder:"NAME" help:"The property that blocks, in place of \"collides\" and \"collision\"."`
	CollisionTiles    []uint32 `for:"tiles" placeholder:"ID" help:"Tile ids that block on any tile layer."`
	CollisionShapes   bool     `for:"tiles" help:"Let the shapes from Tiled's tile collision editor block, and round the ends of capsules."`
}

// File says where more settings are.
type File struct {
	Settings string `placeholder:"FILE" help:"The settings file, in place of the game folder's tilewire.toml."`
}

// Limits bound what clients can cost.
type Limits struct {
	MaxMessageSize           int           `default:"1000000" min:"1" help:"The bytes of one message from a client. More closes the connection."`
	MaxNesting               int           `default:"32" min:"1" max:"1000" help:"The depth of lists and objects in a message. More closes the connection."`
	MaxAttachments           int           `default:"10" min:"1" help:"The binary parts of a message. More closes the connection."`
	MaxUnfinishedInput       int           `default:"0" min:"0" help:"The bytes of all clients' unfinished input together. With 0, that is 64 MiB, or four of the largest messages if that is more."`
	MaxEventsPerSecond       int           `default:"500" min:"1" help:"How fast one connection is read. A faster client is slowed down."`
	MaxHandshakesPerSecond   int           `default:"5000" min:"1" help:"How fast connections may open. More get status 429."`
	MaxConnections           int           `default:"0" min:"0" help:"Connections in all, or 0 for no limit. More get status 429."`
	MaxConnectionsPerAddress int           `default:"0" min:"0" help:"Connections from one address, or 0 for no limit. More get status 429."`
	MaxGuestsPerAddress      int           `for:"tiles" default:"1000" min:"0" help:"The new guests that one address may make at once, and again in each hour, or 0 for no limit. Unless it is given, loopback has none."`
	MaxRooms                 int           `for:"rooms" default:"100000" min:"1" help:"The open rooms of a game's own types at which a node makes no more."`
	JoinTimeout              time.Duration `default:"30s" min:"1ms" help:"How long a client may take to connect and, in a tile world, then to ask for the handshake resources."`
	MaxBacklog               int           `default:"4194304" min:"1" help:"The bytes that may wait for one client before it is closed."`
	MaxLag                   time.Duration `for:"tiles" default:"1s" min:"1ms" help:"How far a player may fall behind before it skips to the present, with a whole view."`
	SendBuffer               int           `default:"16384" min:"1" help:"The bytes of a connection's send buffer in the kernel."`
}

// Conflicts returns every fault that keeps a server from starting, and shows without opening anything.
func (s *Serve) Conflicts() error {
	var faults []error
	need := func(ok bool, fault string) {
		if !ok {
			faults = append(faults, errors.New(fault))
		}
	}
	need(s.Database == "" || s.OnPostgres(),
		"--database must be a postgres:// URL; without it, SQLite is kept in --data")
	need(s.Redis == "" || s.Database != "", "--redis needs --database, since nodes cannot share SQLite")
	need(s.Redis == "" || s.TLSCert == "", "--tls-cert does not go with --redis: in a cluster, the proxy serves TLS")
	need(s.Redis == "" || !s.Watch, "--watch does not go with --redis: a cluster takes a new game by a rolling restart")
	need(s.Game == "" || !s.Hosted(), "--game does not go with a command: that runs in the working directory")
	need(s.Game != "" || s.Hosted() || s.RoomTypes || !s.Watch, "--watch needs --game, since the demo is no folder on disk")
	need((s.TLSCert == "") == (s.TLSKey == ""), "--tls-cert and --tls-key go together")
	need(strings.HasPrefix(s.Path, "/"), "--path must start with a slash")
	_, _, err := net.SplitHostPort(s.Advertise)
	need(s.Advertise == "" || err == nil, "--advertise must be HOST:PORT")
	if err := broker.CheckPrefix(s.RedisPrefix); err != nil {
		faults = append(faults, fmt.Errorf("--redis-prefix %w", err))
	}
	return errors.Join(faults...)
}
