// Package testkit has what the runtime's tests on a fake clock share.
package testkit

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

// Expect compares values as they print.
func Expect(t *testing.T, what string, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

// Pass lets time go by, and then waits until all that was due has happened.
func Pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}
