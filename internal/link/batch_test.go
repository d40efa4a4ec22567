package link

import "testing"

type flushCount int

func (n *flushCount) Flush() { *n++ }

func TestABatchFlushesEachConnectionOnce(t *testing.T) {
	var flushes flushCount
	var batch Batch
	for range batchSize + 3 {
		batch.Add(&flushes)
	}
	if flushes != batchSize {
		t.Errorf("%d were flushed when the batch was full", flushes)
	}
	batch.Flush()
	batch.Flush()
	(*Batch)(nil).Add(&flushes)
	if flushes != batchSize+4 {
		t.Errorf("%d were flushed in all", flushes)
	}
}
