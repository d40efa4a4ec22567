package main

import (
	"os"
	"path/filepath"
	"time"
)

const (
	ioPlayers, steerEvery    = 50, 100 * time.Millisecond
	bomberPlayers, moveEvery = 600, 100 * time.Millisecond

	// beforeRoomTypes is the last commit at which the ports ran on package server alone.
	beforeRoomTypes = "c99aa1b"
)

func startPort(name, game string, flags ...string) *process {
	return serveProgram(name, freeAddress(), append([]string{"--game", game, "--data", must(os.MkdirTemp(scratch, "data"))}, flags...)...)
}

// buildEarlier builds a port as it was before room types, and returns what starts it.
func buildEarlier(name, game string) func() *process {
	source := must(os.MkdirTemp(scratch, "source"))
	command("git", "archive", "--output", filepath.Join(source, "source.tar"), beforeRoomTypes)
	command("tar", "-C", source, "-xf", filepath.Join(source, "source.tar"))
	command("go", "build", "-C", source, "-o", name, "./examples/"+name)
	return func() *process { return start(filepath.Join(source, name), "-client", game, "-listen") }
}

// checkout makes up a game's folder, with one file.
func checkout(file string, content []byte) (folder string) {
	folder = must(os.MkdirTemp(scratch, "game"))
	check(os.MkdirAll(filepath.Join(folder, filepath.Dir(file)), 0o755))
	check(os.WriteFile(filepath.Join(folder, file), content, 0o644))
	return folder
}

func startIOGame() *process {
	return startPort("io-game", checkout("dist/index.html", nil), "--send-buffer", "262144")
}

func fly(p *process) []float64 { return play(p, ioPlayers, steerEvery, pilots(p))[:4] }

func ioGame() workload {
	return workload{title: "50 players of the .io game", columns: playerColumns[:4], ratios: cpuAgainstFirst, rows: []row{
		{"tilewire", func() []float64 { return fly(startIOGame()) }},
		{"Node Socket.IO", func() []float64 { return fly(startPeer("io-game")) }},
	}}
}

func portedIOGame() workload {
	earlier := buildEarlier("io-game", scratch)
	return workload{title: "50 players of the .io game", columns: playerColumns[:4], ratios: cpuAgainstFirst, rows: []row{
		{"package server", func() []float64 { return fly(earlier()) }},
		{"room types", func() []float64 { return fly(startIOGame()) }},
	}}
}

func portedBomber() workload {
	game := checkout("client/maps/yard.json", bomberMap())
	earlier := buildEarlier("bomber", game)
	bomb := func(p *process) []float64 { return play(p, bomberPlayers, moveEvery, bombers(p))[:4] }
	return workload{title: "600 players of bomber, in matches of 3", columns: playerColumns[:4], ratios: cpuAgainstFirst, rows: []row{
		{"package server", func() []float64 { return bomb(earlier()) }},
		{"room types", func() []float64 { return bomb(startPort("bomber", game)) }},
	}}
}
