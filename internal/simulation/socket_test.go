package simulation

import (
	"context"
	"encoding/json"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/tilewire/tilewire/server"
)

const socketQueue = 4096 // events

// socket is a connection between a player and a process. The process's end is a gateway.Conn.
type socket struct {
	process  *process
	auth     json.RawMessage
	admitted chan error // the result of the connect packet
	toClient chan string
	toServer chan event

	open  context.Context
	close context.CancelFunc

	handlers     map[string]func(arg []byte, reply func([]byte))
	disconnected func(server.Reason)
}

// event is what a client sends. With a reason, it is the last.
type event struct {
	name, arg string
	reason    server.Reason
}

func dial(p *process, auth any) *socket {
	s := &socket{
		process: p, auth: must(json.Marshal(auth)), admitted: make(chan error, 1),
		toClient: make(chan string, socketQueue), toServer: make(chan event, socketQueue), handlers: map[string]func([]byte, func([]byte)){},
	}
	s.open, s.close = context.WithCancel(p.alive)
	p.sim.background.Go(func() {
		defer s.close()
		if !p.wake() {
			return
		}
		err := p.hub.Accept(s.open, s)
		if s.admitted <- err; err == nil {
			s.disconnected(s.read())
		}
	})
	return s
}

// read is the process's reader. It returns why the connection ended.
func (s *socket) read() server.Reason {
	for {
		select {
		case e := <-s.toServer:
			if s.process.wake(); e.reason != "" {
				return e.reason
			} else if handle := s.handlers[e.name]; handle != nil {
				handle([]byte(e.arg), nil)
			}
		case <-s.open.Done():
			return server.TransportClose
		}
	}
}

func (s *socket) Auth() json.RawMessage                    { return s.auth }
func (s *socket) Query() url.Values                        { return nil }
func (s *socket) OnDisconnect(handler func(server.Reason)) { s.disconnected = handler }
func (s *socket) Address() string                          { return "127.0.0.1" }
func (s *socket) Tally() *atomic.Int32                     { return new(atomic.Int32) }
func (s *socket) Backlog() (int, time.Duration)            { return 0, 0 }
func (s *socket) Disconnect()                              { s.close() }
func (s *socket) Close()                                   { s.close() }

func (s *socket) OnRaw(event string, handler func(arg []byte, reply func([]byte))) {
	s.handlers[event] = handler
}

func (s *socket) Hold(list []byte) { s.EmitRaw(list) }
func (*socket) Flush()             {}

func (s *socket) EmitRaw(list []byte) {
	if s.open.Err() == nil {
		offer(s.toClient, string(list))
	}
}

// next returns the next event to the client, or nothing once the connection has ended and all is read.
func (s *socket) next() string {
	select {
	case e := <-s.toClient:
		return e
	case <-s.open.Done():
		return s.leftOver()
	}
}

func (s *socket) leftOver() string {
	select {
	case e := <-s.toClient:
		return e
	default:
		return ""
	}
}
