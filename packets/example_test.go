package packets_test

import (
	"encoding/json"
	"fmt"

	"github.com/tilewire/tilewire/packets"
)

// A Tracker sends only the fields that have changed.
func Example() {
	type tank struct {
		X, Y float64
		Name string
	}
	tracker := packets.NewTracker(
		packets.Float(1, func(t tank) float64 { return t.X }),
		packets.Float(1, func(t tank) float64 { return t.Y }),
		packets.Text(func(t tank) string { return t.Name }),
	)
	for _, tanks := range []map[int]tank{
		{7: {X: 4, Name: "Ada"}},
		{7: {X: 4.01, Name: "Ada"}}, // too little to send
		{7: {X: 4, Y: 2.5, Name: "Ada"}},
		{},
	} {
		for id, t := range tanks {
			tracker.Put(id, t)
		}
		if update, changed := tracker.Flush(); changed {
			argument, _ := json.Marshal(update)
			fmt.Printf("%s\n", argument)
		}
	}
	// Output:
	// {"rows":[[7,"101",4,"Ada"]]}
	// {"rows":[[7,"01",2.5]]}
	// {"removed":[7]}
}
