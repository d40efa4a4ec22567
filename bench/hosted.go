package main

import (
	"encoding/json"
	"os"
	"os/exec"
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
	game, maps := walkingGame(32, arenaPlayers/arenaSize)
	return workload{"1,000 players in rooms of 50", hostingColumns, plainAndHosted(func(p *process) []float64 {
		return playHosting(p, arenaPlayers, clickEvery, walkers(p, maps, someCheck))
	}, "socketio", game), true}
}

func hostedIOGame() workload {
	return workload{"50 players of the .io game", hostingColumns, plainAndHosted(func(p *process) []float64 {
		return playHosting(p, ioPlayers, steerEvery, pilots(p))
	}, "io-game"), true}
}

func hostedDelay() workload {
	columns := []string{"Idle, median", "Idle, p99", "While 1,000 play, median", "While 1,000 play, p99"}
	game, maps := walkingGame(32, arenaPlayers/arenaSize)
	return workload{"Round trip to an ack, µs", columns, plainAndHosted(func(p *process) []float64 {
		defer p.stop()
		idle := roundTrips(p)
		load := gather(arenaPlayers, clickEvery, walkers(p, maps, someCheck))
		defer load.Close()
		loaded := roundTrips(p)
		report(load)
		return append(idle, loaded...)
	}, "socketio", game), false}
}

// roundTrips runs timeEchoes in a process of its own, where it does not queue behind the bots' goroutines.
func roundTrips(p *process) (micros []float64) {
	probe := exec.Command(must(os.Executable()), "-for", duration.String(), "-echo", p.endpoint)
	probe.Stderr = os.Stderr
	check(json.Unmarshal(must(probe.Output()), &micros))
	return micros
}
