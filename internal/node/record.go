package node

import (
	"context"
	"fmt"

	"github.com/tilewire/tilewire/internal/recording"
)

// openRecordings returns nil if nothing is to be recorded.
func (n *Node) openRecordings() (*recording.Folder, error) {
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
	return folder, nil
}
