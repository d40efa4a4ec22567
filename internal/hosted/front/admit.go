package front

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tilewire/tilewire/internal/engine"
	"github.com/tilewire/tilewire/internal/hosted"
	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/internal/storage"
)

// maxAsked is how many requests of one connection the game may leave unanswered. A client has at most three under way.
const maxAsked = 16

var (
	errNoAnswer   = errors.New("the game did not answer")
	errBusy       = errors.New("the copy hangs, or too much waits for it")
	errNotServing = errors.New("this node takes no clients")
)

// Admit implements engine.Supervisor: the game's own engine answers the handshake.
func (c *conn) Admit(w http.ResponseWriter, r *http.Request) (engine.Terms, bool) {
	config := &c.front.config
	c.visit = c.front.visit(r)
	response, err := c.join(r)
	if err != nil {
		c.front.refuse(w, r, err)
		return engine.Terms{}, false
	}
	terms := c.terms.Load()
	if terms == nil {
		c.relay(w, r, response)
		return engine.Terms{}, false
	}
	c.addHeaders(w, response.Header)
	for name, values := range w.Header() {
		if r.Header.Get("Upgrade") == "" && (isCORS(name) || name == "Vary") {
			c.cors = append(c.cors, header{name, values})
		}
	}
	if config.Latin1 != nil {
		terms.Latin1 = *config.Latin1
	}
	duration := func(ms int) time.Duration { return time.Duration(ms) * time.Millisecond }
	return engine.Terms{
		ID: terms.ID, Version: terms.Protocol, MessageSize: terms.MessageSize, Latin1: terms.Latin1,
		PingInterval: duration(terms.PingInterval), PingTimeout: duration(terms.PingTimeout), UpgradeTimeout: duration(terms.UpgradeTimeout),
	}, true
}

func (f *Front) refuse(w http.ResponseWriter, r *http.Request, err error) {
	f.report(r, err)
	if w.Header().Get("Access-Control-Allow-Origin") == "" && r.Header.Get("Origin") != "" { // any page may know why
		w.Header().Set("Access-Control-Allow-Origin", r.Header.Get("Origin"))
		w.Header().Set("Access-Control-Allow-Credentials", "true")
	}
	engine.RefuseForNow(w, excuse(err))
}

// join finds a copy, and returns its answer to the handshake.
func (c *conn) join(r *http.Request) (message.Response, error) {
	config, placer := &c.front.config, c.front.placer
	ctx, cancel := context.WithTimeout(r.Context(), config.Patience)
	defer cancel()
	var booking storage.Booking
	if config.Sharded() {
		booking = placer.newBooking(r.URL.Query().Get(config.ShardBy))
		defer c.keepTicket(booking.Ticket)
	}
	for stale := false; config.Cluster.Serving(); stale = true {
		var at place
		var err error
		if config.Sharded() {
			at, err = placer.book(ctx, booking)
		} else {
			at, err = placer.first(stale)
		}
		if err != nil {
			return message.Response{}, err
		}
		if !c.attach(at) {
			break
		}
		response, err := c.ask(ctx, r)
		if errors.Is(err, errBusy) && config.Sharded() && !slices.Contains(booking.Avoid, at.room.Instance) {
			booking.Avoid = append(booking.Avoid, at.room.Instance)
			continue
		}
		if !errors.Is(err, hosted.ErrMoved) || c.terms.Load() != nil {
			return response, err
		}
		if err := pause(ctx); err != nil {
			return response, err
		}
	}
	return message.Response{}, errNotServing
}

// attach makes a new link, unless the connection has closed.
func (c *conn) attach(at place) bool {
	config := &c.front.config
	if c.visit.Direct = config.Path != ""; config.Sharded() || !config.Alone {
		c.visit.Prefix = config.Store.Node() + strconv.Itoa(at.room.Instance) + "-"
	}
	l := &link.Link{Claim: link.Claim{Room: at.room, Stream: true}, Inputs: new(link.Queue), Client: c}
	c.mu.Lock()
	closed := c.closed
	if !closed {
		c.link.Store(l)
		c.linked, c.dismissal = true, ""
	}
	c.mu.Unlock()
	if !closed {
		config.Cluster.Attach(at.node, l)
	}
	return !closed
}

// ask has the game answer a request, which loses its body. It gives hosted.ErrMoved if another copy may.
func (c *conn) ask(ctx context.Context, r *http.Request) (message.Response, error) {
	request := message.Request{Method: r.Method, URI: r.URL.RequestURI(), Host: r.Host, Header: r.Header, Visit: c.visit}
	request.Visit.Handshake = c.terms.Load() == nil
	answer := make(chan message.Response, 1)
	c.mu.Lock()
	if len(c.answers) >= maxAsked {
		c.mu.Unlock()
		return message.Response{}, errBusy
	}
	c.lastRequest++
	request.ID = c.lastRequest
	if c.linked {
		c.answers = append(c.answers, awaited{request.ID, answer})
	} else {
		close(answer)
	}
	c.mu.Unlock()
	c.link.Load().Put(message.Encode(message.Ask, request))

	select {
	case response, answered := <-answer:
		c.mu.Lock()
		defer c.mu.Unlock()
		switch {
		case !answered && c.dismissal == link.Broken:
			return response, errBusy
		case !answered:
			return response, hosted.ErrMoved
		case response.Status == 0:
			return response, errNoAnswer
		}
		return response, nil
	case <-ctx.Done():
		return message.Response{}, ctx.Err()
	}
}

// Screen implements engine.Supervisor. The game sees a poll only if it has code that looks at each.
func (c *conn) Screen(w http.ResponseWriter, r *http.Request) bool {
	if c.terms.Load().Screen || r.Method == http.MethodOptions || r.Header.Get("Upgrade") != "" {
		response, err := c.ask(r.Context(), r)
		switch {
		case err == nil && response.Passed:
			c.addHeaders(w, response.Header)
			return true
		case err == nil && (!c.isClosed() || r.Method == http.MethodOptions):
			c.relay(w, r, response)
			return false
		case !c.isClosed():
			c.front.refuse(w, r, err)
			return false
		}
		// The game no longer knows the session, whose last messages are still to be fetched.
	}
	for _, h := range c.cors {
		w.Header()[h.name] = h.values
	}
	return true
}

// relay answers with the game's own response.
func (c *conn) relay(w http.ResponseWriter, r *http.Request, response message.Response) {
	if r.Method != http.MethodOptions {
		c.front.reportAnswer(r, response)
	}
	if response.Status == http.StatusSwitchingProtocols { // it took the WebSocket, and then no session
		http.Error(w, "Bad request", http.StatusBadRequest)
		return
	}
	c.addHeaders(w, response.Header)
	for _, name := range []string{"Content-Type", "Content-Encoding"} {
		w.Header()[name] = response.Header[name]
	}
	w.WriteHeader(response.Status)
	_, _ = w.Write(response.Body) // the client may be gone
}

// addHeaders adds those of the game's that are not about its own body or connection.
func (c *conn) addHeaders(w http.ResponseWriter, from http.Header) {
	for name, values := range from {
		switch name {
		case "Connection", "Keep-Alive", "Upgrade", "Date", "Content-Type", "Content-Length", "Content-Encoding", "Sec-Websocket-Accept", "Sec-Websocket-Extensions":
		default:
			if !c.front.config.Origins || !isCORS(name) {
				w.Header()[name] = append(w.Header()[name], values...)
			}
		}
	}
}

func isCORS(header string) bool { return strings.HasPrefix(header, "Access-Control-") }
