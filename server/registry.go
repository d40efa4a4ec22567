package server

import (
	"container/list"
	"slices"
	"strings"
	"sync"
)

const (
	// A client can make no namespace with a longer name,
	maxNamespaceName = 200
	// and join none of those that clients make once it is in this many.
	maxNamespacesJoined = 100
)

// A registry has a server's namespaces.
type registry struct {
	mu       sync.RWMutex
	byName   map[string]*Namespace
	patterns []pattern
	onDemand int       // how many clients have made
	vacant   list.List // those of them with no socket, the longest empty first
	deleted  []func()  // handlers of OnDelete that have yet to run
}

type pattern struct {
	match func(name string) bool
	setUp func(*Namespace)
}

// A listing is what the registry knows of a namespace, under its lock.
type listing struct {
	onDemand  bool // a client made it
	unmatched bool // the patterns have yet to set it up
	occupants int  // sockets, from before middleware until after their disconnect handlers
	vacancy   *list.Element
}

func withSlash(name string) string { return "/" + strings.TrimPrefix(name, "/") }

// Of returns the namespace of that name, and makes it if it is new.
func (srv *Server) Of(name string) *Namespace {
	name = withSlash(name)
	r := &srv.namespaces
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byName[name] == nil {
		r.byName[name] = newNamespace(srv, name)
		r.byName[name].listing.unmatched = len(r.patterns) > 0
	}
	return r.byName[name]
}

// OfMatching lets clients make namespaces. When one asks for a name that is new, the first
// match that takes it makes the namespace, and its setUp adds middleware and handlers.
// Both run on the server's loop, before any middleware has seen the client.
//
//	io.OfMatching(regexp.MustCompile(`^/table-\d+$`).MatchString, func(n *server.Namespace) { … })
//
// A namespace that [Server.Of] makes later is offered in the same way, when its first client comes.
// One that a client made stays until [Server.DeleteNamespace], or until it is empty and
// [Limits.Namespaces] needs its place. Its name has at most 200 bytes, and a connection
// that is in 100 namespaces can join no such one.
func (srv *Server) OfMatching(match func(name string) bool, setUp func(*Namespace)) {
	r := &srv.namespaces
	r.mu.Lock()
	defer r.mu.Unlock()
	r.patterns = append(r.patterns, pattern{match, setUp})
}

// DeleteNamespace disconnects a namespace's sockets on this node, as [Socket.Disconnect] does, and
// forgets it. Its name may be used again, for a new one. The default namespace cannot be deleted.
func (srv *Server) DeleteNamespace(name string) {
	if name = withSlash(name); name == "/" {
		srv.edge.Log.Error("the default namespace cannot be deleted")
		return
	}
	r := &srv.namespaces
	r.mu.Lock()
	n := r.byName[name]
	if n != nil {
		r.remove(n)
	}
	r.mu.Unlock()
	if n != nil {
		for _, s := range n.All().Sockets() {
			s.Disconnect()
		}
		srv.Post(srv.runOnDelete)
	}
}

// OnDelete adds a handler that runs on the server's loop once the namespace is deleted,
// and before [Server.OfMatching] sets up another of its name. It is the place to stop timers.
func (n *Namespace) OnDelete(handler func()) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.deleted {
		n.server.Post(handler)
	} else {
		n.onDelete = append(n.onDelete, handler)
	}
}

// remove needs the lock, and runOnDelete must follow.
func (r *registry) remove(n *Namespace) {
	delete(r.byName, n.name)
	if relay := n.server.relay; relay != nil {
		relay.Forget(n.name)
	}
	if r.occupy(n); n.listing.onDemand { // for good, so that it is never vacant again
		r.onDemand--
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	r.deleted = append(r.deleted, n.onDelete...)
	n.deleted, n.onDelete = true, nil
}

// runOnDelete runs the handlers of OnDelete that are due, on the loop.
func (srv *Server) runOnDelete() {
	r := &srv.namespaces
	r.mu.Lock()
	handlers := r.deleted
	r.deleted = nil
	r.mu.Unlock()
	for _, handler := range handlers {
		srv.safely(handler)
	}
}

func (srv *Server) namespace(name string) *Namespace {
	r := &srv.namespaces
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.byName[name]
}

// occupy needs the lock.
func (r *registry) occupy(n *Namespace) {
	l := &n.listing
	if l.occupants++; l.vacancy != nil {
		r.vacant.Remove(l.vacancy)
		l.vacancy = nil
	}
}

// vacate undoes an enter.
func (r *registry) vacate(n *Namespace) {
	r.mu.Lock()
	defer r.mu.Unlock()
	l := &n.listing
	if l.occupants--; l.occupants == 0 && l.onDemand {
		l.vacancy = r.vacant.PushBack(n)
	}
}

// enter finds or makes the namespace that a client asks for, and keeps a place in it. It runs on the reader.
func (c *conn) enter(name string) (n *Namespace, err error) {
	srv, r := c.server, &c.server.namespaces
	c.mu.Lock()
	crowded := len(c.sockets) >= maxNamespacesJoined
	c.mu.Unlock()

	r.mu.Lock()
	n, patterns := r.byName[name], r.patterns
	switch {
	case n == nil && (len(patterns) == 0 || len(name) > maxNamespaceName):
		err = errNoNamespace
	case crowded && (n == nil || n.listing.onDemand):
		err = errNamespaces
	case n != nil && !n.listing.unmatched:
		r.occupy(n)
	default:
		n = nil
	}
	r.mu.Unlock()

	if n == nil && err == nil {
		done := make(chan struct{})
		err = errPanicked
		srv.Post(func() {
			defer close(done)
			n, err = srv.match(name, patterns)
		})
		<-done
	}
	return n, err
}

// match is enter's part on the loop. If the game's code panics, the next client's call tries again.
func (srv *Server) match(name string, patterns []pattern) (*Namespace, error) {
	r := &srv.namespaces
	at := slices.IndexFunc(patterns, func(p pattern) bool { return p.match(name) })
	n, fresh, err := srv.reserve(name, at >= 0)
	if err != nil || !fresh {
		return n, err
	}
	ready := false
	defer func() {
		if !ready && n.listing.onDemand {
			srv.DeleteNamespace(name) // so that the next try starts afresh
		}
	}()
	srv.runOnDelete()
	if at >= 0 {
		patterns[at].setUp(n)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	n.listing.unmatched, ready = false, true
	return n, nil
}

// reserve keeps a place in a namespace, which it makes if allowed. It is fresh if it has yet to be set up.
func (srv *Server) reserve(name string, allowed bool) (n *Namespace, fresh bool, err error) {
	r := &srv.namespaces
	r.mu.Lock()
	defer r.mu.Unlock()
	if n = r.byName[name]; n == nil {
		switch full := r.onDemand >= srv.options.Limits.Namespaces; {
		case !allowed:
			return nil, false, errNoNamespace
		case full && r.vacant.Len() == 0:
			return nil, false, errNamespaces
		case full:
			r.remove(r.vacant.Front().Value.(*Namespace))
		}
		n = newNamespace(srv, name)
		n.listing = listing{onDemand: true, unmatched: true}
		r.byName[name] = n
		r.onDemand++
	}
	r.occupy(n)
	return n, n.listing.unmatched, nil
}
