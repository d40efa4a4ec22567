package main

import (
	"cmp"
	"fmt"
	"log"
	"math"
	"regexp"
	"slices"
	"strings"
)

// A workload is a table. Its rows take turns, so that each run's rows meet the same noise.
type workload struct {
	title   string
	columns []string
	rows    []row
	ratios  []ratio
	once    bool // it takes one run, whatever -runs says
	whole   bool // each row goes on from the last, so it takes them all, whatever -only says
}

type row struct {
	label   string
	measure func() []float64
}

// A ratio is a further column: one that was measured, divided by what another row had there in the same run.
type ratio struct {
	title   string
	column  int
	against string // that row's label, or none for the first
}

var cpuAgainstFirst = []ratio{{title: "CPU against the first", column: cpuColumn}}

func (w *workload) base(r ratio) int {
	return slices.IndexFunc(w.rows, func(other row) bool { return r.against == "" || other.label == r.against })
}

// keep drops the rows whose label does not match, and the ratios that are against them.
func (w *workload) keep(labels *regexp.Regexp) {
	w.rows = slices.DeleteFunc(w.rows, func(r row) bool { return !w.whole && !labels.MatchString(r.label) })
	if len(w.rows) == 0 {
		log.Panicf("no row of %q matches %q", w.title, labels)
	}
	w.ratios = slices.DeleteFunc(slices.Clone(w.ratios), func(r ratio) bool { return w.base(r) < 0 })
}

// run returns each row's medians, first of its columns and then of the ratios.
func (w *workload) run(runs int) (medians [][]float64) {
	if w.once {
		runs = 1
	}
	results := make([][][]float64, len(w.rows)) // by row, then run
	for run := range runs {
		for i, r := range w.rows {
			results[i] = append(results[i], r.measure())
			log.Printf("run %d of %d, %s: %.2f", run+1, runs, r.label, results[i][run])
		}
		for _, byRun := range results {
			for _, r := range w.ratios {
				byRun[run] = append(byRun[run], byRun[run][r.column]/results[w.base(r)][run][r.column])
			}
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
	columns := slices.Clone(w.columns)
	for _, r := range w.ratios {
		columns = append(columns, r.title)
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

// figure shows no more digits than the noise allows. NaN is what was not measured.
func figure(value float64) string {
	switch {
	case math.IsNaN(value):
		return "–"
	case value != 0 && value < 10:
		return fmt.Sprintf("%.2f", value)
	default:
		return fmt.Sprintf("%.0f", value)
	}
}
