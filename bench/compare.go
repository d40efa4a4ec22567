package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

const arenaSize, arenaSide = 50, 32

// english puts commas in the thousands.
var english = message.NewPrinter(language.English)

func inArenas() string { return english.Sprintf("%d players in rooms of %d", *players, arenaSize) }

func roomsOf(players, roomSize int) int { return (players + roomSize - 1) / roomSize }

// contenders play the same walking game.
type contenders struct{ floor, tilewire, packed, node, bun, hosted, colyseus row }

// newContenders gives the flags to each server that it starts.
func newContenders(players, roomSize, side int, flags ...string) contenders {
	game, maps := walkingGame(side, roomsOf(players, roomSize))
	peerArgs := slices.Concat(flags, []string{game})
	tilewireFlags := slices.Concat(flags, []string{"--room-size", strconv.Itoa(roomSize)})
	walk := func(p *process) []float64 { return play(p, players, clickEvery, walkers(p, maps, someCheck)) }
	return contenders{
		floor: row{"floor", func() []float64 {
			p := start(slices.Concat([]string{must(os.Executable())}, flags, []string{"-floor"})...)
			return play(p, players, clickEvery, walkers(p, maps, 0))
		}},
		tilewire: row{"tilewire", func() []float64 { return walk(startTilewire(game, tilewireFlags...)) }},
		packed: row{"tilewire, packed", func() []float64 {
			p := startTilewire(game, tilewireFlags...)
			return play(p, players, clickEvery, walkersWithEncoding("packed", p, maps, someCheck))
		}},
		node:   row{"Node Socket.IO", func() []float64 { return walk(startPeer("socketio", peerArgs...)) }},
		bun:    row{"Bun Socket.IO", func() []float64 { return walk(startOnBun("socketio", peerArgs...)) }},
		hosted: row{"Node, hosted", func() []float64 { return walk(startHosted("socketio", peerArgs...)) }},
		colyseus: row{"Colyseus", func() []float64 {
			p := startPeer("colyseus", peerArgs...)
			return play(p, players, clickEvery, colyseusWalkers(p, maps, pillars(side)))
		}},
	}
}

func (c contenders) cpuAgainstFloor() ratio {
	return ratio{"CPU against the floor", cpuColumn, c.floor.label}
}

func arenas() workload {
	c := newContenders(*players, arenaSize, arenaSide)
	return workload{
		title: inArenas(), columns: playerColumns,
		rows: []row{c.floor, c.tilewire, c.packed, c.bun, c.node, c.hosted, c.colyseus},
		ratios: []ratio{
			c.cpuAgainstFloor(), {"Memory against Node", memoryColumn, c.node.label}, {"Bytes against Colyseus", bytesColumn, c.colyseus.label},
		},
	}
}

func arenasWithTLS() workload {
	c := newContenders(*players, arenaSize, arenaSide, tlsFlags()...)
	return workload{
		title: inArenas() + ", with TLS", columns: playerColumns,
		rows:   []row{c.floor, c.tilewire, c.packed, c.node},
		ratios: []ratio{c.cpuAgainstFloor(), {"CPU against Node", cpuColumn, c.node.label}},
	}
}

func bigMap() workload {
	c := newContenders(*players, *players, 256)
	return workload{
		title: english.Sprintf("%d players on one 256×256 map", *players), columns: playerColumns,
		rows:   []row{c.floor, c.tilewire, c.packed, c.node},
		ratios: []ratio{c.cpuAgainstFloor()},
	}
}

func scale() workload {
	w := workload{title: "tilewire, in rooms of 50", columns: playerColumns, ratios: cpuAgainstFirst}
	for _, players := range []int{200, 2000} {
		w.rows = append(w.rows, row{fmt.Sprint(players, " players"), newContenders(players, arenaSize, arenaSide).tilewire.measure})
	}
	return w
}

func recording() workload {
	with := func(flags ...string) func() []float64 {
		return newContenders(*players, arenaSize, arenaSide, flags...).tilewire.measure
	}
	return workload{title: inArenas(), columns: playerColumns, ratios: cpuAgainstFirst, rows: []row{
		{"not recorded", with()}, {"recorded", with("--record", filepath.Join(scratch, "recordings"))},
	}}
}
