package link

import "sync"

// Put copies a message into a stream's inputs. It refuses none, so the two ends must agree on how much may wait.
func (l *Link) Put(parts ...[]byte) {
	l.Inputs.put(parts)
	l.announce()
}

// News names the streams that have inputs or have ended, for a reader that does not
// look at each in turn. It is safe for concurrent use, under any lock.
type News struct {
	// Ready has a value while there may be something to Take.
	Ready chan struct{}
	// Notify, if set, is called in its place. It must not block.
	Notify func()

	mu    sync.Mutex
	links []uint64
}

// NewNews returns news of no stream.
func NewNews() *News { return &News{Ready: make(chan struct{}, 1)} }

type listener struct {
	news *News
	id   uint64
}

// ReportTo has a stream named by id whenever it has news, and once now.
func (l *Link) ReportTo(news *News, id uint64) {
	l.listener.Store(&listener{news, id})
	l.announce()
}

func (l *Link) announce() {
	if to := l.listener.Load(); to != nil {
		to.news.mu.Lock()
		to.news.links = append(to.news.links, to.id)
		to.news.mu.Unlock()
		to.news.Wake()
	}
}

// Wake makes the news Ready, for a reader that has other work too.
func (n *News) Wake() {
	if n.Notify != nil {
		n.Notify()
		return
	}
	select {
	case n.Ready <- struct{}{}:
	default:
	}
}

// Take returns the ids since the last call, some perhaps more than once. It keeps spare for the next.
func (n *News) Take(spare []uint64) (ids []uint64) {
	n.mu.Lock()
	defer n.mu.Unlock()
	ids, n.links = n.links, spare[:0]
	return ids
}
