package main

import (
	"encoding/json"
	"os"
	"time"
)

var hostingColumns = []string{
	"CPU, µs a player-second", "Node's part", "Resident, MB", "Node's part", "Bytes a player-second", "p99 between frames, ms",
}

// plainAndHosted makes a row for a peer on its own, and one for the same peer under tilewire.
func plainAndHosted(measure func(p *process) []float64, peer string, args ...string) []row {
	return []row{
		{"plain", func() []float64 { return measure(startPeer(peer, args...)) }},
		{"hosted", func() []float64 { return measure(startHosted(peer, args...)) }},
	}
}

// playHosting measures hostingColumns on a server that has just started, and stops it.
func playHosting(p *process, players int, every time.Duration, join joiner) []float64 {
	defer p.stop()
	load := gather(players, every, join)
	defer load.Close()

	load.Measure()
	all, node := p.family.cpu(), p.game.cpu()
	p.observe()
	r := report(load)
	perPlayer := 1e6 / float64(players) / r.Seconds
	return []float64{
		(p.family.cpu() - all) * perPlayer, (p.game.cpu() - node) * perPlayer,
		p.family.residentKB() / 1024, p.game.residentKB() / 1024, r.Bytes, r.Gap.P99,
	}
}

func hostedArenas() workload {
	game, maps := walkingGame(arenaSide, roomsOf(*players, arenaSize))
	return workload{title: inArenas(), columns: hostingColumns, ratios: cpuAgainstFirst, rows: plainAndHosted(func(p *process) []float64 {
		return playHosting(p, *players, clickEvery, walkers(p, maps, someCheck))
	}, "socketio", game)}
}

func hostedIOGame() workload {
	return workload{title: "50 players of the .io game", columns: hostingColumns, ratios: cpuAgainstFirst, rows: plainAndHosted(func(p *process) []float64 {
		return playHosting(p, ioPlayers, steerEvery, pilots(p))
	}, "io-game")}
}

func hostedDelay() workload {
	busy := english.Sprintf("While %d play", *players)
	columns := []string{"Idle, median", "Idle, p99", busy + ", median", busy + ", p99"}
	game, maps := walkingGame(arenaSide, roomsOf(*players, arenaSize))
	return workload{title: "Round trip to an ack, µs", columns: columns, rows: plainAndHosted(func(p *process) []float64 {
		defer p.stop()
		idle := roundTrips(p)
		load := gather(*players, clickEvery, walkers(p, maps, someCheck))
		defer load.Close()
		loaded := roundTrips(p)
		report(load)
		return append(idle, loaded...)
	}, "socketio", game)}
}

// roundTrips runs timeEchoes in a process of its own, where it does not queue behind the bots' goroutines.
func roundTrips(p *process) (micros []float64) {
	check(json.Unmarshal([]byte(command(must(os.Executable()), "-for", duration.String(), "-echo", p.endpoint)), &micros))
	return micros
}
