package rooms_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/tidwall/gjson"

	"github.com/tilewire/tilewire/internal/bot"
	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/link"
	"github.com/tilewire/tilewire/world"
)

// transport takes from the network only when it is asked to.
type transport struct {
	send    func(packet string)
	receive func() (packets []string)
}

func overWebSocket(g *game) transport {
	dialer := websocket.Dialer{NetDialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil { // as over a slow link, where no buffer at this end hides the lag
			err = conn.(*net.TCPConn).SetReadBuffer(32 << 10)
		}
		return conn, err
	}}
	ws, _, err := dialer.Dial(g.endpoint, nil)
	if err != nil {
		g.t.Fatal(err)
	}
	g.t.Cleanup(func() { ws.Close() })
	return transport{
		send: func(packet string) { ws.WriteMessage(websocket.TextMessage, []byte(packet)) },
		receive: func() []string {
			ws.SetReadDeadline(time.Now().Add(patience))
			_, packet, err := ws.ReadMessage()
			if err != nil {
				g.t.Fatal(err)
			}
			return []string{string(packet)}
		},
	}
}

func overPolling(g *game) transport {
	client := &http.Client{Timeout: patience, Transport: &http.Transport{DisableKeepAlives: true}}
	body := func(response *http.Response, err error) string {
		if err != nil || response.StatusCode != http.StatusOK {
			g.t.Fatal(response, err)
		}
		defer response.Body.Close()
		return string(must(io.ReadAll(response.Body)))
	}
	url := g.url + "/socket.io/?EIO=4&transport=polling"
	url += "&sid=" + gjson.Get(body(client.Get(url))[1:], "sid").Str
	return transport{
		send:    func(packet string) { body(client.Post(url, "text/plain", strings.NewReader(packet))) },
		receive: func() []string { return strings.Split(body(client.Get(url)), "\x1e") },
	}
}

// slowReader applies one event at a time.
type slowReader struct {
	transport
	*bot.Mirror
	t      *testing.T
	unread []string
}

func (s *slowReader) next(prefix string) string {
	for {
		if len(s.unread) == 0 {
			s.unread = s.receive()
		}
		packet, found := strings.CutPrefix(s.unread[0], prefix)
		if s.unread = s.unread[1:]; found {
			return packet
		}
	}
}

func (s *slowReader) read() {
	if err := s.Apply(s.next("42")); err != nil {
		s.t.Fatal(err)
	}
}

// watchEveryTick reads for a player until the test ends, and fails it if a tick is left out.
func watchEveryTick(t *testing.T, p *player) (tick *atomic.Int64) {
	tick = new(atomic.Int64)
	tick.Store(int64(p.Tick))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for _, err := p.Read(); err == nil; _, err = p.Read() {
			if last := tick.Swap(int64(p.Tick)); p.Tick != int(last)+1 || p.MapInits != 1 {
				t.Errorf("the healthy player got tick %d after %d, with %d map inits", p.Tick, last, p.MapInits)
			}
		}
	}()
	t.Cleanup(func() {
		p.Close()
		<-done
	})
	return tick
}

func awaitTicks(t *testing.T, tick *atomic.Int64, n int64) {
	t.Helper()
	target := tick.Load() + n
	eventually(t, "the room ticks on", func() bool { return tick.Load() >= target })
}

func chatter(bytes int) func(*world.World) {
	text := strings.Repeat("x", bytes)
	return func(w *world.World) { w.Announce(world.Event{Kind: "chat", Text: text}) }
}

