package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

const (
	echoEvery  = 5 * time.Millisecond // on average
	echoWarmUp = time.Second
)

// timeEchoes returns the median and the p99, in µs, of the round trip of an event that the server acknowledges at once.
// It sends at random moments and without waiting for answers, so a stall counts for as long as it lasts.
func timeEchoes(endpoint string) []float64 {
	ws, _, err := websocket.DefaultDialer.Dial(endpoint, nil) //nolint:bodyclose // the library has closed it
	check(err)
	defer ws.Close()
	began, end := time.Now(), echoWarmUp+*duration
	check(ws.SetReadDeadline(began.Add(end + time.Minute)))

	var writing sync.Mutex
	write := func(packet string) {
		writing.Lock()
		defer writing.Unlock()
		_ = ws.WriteMessage(websocket.TextMessage, []byte(packet)) // the next read fails too
	}
	// An event's ack id is the time at which it was sent, in µs.
	send := func() {
		for sent := time.Duration(0); sent < end; time.Sleep(rand.N(2 * echoEvery)) {
			sent = time.Since(began)
			write(fmt.Sprintf(`42%d["echo"]`, sent.Microseconds()))
		}
	}

	var trips []float64
	for {
		_, message, err := ws.ReadMessage()
		check(err)
		now := time.Since(began).Microseconds()
		switch packet := string(message); {
		case strings.HasPrefix(packet, "0"):
			write(`40{"map":"map0"}`)
		case strings.HasPrefix(packet, "40"):
			go send()
		case packet == "2":
			write("3")
		case strings.HasPrefix(packet, "43"):
			sent := must(strconv.ParseInt(strings.TrimSuffix(packet[2:], "[]"), 10, 64))
			if sent >= echoWarmUp.Microseconds() {
				trips = append(trips, float64(now-sent))
			}
			if sent >= end.Microseconds() {
				slices.Sort(trips)
				return []float64{trips[len(trips)/2], trips[len(trips)*99/100]}
			}
		}
	}
}
