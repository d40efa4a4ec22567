package refusal

import (
	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/stall"
)

// Of a request.
var (
	UnreadableRequest = warn("closed a connection that sent no readable HTTP request; " +
		"check that the client does not use https:// or wss:// on a plain port, and that its headers and cookies are under 32 KiB and come within 10 s")
	TLSHandshake = warn("closed a connection whose TLS handshake failed; " +
		"check that the client uses https:// or wss://, and trusts the certificate")
	WrongPath = warn("refused a Socket.IO client on a path where Socket.IO is not served; " +
		"give the client's path option the server's --path (Options.Path, or a hosted game's own), and check what a proxy strips")
	UnknownVersion = warn("refused a client of an unknown version; " +
		`its URL needs EIO=4 for Socket.IO 3 or 4, and EIO=3 for 1 or 2, which Swift's client before 16 takes as connectParams(["EIO": "3"])`)
	UnknownTransport = warn("refused a client of an unknown transport; " +
		"use a Socket.IO client with polling or WebSocket and without JSONP, and check that a proxy passes the query on")
	StrippedUpgrade = warn("refused a WebSocket that came without its Upgrade and Connection headers, which a proxy has probably removed; " +
		`in nginx, add: proxy_http_version 1.1, proxy_set_header Upgrade $http_upgrade, and proxy_set_header Connection "upgrade"`)
	WebSocketHandshake = warn("refused a WebSocket whose handshake is not that of RFC 6455; " +
		"it must be a GET with Sec-WebSocket-Key and Sec-WebSocket-Version: 13")
	NoHijack = define(zap.ErrorLevel, "", "refused a WebSocket, since the program's HTTP middleware hides the connection; "+
		"give its wrapper of http.ResponseWriter an Unwrap method")
	WrongMethod = warn("refused a request with the wrong method; " +
		"a handshake is a GET, and later requests are GET or POST with the sid, so check that a proxy passes the query on")
	UnknownSession = warn("refused a request for a session that this server does not have; " +
		"unless it has just restarted, a balancer spreads one client over several servers: make it sticky, join the nodes in a cluster, or use only WebSocket")
	ChangedVersion = warn("refused a request whose EIO is not that of its session; a client must keep to one")
	LatePoll       = note("refused a poll or a post of a session that is on WebSocket; a client must stop polling before it upgrades")
	FailedUpgrade  = warn("closed a WebSocket that did not finish its upgrade, so the client stays on polling; " +
		"it must send 2probe and then 5 on one WebSocket, so check that a proxy or a firewall passes frames both ways")
	Overlap = warn("closed a connection that made two polls or two posts at once; " +
		"a client must await each answer, and a proxy must not repeat requests, nor time out before the heartbeat")
	Stopping = note("refused a client, since the server is stopping; it tries again by itself, and a balancer should follow /readyz")
	Stalled  = define(zap.WarnLevel, stall.Limit, "closed a request whose client stopped sending or reading; check its network, and any proxy between")
)

// Of a page's origin.
var (
	OtherOrigin = define(zap.WarnLevel, "Origins", "refused a page from another origin; to allow it, add it to the Origins setting (--origins), "+
		"or if it is this server's own, make the proxy pass its Host on, in nginx with: proxy_set_header Host $http_host")
	UntrustedProxy = define(zap.WarnLevel, "Origins", "refused a page whose host only a proxy has named; "+
		"add the proxy's address to the TrustedProxies setting (--trusted-proxies)")
	NoOrigin = define(zap.WarnLevel, "Origins", "refused a page from a file or a sandbox; "+
		"to allow all such pages, which any site can make, add null to the Origins setting (--origins)")
)

// Of what a connection sends.
var (
	BrokenFrame = warn("closed a WebSocket whose frame breaks RFC 6455; " +
		"a client must mask its frames, and must not compress them, since no extension is agreed")
	BrokenText    = warn("closed a WebSocket whose text is not UTF-8; the client must encode its text so, and send other bytes as binary")
	BrokenPayload = warn("closed a connection that sent no Engine.IO packet; " +
		"use a Socket.IO client and not a bare WebSocket, and check that the EIO in its URL is that of its protocol")
	WrongPing = warn("closed a connection that has EIO=4 in its URL but sends pings, as a client for Socket.IO 1 or 2 does; " +
		"give it EIO=3, and a hosted game of 3.x or later allowEIO3")
	BrokenPacket = warn("closed a connection that sent no valid Socket.IO packet; " +
		"check the JSON and the attachments that the client sends, and that its EIO is that of its protocol")
	JoinedTwice = warn("closed a connection that asks for a namespace that the client is in; " +
		"do not call connect() on a socket that connects by itself")
	LeftMessagePack   = warn("closed a connection that sent text, though it began with MessagePack; a connection must keep to one parser")
	BrokenMessagePack = warn("closed a connection that sent binary, but no packet of socket.io-msgpack-parser; " +
		"give the client that parser, or the default one")
	OldCustomParser = warn("closed a connection whose 1.x or 2.x client has a custom parser; " +
		"give it the default one, or use socket.io-client 3 or later for socket.io-msgpack-parser")
	CustomParser = warn("closed a connection whose client has a custom parser, or has changed parsers; " +
		"give it the default one, or socket.io-msgpack-parser 3")
	Silent = note("closed a connection that missed its heartbeat; " +
		"its network or its page has probably stopped, but if that hits every client, check their EIO and that a proxy does not buffer")
)

