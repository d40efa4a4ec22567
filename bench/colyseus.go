package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"

	"github.com/gorilla/websocket"
	"github.com/vmihailenco/msgpack/v5"

	"github.com/tilewire/tilewire/internal/bot"
)

// The first byte of a Colyseus message, and the type of the peer's own.
const (
	codeJoinRoom = 10
	codeRoomData = 13
	typeWalk     = 1
)

// colyseusWalker counts the state patches, and reads only the answers to its inputs.
type colyseusWalker struct {
	ws       *websocket.Conn
	ground   *ground
	sequence int
	message  bytes.Buffer
}

func colyseusWalkers(p *process, maps []string, g *ground) joiner {
	return func(ctx context.Context, n int) (bot.Bot, error) {
		ws, err := joinColyseus(ctx, p, "joinOrCreate/walking", fmt.Sprintf(`{"map":%q}`, maps[n%len(maps)]))
		return &colyseusWalker{ws: ws, ground: g}, err
	}
}

// joinColyseus asks the matchmaker for a seat by a method and a room's name, and takes it.
func joinColyseus(ctx context.Context, p *process, request, options string) (*websocket.Conn, error) {
	response, err := http.Post(p.url+"/matchmake/"+request, "application/json", strings.NewReader(options))
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reserved struct{ ProcessID, RoomID, SessionID string }
	if err := json.NewDecoder(response.Body).Decode(&reserved); err != nil {
		return nil, err
	}
	url := strings.Replace(p.url, "http", "ws", 1) + "/" + reserved.ProcessID + "/" + reserved.RoomID + "?sessionId=" + reserved.SessionID
	ws, _, err := websocket.DefaultDialer.DialContext(ctx, url, nil) //nolint:bodyclose // the library has
	if err != nil {
		return nil, err
	}
	_, greeting, err := ws.ReadMessage()
	if err != nil {
		return nil, err
	}
	if !bytes.HasPrefix(greeting, []byte{codeJoinRoom}) {
		return nil, fmt.Errorf("the room answered %q", greeting)
	}
	return ws, ws.WriteMessage(websocket.BinaryMessage, []byte{codeJoinRoom})
}

func (w *colyseusWalker) Act() (int, error) {
	g := w.ground
	tile := rand.N(len(g.walls))
	for g.walls[tile] != 0 {
		tile = rand.N(len(g.walls))
	}
	w.sequence++
	input := must(msgpack.Marshal([]int{w.sequence, tile % g.side, tile / g.side}))
	return w.sequence, w.ws.WriteMessage(websocket.BinaryMessage, append([]byte{codeRoomData, typeWalk}, input...))
}

func (w *colyseusWalker) Hear() (heard bot.Heard, err error) {
	_, message, err := w.ws.NextReader()
	if w.message.Reset(); err == nil {
		_, err = w.message.ReadFrom(message)
	}
	if answer, found := bytes.CutPrefix(w.message.Bytes(), []byte{codeRoomData, typeWalk}); found {
		err = msgpack.Unmarshal(answer, &heard.Handled)
	}
	heard.Bytes = w.message.Len()
	return heard, err
}

func (w *colyseusWalker) Leave() { _ = w.ws.Close() }
