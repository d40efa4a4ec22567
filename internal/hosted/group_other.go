//go:build !unix

package hosted

import (
	"errors"
	"fmt"
	"syscall"

	"go.uber.org/zap"
)

// group cannot be made on this system.
type group struct{ exited chan struct{} }

func startGroup(_ *Config, _ []string, _ string, _ *zap.Logger) (*group, error) {
	return nil, errors.New("hosting needs Linux or macOS; on Windows, use WSL or Docker")
}

func (*group) state() fmt.Stringer        { return nil }
func (*group) signal(int, syscall.Signal) {}
func (*group) kill()                      {}
func (*group) id() int                    { return 0 }
