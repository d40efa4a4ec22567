package rooms

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"go.uber.org/zap"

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
		err = json.Unmarshal(answer, &a)
		return a, err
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
			answer, _ := json.Marshal(p.hub.answer(p.hub.ctx, q)) // it holds nothing that can fail
			p.send(writer{}.int(recordAnswer).number(id).bytes(answer))
		})
	}
}

// report is one room's part of an answer.
type report struct {
	status  host.RoomStatus
	picture *host.Picture
	blocked []bool // its map's own, which never changes
	kicked  bool
}

// answer does not wait long for a room, which may be stuck in a rule or waiting for the database.
func (h *Hub) answer(ctx context.Context, q host.Question) host.Answer {
	ctx, cancel := context.WithTimeout(ctx, answerWithin)
	defer cancel()
	h.mu.Lock()
	a, names := host.Answer{Connected: len(h.sessions), Rooms: []host.RoomStatus{}}, slices.Collect(maps.Keys(h.rooms))
	h.mu.Unlock()
	if q.Room != nil {
		names = []host.Room{*q.Room}
	}
	slices.SortFunc(names, func(x, y host.Room) int { return cmp.Or(cmp.Compare(x.Map, y.Map), x.Instance-y.Instance) })

	replies := make([]chan report, len(names))
	for i, name := range names {
		replies[i] = make(chan report, 1)
		h.post(name, false, func(r *room) {
			if r != nil {
				replies[i] <- r.inspect(q)
			}
			close(replies[i])
		})
	}
	for i, reply := range replies {
		r, open := awaitReport(ctx, names[i], reply)
		if !open {
			continue
		}
		a.Rooms, a.Picture, a.Kicked = append(a.Rooms, r.status), r.picture, r.kicked
		if r.blocked != nil {
			a.Picture.Blocked = packBits(r.blocked) // here, so that a large map does not cost its room a tick
		}
	}
	return a
}

func awaitReport(ctx context.Context, name host.Room, reply <-chan report) (r report, open bool) {
	select {
	case r, open = <-reply:
		return r, open
	case <-ctx.Done():
	}
	select {
	case r, open = <-reply: // another room used the time up
		return r, open
	default:
		return report{status: host.RoomStatus{Room: name, Stalled: true}}, true
	}
}

func packBits(bits []bool) []byte {
	packed := make([]byte, (len(bits)+7)/8)
	for i, set := range bits {
		if set {
			packed[i/8] |= 1 << (i % 8)
		}
	}
	return packed
}

func (r *room) inspect(q host.Question) (reply report) {
	reply.status = host.RoomStatus{Room: r.name, Players: len(r.members), Tick: r.world.Tick(), TickMicros: r.lastTick.Microseconds(), Bytes: r.bytesSent}
	m := r.byCharacter[q.Character]
	switch {
	case q.Room == nil:
	case q.Kick:
		if reply.kicked = m != nil; reply.kicked {
			r.log.Info("an operator kicked a player", zap.Int64("character", m.character))
			m.dismiss(kicked)
			m.keepUntil = time.Time{}
		}
	default:
		reply.picture = r.picture()
		if q.Epoch != r.lease.Epoch {
			reply.blocked = r.world.Map().Blocked
		}
		if m != nil {
			reply.picture.Packets, reply.picture.LastPacket = r.watch(m).since(q.After)
		}
	}
	return reply
}

// picture lists the entities in the order in which to draw them.
func (r *room) picture() *host.Picture {
	ground := r.world.Map()
	picture := &host.Picture{Epoch: r.lease.Epoch, Width: ground.Width, Height: ground.Height, Entities: []host.Figure{}}
	for _, t := range [...]world.Type{world.TypeUsable, world.TypeItem, world.TypeMonster, world.TypePlayer} {
		for e := range r.world.Entities(t) {
			m := r.byCharacter[e.Character()]
			picture.Entities = append(picture.Entities, host.Figure{
				ID: e.ID(), Type: t.String(), X: e.Tile().X, Y: e.Tile().Y, Name: e.Name(),
				Character: e.Character(), Dropped: m != nil && m.link == nil,
			})
		}
	}
	return picture
}

// tap keeps the latest packets of a player whom an operator watches.
type tap struct {
	packets []host.Packet
	count   int
	removal *time.Timer
}

// watch returns a member's tap, which is removed when nobody has asked for it for a while.
func (r *room) watch(m *member) *tap {
	if m.tap != nil {
		m.tap.removal.Reset(tapLasts)
		return m.tap
	}
	t := new(tap)
	t.removal = time.AfterFunc(tapLasts, func() {
		r.mailbox.post(func(r *room) {
			if r != nil && m.tap == t {
				m.tap = nil
			}
		})
	})
	m.tap = t
	return t
}

func (t *tap) since(last int) (packets []host.Packet, count int) {
	if last < 0 || last > t.count { // it is from an earlier tap
		last = 0
	}
	return slices.Clone(t.packets[max(0, len(t.packets)-(t.count-last)):]), t.count
}

func (t *tap) note(packet []byte, up bool) {
	t.count++
	t.packets = append(t.packets[max(0, len(t.packets)+1-tapKeeps):], host.Packet{Up: up, JSON: string(packet)})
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
