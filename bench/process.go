package main

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
)

const serverCore, botsCore = "0", "1"

// process is a server, alone on its core.
type process struct {
	cmd           *exec.Cmd
	complaints    string // the file that takes its standard error
	url, endpoint string
	admin         string // only tilewire has one
	family        pids   // it and what it has started
	game          pids   // those of them that run the game
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// start returns once the server is ready. Its address is added to the arguments.
func start(args ...string) *process {
	address := freeAddress()
	return startAt(address, append(args, address)...)
}

func startAt(address string, args ...string) *process {
	url := scheme(args) + "://" + address
	p := &process{url: url, endpoint: must(bot.Endpoint(url))}
	p.cmd = exec.Command("taskset", append([]string{"--cpu-list", serverCore}, args...)...)
	complaints := must(os.CreateTemp(scratch, "stderr"))
	defer complaints.Close()
	p.cmd.Stderr, p.complaints = complaints, complaints.Name()
	check(p.cmd.Start())
	if err := p.awaitReady(); err != nil {
		p.stop()
		log.Panicf("%q: %v", args, err)
	}
	p.family = pids{p.cmd.Process.Pid}
	p.game = p.family
	return p
}

func (p *process) awaitReady() error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		response, err := http.Get(p.url + "/readyz")
		if err == nil {
			_ = response.Body.Close()
			if response.StatusCode != http.StatusServiceUnavailable { // a peer may not know the route
				return checkCipher(response.TLS)
			}
			err = errors.New(response.Status)
		}
		if hasExited(p.cmd.Process.Pid) || time.Now().After(deadline) {
			return fmt.Errorf("it never became ready: %w", err)
		}
	}
}

func serveTilewire(address string, args ...string) *process {
	return serveProgram("tilewire", address, args...)
}

// serveProgram starts one in scratch that has tilewire's commands.
func serveProgram(program, address string, args ...string) *process {
	admin := freeAddress()
	p := startAt(address, append([]string{filepath.Join(scratch, program), "serve", "--listen", address, "--admin", admin, "--log-level", "error"}, args...)...)
	p.admin = "http://" + admin
	return p
}

func startTilewire(game string, flags ...string) *process {
	return serveTilewire(freeAddress(), append([]string{"--game", game, "--data", must(os.MkdirTemp(scratch, "data"))}, flags...)...)
}

func (p *process) stop() {
	signal := syscall.SIGKILL
	if len(p.family) > 1 {
		signal = syscall.SIGTERM // so that its game is gone before the next run begins
	}
	check(p.cmd.Process.Signal(signal))
	_ = p.cmd.Wait() // it reports the signal
	p.relayComplaints()
}

// relayComplaints only counts the overrun ticks, of which a busy server logs enough to bury the figures.
func (p *process) relayComplaints() {
	overruns := 0
	for line := range strings.Lines(string(must(os.ReadFile(p.complaints)))) {
		if strings.Contains(line, `"overrun":`) {
			overruns++
		} else {
			log.Print(line)
		}
	}
	if overruns > 0 {
		log.Printf("overrun ticks that the next row's server logged: %d", overruns)
	}
}

// observe lets the measured part of a run pass, and takes a profile if one is wanted.
func (p *process) observe() {
	if *profile != "" && p.admin != "" {
		check(os.WriteFile(*profile, p.get(fmt.Sprint("/debug/pprof/profile?seconds=", int(duration.Seconds()))), 0o644))
	} else {
		time.Sleep(*duration)
	}
}

func (p *process) get(path string) []byte {
	response := must(http.Get(p.admin + path)) //nolint:bodyclose // the linter does not see through must
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

func (p *process) metric(name string) float64 {
	_, after, _ := strings.Cut(string(p.get("/metrics")), "\n"+name+" ")
	value, _, _ := strings.Cut(after, "\n")
	return must(strconv.ParseFloat(value, 64))
}

// awaitPlayers returns once exactly so many are connected.
func (p *process) awaitPlayers(count int) {
	for deadline := time.Now().Add(2 * time.Minute); p.metric("tilewire_players") != float64(count); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			log.Panicf("the server never had %d players", count)
		}
	}
}
