package rooms

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

const (
	answerWithin = time.Second
	tapLasts     = 5 * time.Second // after it was last read
	tapKeeps     = 100             // packets
)

// Ask puts an operator's question to a node, which may be this one.
func (h *Hub) Ask(ctx context.Context, node string, q host.Question) (a host.Answer, err error) {
	ctx, cancel := context.WithTimeout(ctx, 2*answerWithin)
	defer cancel()
	if node == h.config.Store.Node() {
		return h.answer(ctx, q), nil
	}
	if h.config.Bus == nil {
		return a, fmt.Errorf("there is no node %q", node)
	}
	p, id, reply := h.peer(node), h.lastLink.Add(1), make(chan []byte, 1)
	question, _ := json.Marshal(q) // it holds nothing that can fail
	p.mu.Lock()
	p.questions[id] = reply
	p.sendLocked(writer{}.int(recordQuestion).number(id).bytes(question))
	p.mu.Unlock()
	defer func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		delete(p.questions, id)
	}()
	select {
	case answer := <-reply:
		return a, json.Unmarshal(answer, &a)
	case <-ctx.Done():
		return a, fmt.Errorf("node %q does not answer", node)
	}
}

func (p *peer) receiveInquiry(kind int, id uint64, body []byte) {
	if kind == recordAnswer {
		p.mu.Lock()
		defer p.mu.Unlock()
		select {
		case p.questions[id] <- body:
		default:
		}
		return
	}
	var q host.Question
	if json.Unmarshal(body, &q) == nil {
		p.hub.spawn(func() {
			answer, _ := json.Marshal(p.hub.answer(p.hub.ctx, q)) // its JSON is what was sent to clients
			p.send(writer{}.int(recordAnswer).number(id).bytes(answer))
		})
	}
}

// answer leaves out a room that does not reply in time, as one that is waiting for the database to open.
func (h *Hub) answer(ctx context.Context, q host.Question) host.Answer {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	h.mu.Lock()
	a, names := host.Answer{Connected: len(h.sessions), Rooms: []host.RoomStatus{}}, slices.Collect(maps.Keys(h.rooms))
	h.mu.Unlock()
	if q.Room != nil {
		names = []host.Room{*q.Room}
	}
	replies := make(chan func(), len(names))
	for _, name := range names {
		h.post(name, false, func(r *room) {
			if r == nil {
				replies <- func() {}
				return
			}
			status := host.RoomStatus{Room: name, Players: len(r.members), Tick: r.world.Tick(), TickMicros: r.lastTick.Microseconds(), Bytes: r.bytesSent}
			picture := r.inspect(q)
			replies <- func() { a.Rooms, a.Picture = append(a.Rooms, status), picture }
		})
	}
	for range names {
		select {
		case add := <-replies:
			add()
		case <-ctx.Done():
		}
	}
	slices.SortFunc(a.Rooms, func(x, y host.RoomStatus) int { return strings.Compare(x.Room.String(), y.Room.String()) })
	return a
}

func (r *room) inspect(q host.Question) *host.Picture {
	if q.Room == nil {
		return nil
	}
	ground := r.world.Map()
	picture := &host.Picture{Width: ground.Width, Height: ground.Height, Entities: []host.Figure{}}
	if q.Terrain {
		picture.Blocked = make([]byte, (len(ground.Blocked)+7)/8)
		for i, blocked := range ground.Blocked {
			if blocked {
				picture.Blocked[i/8] |= 1 << (i % 8)
			}
		}
	}
	for _, t := range [...]world.Type{world.TypeUsable, world.TypeItem, world.TypeMonster, world.TypePlayer} {
		for e := range r.world.Entities(t) {
			m := r.byCharacter[e.Character()]
			picture.Entities = append(picture.Entities, host.Figure{
				ID: e.ID(), Type: t.String(), X: e.Tile().X, Y: e.Tile().Y, Name: e.Name(), State: e.State(),
				Character: e.Character(), Dropped: m != nil && m.link == nil,
			})
		}
	}
	switch m := r.byCharacter[q.Character]; {
	case m == nil:
	case q.Kick:
		r.log.Info("an operator kicked a player")
		m.dismiss(kicked)
		m.keepUntil = time.Time{}
	default:
		if m.tap == nil {
			m.tap = new(tap)
		}
		picture.Packets = m.tap.read(q.After)
	}
	return picture
}

// tap keeps the latest packets of a player whom an operator watches.
type tap struct {
	packets []host.Packet
	count   int
	until   time.Time
}

func (t *tap) read(after int) []host.Packet {
	t.until = time.Now().Add(tapLasts)
	if after > t.count { // the number is from an earlier stay
		after = 0
	}
	return slices.Clone(t.packets[max(0, len(t.packets)-(t.count-after)):])
}

func (t *tap) note(packet []byte, up bool) {
	if time.Now().After(t.until) {
		t.packets = nil
		return
	}
	t.count++
	t.packets = append(t.packets[max(0, len(t.packets)+1-tapKeeps):], host.Packet{Number: t.count, Up: up, JSON: slices.Clone(packet)})
}

func (t *tap) noteInput(in *queuedInput) {
	if t == nil {
		return
	}
	packet, err := json.Marshal(struct {
		Sequence int             `json:"sequence,omitempty"`
		Action   string          `json:"action"`
		Value    json.RawMessage `json:"value,omitempty"`
	}{in.Sequence, in.Action, in.Value})
	if err == nil {
		t.note(packet, true)
	}
}
