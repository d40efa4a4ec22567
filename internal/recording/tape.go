package recording

import (
	"bytes"
	"encoding/json"
	"fmt"
	"time"
)

// A crash loses what was not yet handed to the folder.
const (
	handOverEvery = time.Second
	handOverBytes = 64 << 10
)

// tape gathers one room's lines for its present file.
type tape struct {
	folder *Folder

	file      *file // nil before the first
	stepBytes int   // in the file
	pending   bytes.Buffer
	expected  int // the bytes of the next handing over, going by the last
}

// start ends any file, and begins the next. The position tells it from the room's others.
func (t *tape) start(room, position string, h header) {
	t.Close()
	t.file = &file{name: fmt.Sprintf("%s-%s-%s%s", room, time.Now().UTC().Format("20060102T150405.000Z"), position, extension)}
	t.stepBytes, t.pending = 0, bytes.Buffer{}
	t.appendLine(h)
}

func (t *tape) appendLine(value any) {
	_ = json.NewEncoder(&t.pending).Encode(value) // what came from JSON, or is made for it, cannot fail
}

func (t *tape) appendStep(step any) {
	before := t.pending.Len()
	if before == 0 {
		t.pending.Grow(t.expected)
	}
	t.appendLine(step)
	t.stepBytes += t.pending.Len() - before
	if min(t.stepBytes, t.pending.Len()) >= handOverBytes {
		t.handOver()
	}
}

// NeedsStart reports whether there is no file that can take more steps: it is long enough, has a gap, or was removed.
func (t *tape) NeedsStart() bool {
	return t.file == nil || t.stepBytes >= t.folder.fileSize || t.file.ended.Load()
}

// handOver keeps a header back until it has a step.
func (t *tape) handOver() {
	if t.stepBytes > 0 && t.pending.Len() > 0 {
		t.folder.append(t.file, t.pending.Bytes())
		t.expected = min(t.pending.Len(), t.stepBytes, handOverBytes) * 5 / 4
		t.pending = bytes.Buffer{}
	}
}

// Close hands the rest to the folder.
func (t *tape) Close() { t.handOver() }
