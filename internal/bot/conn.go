package bot

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"
)

const maxMessage = 64 << 20

var dialer = websocket.Dialer{ReadBufferSize: 1024, WriteBufferPool: new(sync.Pool)}

// Socket is a Socket.IO connection to the default namespace, over WebSocket.
// One goroutine may read from it while others emit.
type Socket struct {
	ws      *websocket.Conn
	message bytes.Buffer
	writing sync.Mutex
}

// Endpoint turns a server's URL into that of its WebSocket. A path in it replaces /socket.io.
func Endpoint(server string) (string, error) {
	u, err := url.Parse(server)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", fmt.Errorf("%q is not a URL such as http://localhost:3000", server)
	}
	if u.Path = strings.TrimSuffix(u.Path, "/"); u.Path == "" {
		u.Path = "/socket.io"
	}
	u.Scheme, u.Path, u.RawQuery = strings.Replace(u.Scheme, "http", "ws", 1), u.Path+"/", "EIO=4&transport=websocket"
	return u.String(), nil
}

// Connect returns once the server has taken the socket. ctx bounds only that.
func Connect(ctx context.Context, endpoint string, auth map[string]string) (*Socket, error) {
	ws, response, err := dialer.DialContext(ctx, endpoint, nil)
	if errors.Is(err, websocket.ErrBadHandshake) {
		return nil, fmt.Errorf("the server answered %s", response.Status)
	} else if err != nil {
		return nil, err
	}
	ws.SetReadLimit(maxMessage)
	s := &Socket{ws: ws}
	defer context.AfterFunc(ctx, s.Close)()
	credentials, _ := json.Marshal(auth) // text cannot fail
	if _, err = s.next("0"); err == nil {
		if err = s.write("40" + strings.TrimPrefix(string(credentials), "null")); err == nil {
			_, err = s.next("40")
		}
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close drops the connection, as a network fault would.
func (s *Socket) Close() { _ = s.ws.Close() }

// Leave says goodbye first.
func (s *Socket) Leave() {
	_ = s.write("41") // if it fails, the connection is gone already
	s.Close()
}

// Emit sends an event, as its JSON list.
func (s *Socket) Emit(event string) error { return s.write("42" + event) }

// Next returns the next event, as its JSON list. After a Socket.IO disconnect, the error is io.EOF.
func (s *Socket) Next() (string, error) { return s.next("42") }

// Ask sends an event and returns its answer, as JSON lists. It skips the events that come meanwhile.
func (s *Socket) Ask(event string) (string, error) {
	if err := s.write("420" + event); err != nil {
		return "", err
	}
	return s.next("430")
}

func (s *Socket) write(packet string) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	return s.ws.WriteMessage(websocket.TextMessage, []byte(packet))
}

// next returns the next packet of a type, and answers pings on the way.
func (s *Socket) next(kind string) (string, error) {
	for {
		_, message, err := s.ws.NextReader()
		if s.message.Reset(); err == nil {
			_, err = s.message.ReadFrom(message)
		}
		switch packet := s.message.String(); {
		case err != nil:
			return "", err
		case strings.HasPrefix(packet, kind):
			return packet[len(kind):], nil
		case packet == "2":
			_ = s.write("3") // the next read fails too
		case packet == "41":
			return "", io.EOF
		case strings.HasPrefix(packet, "44"):
			return "", fmt.Errorf("the server refused: %q", gjson.Get(packet[2:], "message").Str)
		}
	}
}

// Player is a Socket that has joined. Only the goroutine that calls Read may use its Mirror.
type Player struct {
	*Socket
	*Mirror
	commands *Dictionary // the mirror's, for goroutines that may not touch that
	sent     atomic.Int64
}

// lastDictionary spares a thousand bots from each keeping their own.
var lastDictionary atomic.Pointer[Dictionary]

// Join returns once the player has its map init. ctx bounds only that.
func Join(ctx context.Context, endpoint string, auth map[string]string) (*Player, error) {
	s, err := Connect(ctx, endpoint, auth)
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, s.Close)()
	p := &Player{Socket: s}
	if err := p.join(); err != nil {
		s.Close()
		return nil, err
	}
	return p, nil
}

// IsOtherGame reports whether a server takes a client, and then does not give it the dictionary in time.
// A tile world does so at once, and without its database. Any other failure is left for the bots to report.
func IsOtherGame(ctx context.Context, endpoint string, patience time.Duration) bool {
	connecting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	s, err := Connect(connecting, endpoint, nil)
	if err != nil {
		return false
	}
	defer s.Leave()
	asking, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	defer context.AfterFunc(asking, s.Close)()
	_, err = (&Player{Socket: s}).ask(`"` + dictionaryEvent + `"`)
	return err != nil && errors.Is(asking.Err(), context.DeadlineExceeded)
}

func (p *Player) join() error {
	text, err := p.ask(`"` + dictionaryEvent + `"`)
	if err != nil {
		return err
	}
	d := lastDictionary.Load()
	if d == nil || d.text != text {
		if d, err = ParseDictionary(text); err != nil {
			return err
		}
		lastDictionary.Store(d)
	}
	p.Mirror, p.commands = NewMirror(d), d
	for _, err = p.ask(d.handshake.Raw); err == nil && p.Self == nil; {
		_, err = p.Read()
	}
	return err
}

// ask emits an event, and returns the argument of its answer.
func (p *Player) ask(name string) (string, error) {
	var event string
	err := p.Emit("[" + name + "]")
	for err == nil {
		if event, err = p.Next(); gjson.Get(event, "0").Raw == name {
			return gjson.Get(event, "1").Raw, nil
		}
	}
	return "", err
}

// Read applies the next event to the mirror, and returns it.
func (p *Player) Read() (event string, err error) {
	if event, err = p.Next(); err == nil {
		err = p.Apply(event)
	} else if p.Closed != "" {
		err = fmt.Errorf("the server closed the connection: %q", p.Closed)
	}
	return event, err
}

// Send sends an input, whose value is JSON, and returns its sequence.
func (p *Player) Send(action, value string) (int, error) {
	sequence, d := int(p.sent.Add(1)), p.commands
	return sequence, p.Emit("[" + d.input.Raw + "," + d.Input(sequence, action, value) + "]")
}

// Input encodes one input.
func (d *Dictionary) Input(sequence int, action, value string) string {
	return fmt.Sprintf("{%s:%d,%s:%s}", gjson.AppendJSONString(nil, d.keys["sequence"]), sequence, gjson.AppendJSONString(nil, d.keys[action]), value)
}
