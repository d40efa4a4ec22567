package edge

import (
	"maps"
	"sync"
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
