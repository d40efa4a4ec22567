package relay

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"time"
	"unicode/utf8"

	"github.com/tilewire/tilewire/internal/wire"
)

// A Kind is what a request asks for, by the adapter's number for it.
type Kind int

// The kinds, each with the call that makes it and the reply that it wants.
const (
	ListSockets Kind = iota // allSockets, before version 8 of the adapter: ReplyIDs
	ListRooms               // allRooms: ReplyRooms
	Join                    // socketsJoin
	Leave                   // socketsLeave
	Disconnect              // disconnectSockets
	Fetch                   // fetchSockets: ReplySockets
	ServerEvent             // serverSideEmit: ReplyValue
	Ask                     // a broadcast with an acknowledgement: ReplyCount, and ReplyAnswer for each

	clientCount // the two that are only replies
	clientAnswer
)

// A Request is a Node program's call to every server of a namespace.
type Request struct {
	Kind Kind
	// Broadcast selects the sockets, and has the event of a ServerEvent or an Ask.
	Broadcast
	Names   []string      // of the rooms to Join or Leave
	Close   bool          // a Disconnect is of whole connections
	Timeout time.Duration // for the answers to an Ask

	id    string // empty if no reply is wanted
	relay *Relay
}

// decodeRequest reads JSON or, as an Ask comes, MessagePack.
func decodeRequest(message []byte) (q Request, err error) {
	var attachments [][]byte
	if !bytes.HasPrefix(message, []byte("{")) {
		if message, attachments, err = wire.Unpack(message, limits); err != nil {
			return q, err
		}
	} else if !utf8.Valid(message) {
		return q, wire.ErrMalformed
	}
	m := struct {
		Type      Kind
		RequestID string
		Opts      *selection
		Rooms     names
		Close     bool
		Data      json.RawMessage
		Packet    packet
	}{Type: -1}
	if err := json.Unmarshal(message, &m); err != nil {
		return q, err
	}
	q = Request{Kind: m.Type, Close: m.Close, id: m.RequestID}
	switch m.Type {
	case ListSockets, ListRooms:
		q.Rooms = m.Rooms
	case ServerEvent:
		q.JSON = m.Data
	case Join, Leave, Disconnect, Fetch, Ask:
		if m.Opts == nil { // it must not be taken to mean everyone
			return q, errors.New("it selects no sockets: in place of remoteJoin, remoteLeave and remoteDisconnect, use socketsJoin, socketsLeave and disconnectSockets")
		}
		q.Broadcast, q.Names = m.Opts.broadcast(), m.Rooms
		q.JSON = m.Packet.Data
		q.Timeout = time.Duration(min(max(m.Opts.Flags.Timeout, 1), math.MaxInt32)) * time.Millisecond // the range of setTimeout
	default:
		return q, fmt.Errorf("its type, %d, is unknown", m.Type)
	}
	if (q.Kind == ServerEvent || q.Kind == Ask) && !wire.IsEvent(q.JSON) {
		return q, errNotEvent
	}
	q.Attachments = attachments
	return q, nil
}
