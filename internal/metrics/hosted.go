package metrics

import (
	"strconv"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/tilewire/tilewire/internal/inspect"
)

// Only a hosted game has these.
var (
	copyUp        = describe("copy_up", "1 while a copy listens and is not hung.", "copy")
	copyHung      = describe("copy_hung", "1 while a copy's event loop does not turn.", "copy")
	copyPlayers   = describe("copy_players", "A copy's connections, through any node.", "copy")
	copyCPU       = describe("copy_cpu_seconds_total", "CPU time of a copy's process, over all its restarts.", "copy")
	copyMemory    = describe("copy_memory_bytes", "Resident memory of a copy's process.", "copy")
	copyLoopDelay = describe("copy_loop_delay_seconds", "A copy's longest event-loop delay of the last second, or how long it has hung.", "copy")
	copyRestarts  = describe("copy_restarts_total", "Times that a copy's process was started again.", "copy")
	eventMessages = describe("event_messages_total", "Messages of this node's copies. A broadcast counts once for each receiver.", "direction", "event")
	eventBytes    = describe("event_bytes_total", "Bytes of those messages.", "direction", "event")
)

func collectHosted(out chan<- prometheus.Metric, status inspect.Answer) {
	for _, room := range status.Rooms {
		p, number := room.Process, strconv.Itoa(room.Room.Instance)
		if p == nil {
			continue
		}
		out <- flag(copyUp, p.State == inspect.Running, number)
		out <- flag(copyHung, p.State == inspect.Hung, number)
		out <- prometheus.MustNewConstMetric(copyPlayers, prometheus.GaugeValue, float64(room.Players), number)
		out <- prometheus.MustNewConstMetric(copyCPU, prometheus.CounterValue, p.CPUSeconds, number)
		out <- prometheus.MustNewConstMetric(copyMemory, prometheus.GaugeValue, float64(p.MemoryBytes), number)
		out <- prometheus.MustNewConstMetric(copyLoopDelay, prometheus.GaugeValue, float64(p.LoopDelayMicros)/1e6, number)
		out <- prometheus.MustNewConstMetric(copyRestarts, prometheus.CounterValue, float64(p.Restarts), number)
	}
	for _, traffic := range status.Traffic {
		direction := "out"
		if traffic.Up {
			direction = "in"
		}
		out <- prometheus.MustNewConstMetric(eventMessages, prometheus.CounterValue, float64(traffic.Messages), direction, traffic.Event)
		out <- prometheus.MustNewConstMetric(eventBytes, prometheus.CounterValue, float64(traffic.Bytes), direction, traffic.Event)
	}
}
