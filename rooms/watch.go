package rooms

import (
	"bytes"
	"context"
	"encoding/json"
	"time"
)

const (
	watchEvery = 250 * time.Millisecond
	// watchCall is the id of the call that waits for the watched list to change. It is not stored.
	watchCall = -1
)

// watch starts that call, unless it is under way.
func (r *Room) watch() {
	if r.kind.watch == "" || r.watching || !r.isLive() {
		return
	}
	r.watching = true
	game, name, last := r.game, r.kind.watch, r.listed
	r.out.Call(watchCall, func(ctx context.Context) []byte {
		for wait := last != nil; !wait || game.clock.Sleep(ctx, watchEvery); wait = true {
			list, err := game.List(ctx, name, nil) // the log has the database's faults
			if text, _ := json.Marshal(list); err == nil && !bytes.Equal(text, last) {
				return text
			}
		}
		return nil
	})
}

func (r *Room) takeList(text []byte) {
	var list []Listing
	if r.watching = false; json.Unmarshal(text, &list) == nil && r.isLive() {
		r.listed = bytes.Clone(text)
		r.hook("Listed", func() { r.kind.listed(r, list) })
	}
}
