package hosted

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"github.com/vmihailenco/msgpack/v5"
	"go.uber.org/zap"

	"github.com/tilewire/tilewire/internal/hosted/message"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/runner"
	"github.com/tilewire/tilewire/internal/wire"
)

// Inspect implements runner.Process.
func (c *Copy) Inspect(q inspect.Question) (report runner.Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	status, markers := c.status, []inspect.Marker{}
	report.Status = inspect.RoomStatus{Room: c.id, Bytes: c.bytesSent, Process: &status}
	var chosen *guest
	for _, g := range c.guests {
		if !g.opened || g.ended {
			continue
		}
		if report.Status.Players++; int64(g.number) == q.Character {
			chosen = g
		}
		if q.Room != nil {
			markers = append(markers, inspect.Marker{ID: int(g.number), Type: "connection", Name: g.session, Address: g.address, Character: int64(g.number)})
		}
	}
	switch {
	case q.Room == nil:
	case q.Kick:
		if report.Kicked = chosen != nil; report.Kicked {
			c.log.Info("an operator kicked a connection", zap.String("address", chosen.address))
			c.order(chosen.number, message.Kick, "")
			if status.State == inspect.Hung { // it would hear of it too late
				c.end(chosen)
			}
		}
	default:
		slices.SortFunc(markers, func(a, b inspect.Marker) int { return cmp.Compare(a.ID, b.ID) })
		report.Picture = &inspect.Picture{Entities: markers}
		if chosen != nil {
			if !chosen.tap.IsLive() {
				chosen.tap = new(inspect.Tap)
			}
			report.Picture.Packets, report.Picture.LastPacket = chosen.tap.Read(q.After)
		}
	}
	return report
}

// note gives a message to a tap that is live. It leaves out the data of a connect, which holds the client's credentials.
func note(tap *inspect.Tap, way direction, whole []byte) {
	if !tap.IsLive() {
		return
	}
	h, payload := readHead(whole), whole[1:]
	shown := inspect.Message{Event: string(h.label), Bytes: len(payload)}
	namespace, _, _ := bytes.Cut(h.Namespace, []byte("?")) // older clients put their credentials there
	shown.Namespace = string(namespace[:min(len(namespace), maxName)])
	switch {
	case len(payload) > inspect.MaxShown, h.Type != wire.Event && h.Type != wire.Ack:
	case whole[0] == message.Binary:
		shown.Namespace, shown.Data = msgpackAsJSON(payload)
	default:
		shown.Data = h.Data
	}
	tap.KeepMessage(way == up, shown)
}

// msgpackAsJSON returns no data for a packet that JSON cannot hold.
func msgpackAsJSON(payload []byte) (namespace string, data []byte) {
	var packet struct {
		Namespace string `msgpack:"nsp"`
		Data      any    `msgpack:"data"`
	}
	// Decoding allocates what a length announces, so first see that it is all there.
	if msgpack.NewDecoder(bytes.NewReader(payload)).Skip() == nil && msgpack.Unmarshal(payload, &packet) == nil {
		data, _ = json.Marshal(packet.Data)
	}
	return packet.Namespace, data
}
