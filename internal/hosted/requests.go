package hosted

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"net"
	"net/http"
	"net/url"
	"syscall"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/hosted/message"
)

// maxRefusal is how much is passed on of the body with which a game refuses a request to Socket.IO.
const maxRefusal = 1 << 20

// ErrMoved says that a copy has stopped before it took a request.
var ErrMoved = errors.New("the copy no longer runs here")

// RoundTrip makes a request of the game, once it runs. The copy is in use until the request's context ends.
func (c *Copy) RoundTrip(r *http.Request, visit message.Visit) (*http.Response, error) {
	c.addVisits(1)
	context.AfterFunc(r.Context(), func() { c.addVisits(-1) })
	waiting, cancel := context.WithTimeout(r.Context(), c.game.config.StartTimeout)
	defer cancel()
	p, err := c.awaitProcess(waiting)
	if err != nil {
		return nil, err
	}
	return p.roundTrip(r, visit)
}

func (c *Copy) addVisits(n int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.visits, c.usedAt = c.visits+n, time.Now()
}

// ask has the game answer a guest's request to Socket.IO. It needs the lock.
func (c *Copy) ask(g *guest, payload []byte) {
	request, err := message.Decode[message.Request](payload)
	if err != nil {
		c.log.Error("a request from another node cannot be read", zap.Error(err))
		return
	}
	request.Visit.Connection, g.address = g.number, request.Visit.Address
	g.requests++
	go func() {
		response, err := c.answer(g.ctx, request)
		response.ID = request.ID
		c.mu.Lock()
		if !errors.Is(err, ErrMoved) { // then its dismissal sends it on
			g.deliver(message.Encode(message.Answer, response))
		}
		if g.requests--; g.ended {
			c.end(g)
		}
		c.mu.Unlock()
		c.flush()
	}()
}

func (c *Copy) answer(ctx context.Context, request message.Request) (message.Response, error) {
	c.mu.Lock()
	p, handshake := c.process, request.Visit.Handshake
	c.mu.Unlock()
	var err error
	if handshake || p == nil {
		if p, err = c.awaitProcess(ctx); err != nil {
			return message.Response{}, err
		}
	}
	response, err := p.ask(ctx, request)
	// The front must first hear what the process did meanwhile: that it has opened the session, or closed it.
	if err == nil && (handshake || !response.Passed) {
		err = c.sync(ctx, p)
	}
	if err != nil {
		return message.Response{}, err
	}
	return response, nil
}

// sync returns when the process has handled all that it was sent, and all that it sent before that has been passed on.
func (c *Copy) sync(ctx context.Context, p *process) error {
	heard := make(chan struct{})
	c.mu.Lock()
	number := c.nextNumber()
	p.syncs[number] = heard
	c.order(number, message.Sync, "")
	c.mu.Unlock()
	select {
	case <-heard:
		return nil
	case <-p.ended:
		return errStopped
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *process) ask(ctx context.Context, request message.Request) (message.Response, error) {
	target, err := url.ParseRequestURI(request.URI)
	if err != nil {
		return message.Response{}, err
	}
	r := &http.Request{Method: request.Method, URL: target, Host: request.Host, Header: request.Header}
	response, err := p.roundTrip(r.WithContext(ctx), request.Visit)
	if err != nil {
		return message.Response{}, err
	}
	defer response.Body.Close()
	answer := message.Response{Status: response.StatusCode, Header: response.Header, Passed: response.Header.Get(p.header) != ""}
	answer.Header.Del(p.header)
	if answer.Status == http.StatusSwitchingProtocols {
		// The engine has decided once it sends a first frame, or hangs up.
		defer context.AfterFunc(ctx, func() { response.Body.Close() })()
		_, _ = response.Body.Read(make([]byte, 1))
		answer.Passed = true
		return answer, nil
	}
	answer.Body, err = io.ReadAll(io.LimitReader(response.Body, maxRefusal))
	return answer, err
}

func (p *process) roundTrip(r *http.Request, visit message.Visit) (*http.Response, error) {
	// Node keeps a client's address on the connection. So each client gets connections of its own, by a host name of its own.
	client := fnv.New128a()
	fmt.Fprint(client, visit.Address, " ", visit.Port, visit.Secure)
	r = r.Clone(context.WithValue(r.Context(), requestContext{}, r.Context()))
	r.URL.Scheme, r.URL.Host = "http", fmt.Sprintf("%x", client.Sum(nil))
	text, _ := json.Marshal(visit) // it holds nothing that can fail
	r.Header.Set(p.header, string(text))
	if _, named := r.Header["User-Agent"]; !named {
		r.Header.Set("User-Agent", "") // or Go would name itself
	}
	return p.web.RoundTrip(r)
}

// requestContext is the key of a request's own context. That of its dial outlives it.
type requestContext struct{}

func (p *process) newTransport() *http.Transport {
	return &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			ctx = ctx.Value(requestContext{}).(context.Context)
			for {
				conn, err := new(net.Dialer).DialContext(ctx, "unix", p.hello.Load().Path)
				if !errors.Is(err, syscall.EAGAIN) { // where TCP would wait for a full backlog
					return conn, err
				}
				time.Sleep(100 * time.Millisecond)
			}
		},
		DisableCompression: true,
		MaxIdleConns:       256,
		IdleConnTimeout:    2 * time.Second, // Node hangs up after five
	}
}
