package recording

import (
	"bytes"
	"fmt"
	"net/url"
	"time"

	"github.com/tilewire/tilewire/world"
)

// A crash loses what was not yet handed to the folder.
const (
	handOverEvery = time.Second
	handOverBytes = 64 << 10
)

// Recorder follows one opening of a room. It starts a new file, from the state
// at that moment, whenever the present one is long enough or has a gap.
type Recorder struct {
	folder *Folder
	world  *world.World

	file      *file
	stepBytes int // in the file
	pending   bytes.Buffer
	due       time.Time
}

// Record starts a recording of w, which has not yet stepped.
func (f *Folder) Record(w *world.World) *Recorder {
	r := &Recorder{folder: f, world: w}
	r.startFile()
	return r
}

func (r *Recorder) startFile() {
	w, now := r.world, time.Now()
	name := fmt.Sprintf("%s-%d-%s-tick%d", url.QueryEscape(w.Map().Name), w.Instance(), now.UTC().Format("20060102T150405.000Z"), w.Tick())
	r.file, r.stepBytes, r.due = &file{name: name + extension}, 0, now.Add(handOverEvery)
	appendLine(&r.pending, describe(w))
}

// Stepped adds a step that the world has just run. It does not keep turn.
func (r *Recorder) Stepped(turn world.Turn) {
	before := r.pending.Len()
	turn.Now = turn.Now.UTC()
	appendLine(&r.pending, step{turn, hashState(r.world)})
	r.stepBytes += r.pending.Len() - before

	long := r.stepBytes >= r.folder.fileSize
	if long || min(r.stepBytes, r.pending.Len()) >= handOverBytes || !time.Now().Before(r.due) {
		r.handOver()
		if long || r.file.ended.Load() {
			r.startFile()
		}
	}
}

func (r *Recorder) handOver() {
	r.folder.append(r.file, r.pending.Bytes())
	r.pending, r.due = bytes.Buffer{}, time.Now().Add(handOverEvery)
}

// Close hands the rest to the folder.
func (r *Recorder) Close() {
	if r.stepBytes > 0 {
		r.handOver()
	}
}