func TestASlowReaderSkipsToThePresent(t *testing.T) {
	const tickBytes, maxLagTicks = 2000, 15
	for name, open := range map[string]func(*game) transport{"WebSocket": overWebSocket, "polling": overPolling} {
		t.Run(name, func(t *testing.T) {
			g := startGame(t, func(c *setup) {
				c.MaxLag = maxLagTicks * time.Second / time.Duration(c.TickRate)
				c.Rules.OnTick(chatter(tickBytes))
			})
			tick := watchEveryTick(t, g.join())
			d := must(bot.ParseDictionary(string(g.dictionary.JSON())))
			slow := &slowReader{transport: open(g), Mirror: bot.NewMirror(d), t: t}
			slow.send("40")
			slow.next("40")
			slow.send("42[1]")
			for slow.Token == "" {
				slow.read()
			}

			for g.counts.events[inspect.FellBehind].Load() == 0 { // at half the stream's rate
				awaitTicks(t, tick, 2)
				slow.read()
			}
			slow.send("42[3," + d.Input(1, "mint", "5") + "]")
			awaitTicks(t, tick, 12*maxLagTicks) // stopped
			backlog := g.io.Stats().BacklogBytes
			awaitTicks(t, tick, 2*maxLagTicks)
			if later := g.io.Stats().BacklogBytes; later > backlog+maxLagTicks*tickBytes {
				t.Errorf("the backlog grew from %d to %d bytes", backlog, later)
			}

			present, read := int(tick.Load()), 0
			for skipped := present - slow.Tick; slow.Tick <= present || slow.coins() != 5; read++ {
				if slow.read(); read > skipped {
					t.Fatalf("it was sent all the %d ticks that it had missed", skipped)
				}
			}
			if slow.MapInits < 2 || slow.Sequence != 1 {
				t.Errorf("it resumed with %d map inits, at sequence %d", slow.MapInits, slow.Sequence)
			}
		})
	}
}

func (s *slowReader) coins() int { return s.Inventory[1][1] }

func TestAFloodIsRefusedAndItsLastInputAnswered(t *testing.T) {
	const flood = 10_000
	g := startGame(t, func(c *setup) { c.Rules.OnTick(chatter(1)) })
	watchEveryTick(t, g.join())
	p := g.join()
	d := must(bot.ParseDictionary(string(g.dictionary.JSON())))
	var inputs []string
	for i := range flood {
		inputs = append(inputs, d.Input(i+1, "moveTo", "[5,5]"))
	}
	p.Emit(fmt.Sprintf("[3,[%s]]", strings.Join(inputs, ",")))
	p.until(func() bool { return p.Sequence == flood })
	tooFast := 0
	for _, reason := range p.refused {
		if reason == "too-fast" {
			tooFast++
		}
	}
	if tooFast == 0 || p.refused[link.MaxInputs] != "" {
		t.Errorf("%d were refused as too fast, and input %d as %q", tooFast, link.MaxInputs, p.refused[link.MaxInputs])
	}
}

func TestAnOversizeInputIsRefusedAndThePlayerStays(t *testing.T) {
	p := startGame(t, nil).join()
	if reason := p.do("chat", `"`+strings.Repeat("x", link.MaxInputBytes)+`"`); reason != "invalid" || p.do("stop", "1") != "" {
		t.Errorf("it was refused as %q", reason)
	}
}

func TestAPanickingHookHarmsNoOtherMap(t *testing.T) {
	g := startGame(t, func(c *setup) {
		c.Maps["cursed"] = field("cursed", 8)
		c.Rules.OnTick(func(w *world.World) {
			if w.Map().Name == "cursed" {
				panic("the curse strikes")
			}
		})
	})
	for _, p := range []*player{g.join("map", "cursed"), g.join()} {
		p.do("moveTo", "[2,1]")
		p.until(func() bool { return p.Self.Tile.X == 2 })
	}
	logged := g.logs.FilterMessage("a game rule panicked").All()
	if len(logged) == 0 || g.counts.events[inspect.RulePanicked].Load() == 0 {
		t.Fatal("it was not both logged and counted")
	}
	fields := logged[0].ContextMap()
	if text := fmt.Sprint(fields["error"]); fields["room"] != "cursed#1" || !strings.Contains(text, "the curse strikes") || !strings.Contains(text, "overload_test.go") {
		t.Errorf("the log lacks the room, the cause or the stack: %v", fields)
	}
}
