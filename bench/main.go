// Bench measures tilewire beside its peers, and under stress. It needs Linux,
// two cores, Node.js and npm. docs/performance.md has the method and the results.
//
//	go run ./bench                  the comparisons
//	go run ./bench crowd storm      some workloads by name
package main

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	runs     = flag.Int("runs", 3, "how many runs each median is of")
	duration = flag.Duration("for", 10*time.Second, "the measured part of a run")
	chart    = flag.String("chart", "", "write the arenas' result to this SVG file")
	profile  = flag.String("profile", "", "write tilewire's latest CPU profile to this file")
	only     = flag.String("only", "", "run only the rows whose label holds this")
	floor    = flag.String("floor", "", "be the floor server, on this address")
	echo     = flag.String("echo", "", "be the client that times round trips, to this WebSocket URL")
)

// A workload is a table. Its rows take turns, so that each run's rows meet the same noise.
type workload struct {
	title   string
	columns []string
	rows    []row
	ratio   bool // adds the first column, divided by that of the first row of the same run
}

type row struct {
	label   string
	measure func() []float64
}

var workloads = map[string]func() workload{
	"arenas": arenas, "big-map": bigMap, "scale": scale, "io-game": ioGame, "recording": recording,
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
		log.Fatal(serveFloor(*floor))
	}
	if *echo != "" {
		check(json.NewEncoder(os.Stdout).Encode(timeEchoes(*echo)))
		return
	}
	names := flag.Args()
	if len(names) == 0 {
		names = []string{"arenas", "big-map", "scale", "io-game"}
	}
	for _, name := range names {
		if workloads[name] == nil {
			log.Fatalf("there is no workload %q among %q", name, slices.Sorted(maps.Keys(workloads)))
		}
	}
	scratch = must(os.MkdirTemp("", "tilewire-bench"))
	defer os.RemoveAll(scratch)
	command("go", "build", "-o", scratch, "./cmd/tilewire", "./examples/io-game", "./examples/bomber", "./examples/four-in-a-row")
	command("taskset", "--all-tasks", "--pid", "--cpu-list", botsCore, strconv.Itoa(os.Getpid()))

	for _, name := range names {
		w := workloads[name]()
		w.rows = slices.DeleteFunc(w.rows, func(r row) bool { return !strings.Contains(r.label, *only) })
		medians := w.run()
		w.print(medians)
		if name == "arenas" && *chart != "" {
			check(os.WriteFile(*chart, drawChart(w, medians), 0o644))
		}
	}
}

func (w *workload) run() (medians [][]float64) {
	results := make([][][]float64, len(w.rows)) // by row, then run
	for run := range *runs {
		for i, r := range w.rows {
			results[i] = append(results[i], r.measure())
			if w.ratio {
				results[i][run] = append(results[i][run], results[i][run][0]/results[0][run][0])
			}
			log.Printf("run %d, %s: %.2f", run+1, r.label, results[i][run])
		}
	}
	for _, byRun := range results {
		var median []float64
		for column := range byRun[0] {
			slices.SortFunc(byRun, func(a, b []float64) int { return cmp.Compare(a[column], b[column]) })
			median = append(median, byRun[len(byRun)/2][column])
		}
		medians = append(medians, median)
	}
	return medians
}

func (w *workload) print(medians [][]float64) {
	columns := w.columns
	if w.ratio {
		columns = slices.Concat(columns, []string{"CPU against the first"})
	}
	fmt.Printf("\n| %s | %s |\n|---|%s\n", w.title, strings.Join(columns, " | "), strings.Repeat("--:|", len(columns)))
	for i, r := range w.rows {
		fmt.Print("| ", r.label)
		for _, value := range medians[i] {
			fmt.Print(" | ", figure(value))
		}
		fmt.Println(" |")
	}
}

// figure shows no more digits than the noise allows.
func figure(value float64) string {
	switch {
	case value == 0:
		return "–"
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	default:
		return fmt.Sprintf("%.0f", value)
	}
}

func command(name string, args ...string) {
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		log.Panicf("%s: %v\n%s", name, err, output)
	}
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
