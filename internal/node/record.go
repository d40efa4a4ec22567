package node

import (
	"context"
	"fmt"

	"github.com/tilewire/tilewire/internal/recording"
	"github.com/tilewire/tilewire/internal/tileroom"
	"github.com/tilewire/tilewire/world"
)

// openRecordings returns nil if nothing is to be recorded.
func (n *Node) openRecordings() (func(*world.World) tileroom.Recorder, error) {
	if n.settings.Record == "" {
		return nil, nil
	}
	folder, err := recording.OpenFolder(n.settings.Record, n.settings.RecordSize, n.log)
	if err != nil {
		return nil, fmt.Errorf("--record: %w", err)
	}
	n.onStop(func(context.Context) error {
		folder.Close()
		return nil
	})
	return func(w *world.World) tileroom.Recorder { return folder.Record(w) }, nil
}
