package edge

import (
	"strings"
	"sync"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/refusal"
)

// maxRemembered is how many lines of one message are kept apart. Clients choose the names of events.
const maxRemembered = 200

// once remembers what has been logged.
type once struct {
	log *zap.Logger // not sampled, since a line that is skipped would never come again

	mu     sync.Mutex
	logged map[string]map[line]bool // by message
}

type line struct{ event, cause string }

// WarnOnce logs a fault in a game's use of an event, once for each event and cause.
// Past 200 of those for one message, the rest go to the sampled log.
func (e *Edge) WarnOnce(message, event string, cause error) {
	o, l := &e.once, line{refusal.Clip(event), cause.Error()}
	o.mu.Lock()
	defer o.mu.Unlock()
	log := o.log
	switch lines := o.logged[message]; {
	case lines[l]:
		return
	case len(lines) == maxRemembered:
		log = e.Log
	case lines == nil:
		o.logged[message] = map[line]bool{}
		fallthrough
	default:
		o.logged[message][line{strings.Clone(l.event), l.cause}] = true
	}
	log.Warn(message, zap.String("event", l.event), zap.String("cause", l.cause))
}
