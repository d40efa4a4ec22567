package host

import (
	"context"
	"time"

	"go.uber.org/zap"

	"github.com/tilewire/tilewire/packets"
	"github.com/tilewire/tilewire/world"
)

// Config is what a hub of rooms is made of. Only the fields that say so may be zero.
type Config struct {
	Dictionary *packets.Dictionary
	Rules      *world.Rules
	Resources  *world.Resources
	Maps       map[string]*world.Map
	StartMap   string

	TickRate, RoomSize, SegmentSize int
	Grace                           time.Duration // how long a dropped player keeps its place
	MaxLag                          time.Duration // how old a client's backlog may be before it skips to the present
	JoinTimeout                     time.Duration // 0 lets a client stay without ever joining

	// Accounts names the account of a token that is not a guest's. It may be nil.
	Accounts func(ctx context.Context, token string) (string, error)
	NoGuests bool

	Store   Store
	Bus     Bus // nil for a node that is alone
	Monitor Monitor
	Record  func(*world.World) Recorder // nil records nothing
	Log     *zap.Logger
}
