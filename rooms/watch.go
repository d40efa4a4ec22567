package rooms

import (
	"bytes"
	"context"
	"encoding/json"
	"time"
)

const (
	watchEvery = 200 * time.Millisecond
	// watchCall is the id of the call that waits for the watched list to change. It is not stored.
	watchCall = -1
)

// recentList is a type's public rooms, which all the watchers on a node share.
type recentList struct {
	text   []byte // as JSON; nil until it has been read
	readAt time.Time
}

// recentList returns nil if the list has never been read. The log has the database's faults.
func (g *Game) recentList(ctx context.Context, k *kind) []byte {
	select {
	case recent := <-k.recent:
		if began := time.Now(); began.Sub(recent.readAt) >= watchEvery {
			if list, err := g.List(ctx, k.name, nil); err == nil {
				text, _ := json.Marshal(list) // it holds nothing that can fail
				recent = recentList{text, began}
			}
		}
		k.recent <- recent
		return recent.text
	case <-ctx.Done():
		return nil
	}
}

// watch starts the call that waits for a change, unless it is under way.
func (r *Room) watch() {
	if r.kind.watch == "" || r.watching || !r.isLive() {
		return
	}
	r.watching = true
	game, watched, last := r.game, r.game.kinds[r.kind.watch], r.listed
	r.out.Call(watchCall, func(ctx context.Context) []byte {
		for {
			if text := game.recentList(ctx, watched); text != nil && !bytes.Equal(text, last) {
				return text
			}
			if !game.clock.Sleep(ctx, watchEvery) {
				return nil
			}
		}
	})
}

func (r *Room) takeList(text []byte) {
	r.watching = false
	var list []Listing
	if json.Unmarshal(text, &list) == nil && r.isLive() {
		r.listed = bytes.Clone(text)
		r.hook("Listed", func() { r.kind.listed(r, list) })
	}
}
