package link_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/tilewire/tilewire/internal/link"
)

// expectDrained compares each input as "sequence:bytes:refusal".
func expectDrained(t *testing.T, q *link.Queue, want ...string) {
	t.Helper()
	var got []string
	q.Drain(func(in link.Input) {
		got = append(got, fmt.Sprintf("%d:%d:%s", in.Sequence, len(in.Value), in.Refusal))
	})
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAQueueCopiesValues(t *testing.T) {
	var q link.Queue
	buffer, got := []byte("a"), ""
	for range 20 {
		q.Push(link.Input{Value: buffer})
		buffer[0]++
	}
	q.Drain(func(in link.Input) { got += string(in.Value) })
	if got != "abcdefghijklmnopqrst" {
		t.Errorf("the values are %q", got)
	}
	expectDrained(t, &q)
}

func TestBytesAreLimitedUntilTheNextDrain(t *testing.T) {
	var q link.Queue
	for range 2 {
		for i, size := range []int{link.MaxInputBytes + 1, link.MaxInputBytes, 1, 0} {
			q.Push(link.Input{Sequence: i + 1, Value: make([]byte, size)})
		}
		expectDrained(t, &q, "1:0:invalid", fmt.Sprintf("2:%d:", link.MaxInputBytes), "3:0:too-fast", "4:0:")
	}
}

func TestAFloodTakesBoundedRoomAndKeepsItsLastInput(t *testing.T) {
	var q link.Queue
	var want []string
	for i := 1; i <= 10_000; i++ {
		q.Push(link.Input{Sequence: i})
		if i <= link.MaxInputs {
			want = append(want, fmt.Sprint(i, ":0:"))
		} else if i <= 2*link.MaxInputs {
			want = append(want, fmt.Sprint(i, ":0:too-fast"))
		}
	}
	expectDrained(t, &q, append(want, "10000:0:too-fast")...)
}

func TestRefuseAllSparesLaterInputs(t *testing.T) {
	var q link.Queue
	q.Push(link.Input{Sequence: 1})
	q.RefuseAll(link.WrongRoom)
	q.Push(link.Input{Sequence: 2})
	expectDrained(t, &q, "1:0:unavailable", "2:0:")
}
