package edge

import (
	"maps"
	"net/http"
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/stall"
)

// Counts counts by name. It is safe for concurrent use.
type Counts struct {
	mu     sync.Mutex
	byName map[string]uint64
}

// Add counts one more.
func (c *Counts) Add(name string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.byName == nil {
		c.byName = map[string]uint64{}
	}
	c.byName[name]++
}

// Read returns a copy, which is never nil.
func (c *Counts) Read() map[string]uint64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	all := map[string]uint64{}
	maps.Copy(all, c.byName)
	return all
}

// Limited notes that a limit has acted on a client.
func (e *Edge) Limited(limit, address string) {
	e.Refusals.Add(limit)
	e.Log.Warn("a client reached Limits."+limit, zap.String("address", address))
}

// Stalled notes that a request was closed because it made no progress.
func (e *Edge) Stalled(r *http.Request) {
	e.Refusals.Add(stall.Limit)
	e.Log.Warn("closed a request whose client stopped sending or reading",
		zap.String("address", e.Address(r)), zap.String("path", Clip(r.URL.Path)))
}
