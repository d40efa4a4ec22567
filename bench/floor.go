package main

import (
	"bytes"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// serveFloor costs what the kernel asks of any server for this traffic: it
// reads every input and drops it, and writes the same ready bytes to each player in each tick.
// With a certificate, it encrypts them for each.
func serveFloor(address, certificateFile, keyFile string) error {
	const payload = 200
	frame := append([]byte{0x81, 126, 0, payload, '4', '2'}, bytes.Repeat([]byte{' '}, payload-2)...)
	script := [][]string{ // what is sent after each message of a joining client
		{"40"},
		{`42["network-dict",` + string(must(os.ReadFile("network.json"))) + "]"},
		{"42[1,{}]", `42[2,{"1":32,"2":32,"3":32,"4":1,"6":[{"3":[[1,"00001","player"]]}]}]`},
	}
	var mu sync.Mutex
	var connections []net.Conn
	go func() {
		for range time.Tick(time.Second / 20) {
			mu.Lock()
			for _, connection := range connections {
				_, _ = connection.Write(frame) // it has left
			}
			mu.Unlock()
		}
	}()
	upgrader := websocket.Upgrader{ReadBufferSize: 256, WriteBufferPool: new(sync.Pool)}
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, err := upgrader.Upgrade(w, r, nil)
		if err != nil {
			return
		}
		say := func(packet string) { _ = ws.WriteMessage(websocket.TextMessage, []byte(packet)) } // the bot reports a failure
		say("0{}")
		for _, answers := range script {
			_, _, err = ws.NextReader()
			for _, answer := range answers {
				say(answer)
			}
		}
		mu.Lock()
		defer mu.Unlock()
		connections = append(connections, ws.NetConn())
		go func() {
			for err == nil {
				_, _, err = ws.NextReader()
			}
		}()
	})
	if certificateFile != "" {
		return http.ListenAndServeTLS(address, certificateFile, keyFile, handler)
	}
	return http.ListenAndServe(address, handler)
}
