package broker

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/redis/go-redis/v9"
)

func TestAMovedChannelWaitsForItsOldServer(t *testing.T) {
	const step = 10 * time.Millisecond
	for busyFor, want := range map[time.Duration]time.Duration{
		0:                      handover,
		300 * time.Millisecond: 300*time.Millisecond + handover,
		time.Hour:              replyTimeout + handover, // with other channels
	} {
		synctest.Test(t, func(t *testing.T) {
			old, next := new(redis.Client), new(redis.Client)
			b := &Broker{routes: map[string]*route{}, queues: map[*redis.Client]*queue{old: {}}}
			b.endpoint.options.ReadTimeout = replyTimeout
			if b.mightOvertake("ada", old) {
				t.Error("a channel waits before it has moved")
			}
			var waited time.Duration
			for ; waited < time.Minute; waited += step {
				if waited >= busyFor {
					delete(b.queues, old)
				}
				if !b.mightOvertake("ada", next) {
					break
				}
				time.Sleep(step)
			}
			if (waited - want).Abs() > step {
				t.Errorf("with the old server busy for %v, it waited %v, want %v", busyFor, waited, want)
			}
		})
	}
}
