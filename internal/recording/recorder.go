package recording

import (
	"bytes"
	"fmt"
	"net/url"
	"time"

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/world"
)

// A crash loses what was not yet handed to the folder.
const (
	handOverEvery = time.Second
	handOverBytes = 64 << 10
)

// recorder follows one opening of a room. It starts a new file, from the state
// at that moment, whenever the present one is long enough or has a gap.
type recorder struct {
	folder *Folder
	world  *world.World

	file      *file
	stepBytes int // in the file
	pending   bytes.Buffer
	due       time.Time
}

// Record starts a recording of w, which has not yet stepped.
func (f *Folder) Record(w *world.World) host.Recorder {
	r := &recorder{folder: f, world: w}
	r.startFile()
	return r
}

func (r *recorder) startFile() {
	w, now := r.world, time.Now()
	name := fmt.Sprintf("%s-%d-%s-tick%d", url.QueryEscape(w.Map().Name), w.Instance(), now.UTC().Format("20060102T150405.000Z"), w.Tick())
	r.file, r.stepBytes, r.due = &file{name: name + extension}, 0, now.Add(handOverEvery)
	appendLine(&r.pending, describe(w))
}

func (r *recorder) Stepped(turn world.Turn) {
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

func (r *recorder) handOver() {
	r.folder.append(r.file, r.pending.Bytes())
	r.pending, r.due = bytes.Buffer{}, time.Now().Add(handOverEvery)
}

func (r *recorder) Close() {
	if r.stepBytes > 0 {
		r.handOver()
	}
}
