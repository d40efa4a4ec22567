// Package simulation tests a whole cluster in one process. Its nodes run the real
// gateway or router, mesh, runner and lease on a fake clock, bus and store, while a seed
// picks faults. Players trade items in the tile world, or play a game of room types,
// which the files named types_* have. The package has only tests.
//
//	go test ./internal/simulation                                 as in CI
//	go test ./internal/simulation -run Faults -seed 7 -runs 1 -v  one run, with its story
//	go test ./internal/simulation -run Faults -runs 500           10,000 faults in each game
//
// A seed fixes the number of nodes and the schedule of faults. Go's scheduler still
// orders what happens in one instant, so a rare failure may need -count to come again.
package simulation
