package runner

import "github.com/tilewire/tilewire/internal/link"

const (
	// keptBytes is the most memory for inputs that a room keeps between steps.
	keptBytes = 16 << 10
	// eventsAtOnce bounds what one step can cause, before the room can pause or flush.
	eventsAtOnce = 256
)

// streams is an event room's links. It turns what they bring into events.
type streams struct {
	// open never changes during a step, so that it can be read beside one that is stuck.
	open      map[int64]stream
	last      int64
	dismissed map[int64]bool // and still in open
	news      link.News
	newsRead  []uint64

	events   []Event // of the next step
	data     []byte  // backs those of its messages
	leftOver bool    // the last step did not take them all

	unflushed bool
	bytesSent int64
}

type stream struct {
	*link.Link
	heard bool // a step has had a message of it
}

func (s *streams) attach(l *link.Link) {
	if s.open == nil {
		s.open = map[int64]stream{}
	}
	s.last++
	s.open[s.last] = stream{Link: l}
	l.ReportTo(&s.news, uint64(s.last))
}

func (s *streams) find(id int64) (found stream, ok bool) {
	found, ok = s.open[id]
	return found, ok && !s.dismissed[id]
}

func (s *streams) add(e Event) { s.events = append(s.events, e) }

// collect completes the next step's events with what each stream has brought since the last.
func (s *streams) collect() []Event {
	if !s.leftOver {
		s.readNews()
	}
	return s.events[:min(len(s.events), eventsAtOnce)]
}

func (s *streams) readNews() {
	s.newsRead = s.news.Take(s.newsRead)
	for _, number := range s.newsRead {
		id := int64(number)
		from, ok := s.find(id)
		if !ok {
			continue
		}
		ending := from.Ending() // read before the inputs, so that the last of them count
		from.Inputs.Drain(func(in link.Input) {
			start := len(s.data)
			s.data = append(s.data, in.Value...)
			if !from.heard {
				from.heard = true
				s.open[id] = from
			}
			s.add(Event{Message, id, s.data[start:]})
		})
		switch ending {
		case link.Open:
			continue
		case link.Left:
			s.add(Event{Kind: HungUp, ID: id})
		default:
			s.add(Event{Kind: Cut, ID: id})
		}
		delete(s.open, id)
	}
}

func (s *streams) endStep() {
	for id := range s.dismissed {
		delete(s.open, id)
	}
	s.dismissed = nil
	if s.leftOver { // the news has waited for these
		s.news.Wake()
	}
	s.leftOver = len(s.events) > eventsAtOnce
	if s.leftOver {
		s.events = s.events[eventsAtOnce:]
		s.news.Wake()
		return
	}
	clear(s.events)
	s.events, s.data = s.events[:0], s.data[:0]
	if cap(s.data) > keptBytes {
		s.events, s.data = nil, nil
	}
}

func (s *streams) send(id int64, frame link.Frame) {
	if to, ok := s.find(id); ok {
		s.unflushed, s.bytesSent = true, s.bytesSent+int64(len(frame.Data))
		to.Client.Deliver(to.Link, frame)
	}
}

func (s *streams) dismiss(id int64, why link.Dismissal) {
	if to, ok := s.find(id); ok {
		if s.dismissed == nil {
			s.dismissed = map[int64]bool{}
		}
		s.dismissed[id] = true
		to.Dismiss(why)
	}
}
