// Bench measures tilewire beside its peers, and under stress. It needs Linux,
// two cores, and Node.js 22 or micromamba. docs/performance.md has the method and the results.
//
//	go run ./bench                  the comparisons
//	go run ./bench crowd storm      some workloads by name
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	runs     = flag.Int("runs", 3, "how many runs each median is of")
	duration = flag.Duration("for", 10*time.Second, "the measured part of a run")
	players  = flag.Int("players", 1000, "how many play in arenas, big-map, tls, recording and hosted")
	chart    = flag.String("chart", "", "write the arenas' result to this SVG file")
	profile  = flag.String("profile", "", "write tilewire's latest CPU profile to this file")
	only     = flag.String("only", "", "run only the rows whose label matches this regular expression")
	floor    = flag.String("floor", "", "be the floor server, on this address")
	tlsCert  = flag.String("tls-cert", "", "the floor server's certificate")
	tlsKey   = flag.String("tls-key", "", "the floor server's key")
	echo     = flag.String("echo", "", "be the client that times round trips, to this WebSocket URL")
)

var workloads = map[string]func() workload{
	"arenas": arenas, "big-map": bigMap, "tls": arenasWithTLS, "keys": keys, "scale": scale, "io-game": ioGame, "recording": recording,
	"ported-io-game": portedIOGame, "ported-bomber": portedBomber,
	"hosted": hostedArenas, "hosted-io-game": hostedIOGame, "hosted-delay": hostedDelay,
	"crowd": crowd, "chase": chase, "huge-map": hugeMap, "idle": idle, "storm": storm, "flood": flood, "churn": churn,
	"moves": moves, "waiting": waiting,
}

// scratch holds the programs, games and databases.
var scratch string

func main() {
	log.SetFlags(0)
	flag.Parse()
	if *floor != "" {
		log.Fatal(serveFloor(*floor, *tlsCert, *tlsKey))
	}
	if *echo != "" {
		check(json.NewEncoder(os.Stdout).Encode(timeEchoes(*echo)))
		return
	}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"arenas", "big-map", "tls", "keys", "scale", "io-game"}
	}
	for _, name := range names {
		if workloads[name] == nil {
			log.Fatalf("there is no workload %q among %q", name, slices.Sorted(maps.Keys(workloads)))
		}
	}
	labels, err := regexp.Compile(*only)
	if err != nil {
		log.Fatalf("-only: %v", err)
	}
	if *runs < 1 || *players < 1 || *duration < time.Second {
		log.Fatal("-runs and -players must be at least 1, and -for at least 1s")
	}
	installPeers()
	fmt.Println(versions())
	scratch = must(os.MkdirTemp("", "tilewire-bench"))
	defer os.RemoveAll(scratch)
	command("go", "build", "-o", scratch, "./cmd/tilewire", "./examples/io-game", "./examples/bomber", "./examples/four-in-a-row")
	command("taskset", "--all-tasks", "--pid", "--cpu-list", botsCore, strconv.Itoa(os.Getpid()))

	for _, name := range names {
		w := workloads[name]()
		w.keep(labels)
		log.Printf("\n%s: %s", name, strings.Join(w.columns, "; "))
		began := time.Now()
		medians := w.run(*runs)
		log.Printf("%s took %s", name, time.Since(began).Round(time.Second))
		w.print(medians)
		if name == "arenas" && *chart != "" {
			check(os.WriteFile(*chart, drawChart(w, medians), 0o644))
		}
	}
}

// command runs a program, returns what it prints, and lets its complaints through.
func command(name string, args ...string) string {
	cmd := exec.Command(name, args...)
	cmd.Stderr = os.Stderr
	printed, err := cmd.Output()
	if err != nil {
		log.Panicf("%s: %v", name, err)
	}
	return strings.TrimSpace(string(printed))
}

// check ends the whole measurement, since no figure would be worth having. Deferred calls stop the servers.
func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
