package world

import (
	"flag"
	"testing"
)

// The properties draw the same cases on every run; -rapid.seed=0 draws new ones.
func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	m.Run()
}
