package main

import (
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/tilewire/tilewire/internal/bot"
)

const serverCore, botsCore = "0", "1"

// process is a server, alone on its core.
type process struct {
	cmd               *exec.Cmd
	address, endpoint string
	admin             string // only tilewire has one
	family            pids   // it and what it has started
	game              pids   // those of them that run the game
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
	p := &process{address: address, endpoint: must(bot.Endpoint("http://" + address))}
	p.cmd = exec.Command("taskset", append([]string{"--cpu-list", serverCore}, args...)...)
	p.cmd.Stderr = os.Stderr
	check(p.cmd.Start())
	for deadline := time.Now().Add(time.Minute); !p.isReady(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.stop()
			log.Panicf("%q never became ready", args)
		}
	}
	p.family = pids{p.cmd.Process.Pid}
	p.game = p.family
	return p
}

func (p *process) isReady() bool {
	response, err := http.Get("http://" + p.address + "/readyz")
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode != http.StatusServiceUnavailable // a peer may not know the route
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

var installPeers = sync.OnceFunc(func() { command("npm", "install", "--no-audit", "--no-fund", "--silent") })

func peerScript(name string) string {
	installPeers()
	return filepath.Join("bench", "peers", name+".mjs")
}

func startPeer(name string, args ...string) *process {
	return start(append([]string{"node", peerScript(name)}, args...)...)
}

// startHosted runs a peer under tilewire. The two share the one core.
func startHosted(name string, args ...string) *process {
	address := freeAddress()
	p := serveTilewire(address, slices.Concat([]string{"--", "node", peerScript(name)}, args, []string{address})...)
	if p.game = descendants(p.cmd.Process.Pid); len(p.game) == 0 {
		p.stop()
		log.Panic("tilewire is ready, and has started no game")
	}
	p.family = append(p.family, p.game...)
	return p
}

func (p *process) stop() {
	signal := syscall.SIGKILL
	if len(p.family) > 1 {
		signal = syscall.SIGTERM // so that its game is gone before the next run begins
	}
	check(p.cmd.Process.Signal(signal))
	_ = p.cmd.Wait() // it reports the signal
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
