//go:build !unix

package turnstile

import "time"

// awaitPoll can only give the scheduler time to poll the network here.
func awaitPoll() { time.Sleep(100 * time.Microsecond) }
