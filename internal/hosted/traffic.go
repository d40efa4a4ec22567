package hosted

import (
	"sync"
	"unicode/utf8"

	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/inspect"
)

// maxNames bounds the event names that are counted apart, each way. So names that a client makes up cannot hide those that the game sends.
const maxNames = 256

type direction int

const (
	down direction = iota
	up
)

// traffic counts messages by their event's name. It is safe for concurrent use.
type traffic [2]struct {
	mu     sync.Mutex
	byName map[string]*inspect.Traffic
}

// labeller follows one sender's messages.
type labeller struct {
	awaiting *inspect.Traffic // the count of the last packet, if that has attachments
}

func (t *traffic) count(l *labeller, way direction, whole []byte, receivers int) {
	table := &t[way]
	table.mu.Lock()
	defer table.mu.Unlock()
	counted := l.awaiting
	if whole[0] == message.Text || counted == nil {
		h := readHead(whole)
		if counted = table.byName[string(h.label)]; counted == nil {
			counted = t.add(way, h.label)
		}
		counted.Messages += int64(receivers)
		if l.awaiting = nil; h.Attachments > 0 {
			l.awaiting = counted
		}
	}
	counted.Bytes += int64(receivers * len(whole[1:]))
}

// add needs the direction's lock.
func (t *traffic) add(way direction, label []byte) *inspect.Traffic {
	table := &t[way]
	if table.byName == nil {
		table.byName = map[string]*inspect.Traffic{}
	}
	if len(table.byName) >= maxNames || !utf8.Valid(label) {
		label = labelOther
	}
	if table.byName[string(label)] == nil {
		table.byName[string(label)] = &inspect.Traffic{Event: string(label), Up: way == up}
	}
	return table.byName[string(label)]
}

func (t *traffic) read() (all []inspect.Traffic) {
	for way := range t {
		t[way].mu.Lock()
		for _, counted := range t[way].byName {
			all = append(all, *counted)
		}
		t[way].mu.Unlock()
	}
	return all
}