// Of a connect.
var (
	UnknownNamespace = warn("refused a client for a namespace that the game does not have; " +
		"a path in the client's URL names a namespace, so give a proxy's folder in the path option instead")
	Middleware = note("refused a client by the game's own middleware; its connect error has the reason")
	BadHello   = note("refused a client for its auth; the reason says what it must change")
	BadToken   = note("refused a client whose token is not valid; " +
		"it must sign in again, and if that hits every client, check --jwt-key, --jwks-url or the game's own check")
	ForeignToken = warn("refused a token that is rightly signed; if it is meant for this game, check --jwt-audience and --jwt-issuer")
	UnknownGuest = note("refused a client whose guest token is not known; " +
		"it must connect without it, and if that hits every client, check that --data or --database is the one from before")
	NoAccounts = warn("refused a client whose token is no guest's, in a game that has no accounts; " +
		"set --jwt-key, --jwks-url or Game.Accounts, or send no token")
	NoGuests           = note("refused a guest, since the server has --no-guests; the client must give an account's token")
	GuestsOfConnection = warn("refused a new guest, since its connection has made too many; a client should keep its token")
	GuestsOfAddress    = warn("refused a new guest, since its address has made too many; see --max-guests-per-address and, behind a proxy, --trusted-proxies")
	NameTaken          = note("refused a new character whose name is taken, under --unique-names; the player must choose another")
	Banned             = note("turned away a character that is banned; an operator can lift the ban")
	Damaged            = define(zap.ErrorLevel, "", "a character is refused until its rows are mended; the error names the row")
	Unavailable        = warn("refused a client as unavailable; " +
		"it may try again, and unless the node is stopping, check the database, Redis and the identity provider")
)

// Of a join, or a stay in a room.
var (
	NeverJoined = warn("closed a connection that did not ask to join the tile world within --join-timeout; " +
		"a client must emit the event handshakeResources.id of the dictionary")
	Replaced    = note("closed a connection whose character has a newer login; two clients that play at once need a token each")
	Deleted     = note("turned away a character that is deleted; the player must start a new one")
	NoRoom      = note("refused a join, since there is no such room; check the key, or give the type OnDemand")
	RoomFull    = note("refused a join, since the room is full; the player must wait or choose another, or the type needs a larger Size")
	RoomLocked  = note("refused a join, since the room is locked; the player must choose another")
	JoinRefused = note("refused a join by the game's own Create or Join; the client has the reason")
	MaxRooms    = warn("refused to make a room, since this node has --max-rooms open; raise that, or add a node")
)

// Of a hosted game.
var (
	NoCopy = define(zap.WarnLevel, "Full", "refused a client, since no copy can take it; see --room-size and --processes")
	NoGame = define(zap.WarnLevel, "Unavailable", "refused a request, since the game cannot be reached or gave no answer; "+
		"see the error, and the game's own lines for a crash or a hang")
	GameVersion   = warn("the hosted game refused a client of Socket.IO 1 or 2; give the game's server allowEIO3: true, or update the client")
	GameTransport = warn("the hosted game refused a client's transport; make the transports options of the two agree")
	GameRequest   = note("the hosted game refused a request; see its allowRequest, its origins and its engine's middleware")
	GamePacket    = warn("the hosted game closed a connection over a packet that it cannot take; " +
		"check the client's JSON, that both have the same parser and protocol, and that it connects once to a namespace before it emits")
)

// Of a limit. Not all of these end a connection.
var (
	MessageSize           = limit("MessageSize", " and is cut off; send less at once, or raise --max-message-size (or a hosted game's maxHttpBufferSize)")
	Nesting               = limit("Nesting", " and is closed; send flatter data, or raise --max-nesting")
	Attachments           = limit("Attachments", " and is closed; send fewer binary parts in one event, or raise --max-attachments")
	EventsPerSecond       = limit("EventsPerSecond", " and is slowed down; send less often, or raise --max-events-per-second")
	HandshakesPerSecond   = limit("HandshakesPerSecond", " and is refused; it tries again by itself, or raise --max-handshakes-per-second")
	Connections           = limit("Connections", " and is refused; raise --max-connections, or add a node")
	ConnectionsPerAddress = limit("ConnectionsPerAddress", " and is refused; "+
		"raise --max-connections-per-address or, if the address is a proxy's, name it in --trusted-proxies")
	JoinTimeout = limit("JoinTimeout", " and is closed; "+
		"it must connect to a namespace, and the middleware must answer, within --join-timeout: a client for Socket.IO 1 or 2 needs EIO=3")
	UnfinishedInput = limit("UnfinishedInput", " and is closed, since it holds the most; send smaller messages and auth, or raise --max-unfinished-input")
	Backlog         = limit("Backlog", " and is closed, since it reads too slowly; send it less, use volatile emits, or raise --max-backlog")
	Namespaces      = limit("Namespaces", " and is refused; a connection must join fewer, or raise the limit")
	AwaitTimeout    = limit("AwaitTimeout", ", so its Await gets an error; make the work quicker, or raise the limit")

	Awaits   = define(zap.WarnLevel, "Awaits", "a socket has too many calls of Await under way, so one gets an error; start one when the last has ended")
	Acks     = define(zap.WarnLevel, "Acks", "a client leaves too many events unanswered, so the oldest times out; it must call each callback")
	Requests = define(zap.WarnLevel, "Requests", "refused a request, since too many wait for the loop of its Route; look for a handler that blocks the loop")
)

func limit(name, outcome string) *Cause {
	return define(zap.WarnLevel, name, "a client reached Limits."+name+outcome)
}
