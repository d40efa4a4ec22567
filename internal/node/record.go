package node

import (
	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

func (n *Node) openRecordings() (func(*world.World) host.Recorder, error) { return nil, nil }
