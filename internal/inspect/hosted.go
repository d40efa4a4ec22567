package inspect

// Process is how a copy of a hosted game is doing.
type Process struct {
	State           ProcessState `json:"state"`
	PID             int          `json:"pid,omitempty"`
	CPUSeconds      float64      `json:"cpuSeconds"` // since the copy opened, over all its restarts
	MemoryBytes     int64        `json:"memoryBytes"`
	LoopDelayMicros int64        `json:"loopDelayMicros"` // the longest of the last second, or how long it has hung
	Restarts        int          `json:"restarts"`
}

// ProcessState is where a copy is in its life.
type ProcessState string

// The states.
const (
	Starting ProcessState = "starting"
	Running  ProcessState = "running"
	Hung     ProcessState = "hung"
	Crashed  ProcessState = "crashed" // and waits to be started again
	Stopping ProcessState = "stopping"
)

// Traffic counts one event name of a hosted game, in one direction. A broadcast counts once for each receiver.
type Traffic struct {
	// Event is valid UTF-8, but a client may have chosen it. What has no name of its own has one in brackets, such as "(ack)".
	Event    string `json:"event"`
	Up       bool   `json:"up,omitempty"` // from clients
	Messages int64  `json:"messages"`
	Bytes    int64  `json:"bytes"`
}
