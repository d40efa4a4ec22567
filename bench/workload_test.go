package main

import (
	"reflect"
	"regexp"
	"testing"
)

// measured is a row that gives these figures, one list for each run.
func measured(label string, runs ...[]float64) row {
	return row{label, func() (figures []float64) {
		figures, runs = runs[0], runs[1:]
		return figures
	}}
}

func TestARatioIsTheMedianOfEachRunsOwn(t *testing.T) {
	for only, want := range map[string][][]float64{
		"":          {{20, 6, 1, 2}, {30, 4, 3, 1}},
		"ours":      {{20, 6, 1}},
		"^the peer": {{30, 4, 1, 1}},
	} {
		w := workload{
			rows: []row{
				measured("ours", []float64{10, 2}, []float64{20, 6}, []float64{40, 8}),
				measured("the peer", []float64{30, 1}, []float64{80, 12}, []float64{20, 4}),
			},
			ratios: []ratio{{column: 0}, {column: 1, against: "the peer"}},
		}
		w.keep(regexp.MustCompile(only))
		if got := w.run(3); !reflect.DeepEqual(got, want) {
			t.Errorf("-only %q gave %v, want %v", only, got, want)
		}
	}
}
