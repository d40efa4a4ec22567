package main

import (
	"encoding/json"
	"fmt"
	"image"
)

// keys times what a player feels, with the JavaScript client. Each row is a median of many presses, so it takes one run.
func keys() workload {
	const side, mostPlayers = 32, 24
	open := &ground{side: side, walls: make([]int, side*side)}
	open.place("spawn", image.Rect(side/2, side/2, side/2+1, side/2+1), nil)
	game, maps := open.game(min(*players, mostPlayers), nil)

	w := workload{title: "From a key to drawn movement", once: true, columns: []string{
		"Own player, median ms", "Own player, p95", "On another client, median ms", "On another client, p95", "Presses", "Presses pulled back",
	}}
	for _, roundTrip := range []int{0, 120, 160} {
		for _, predict := range []bool{false, true} {
			label := fmt.Sprintf("Round trip of %d ms", roundTrip)
			if predict {
				label += ", predicted"
			}
			w.rows = append(w.rows, row{label, func() (figures []float64) {
				p := startTilewire(game)
				defer p.stop()
				plan := object{"url": p.url, "maps": maps, "roundTrip": roundTrip, "predict": predict, "duration": duration.Milliseconds() / 2}
				check(json.Unmarshal([]byte(command("node", "bench/keys.mjs", string(must(json.Marshal(plan))))), &figures))
				return figures
			}})
		}
	}
	return w
}
