package recording

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
)

const (
	maxFileSize  = 16 << 20
	minFiles     = 8    // so that dropping the oldest loses only a part
	waitingLimit = 4096 // pieces for the disk; more are lost, since no room may wait for it
)

// Folder holds recordings, within a size. It is safe for concurrent use.
type Folder struct {
	dir      string
	fileSize int // the bytes of steps after which a file ends
	log      *zap.Logger
	waiting  chan piece
	done     chan struct{}

	// Only the writer uses these.
	spare      int64
	files      []*file // oldest first
	complained time.Time
}

type file struct {
	name  string
	ended atomic.Bool // a piece of it was lost, or it was removed
	size  int64
}

type piece struct {
	file *file
	data []byte
}

// OpenFolder counts the recordings that are already in dir towards its size.
func OpenFolder(dir string, size int64, log *zap.Logger) (*Folder, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var earlier []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(info.Name()) == extension {
			earlier = append(earlier, info)
		}
	}
	slices.SortStableFunc(earlier, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })
	f := &Folder{
		dir: dir, fileSize: int(min(size/minFiles, maxFileSize)), log: log, spare: size,
		waiting: make(chan piece, waitingLimit), done: make(chan struct{}),
	}
	for _, info := range earlier {
		f.files = append(f.files, &file{name: info.Name(), size: info.Size()})
		f.spare -= info.Size()
	}
	go f.run()
	return f, nil
}

// Close writes what is waiting. Every recorder must have been closed.
func (f *Folder) Close() {
	close(f.waiting)
	<-f.done
}

func (f *Folder) append(to *file, data []byte) {
	select {
	case f.waiting <- piece{to, data}:
	default:
		to.ended.Store(true)
		f.log.Warn("the disk is too slow for the recordings; one has a gap", zap.String("file", to.name))
	}
}

func (f *Folder) run() {
	defer close(f.done)
	for p := range f.waiting {
		if err := f.write(p); err != nil {
			p.file.ended.Store(true)
			if time.Since(f.complained) > time.Minute {
				f.complained = time.Now()
				f.log.Error("a recording cannot be written", zap.Error(err))
			}
		}
	}
}

func (f *Folder) write(p piece) error {
	size := int64(len(p.data))
	for f.spare < size && len(f.files) > 0 && !p.file.ended.Load() {
		oldest := f.files[0]
		if err := os.Remove(filepath.Join(f.dir, oldest.name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		oldest.ended.Store(true)
		f.files, f.spare = f.files[1:], f.spare+oldest.size
	}
	if p.file.ended.Load() {
		return nil
	}
	if f.spare < size {
		return errors.New("one room's state is larger than --record-size")
	}
	flags := os.O_WRONLY | os.O_APPEND
	if p.file.size == 0 {
		flags |= os.O_CREATE | os.O_EXCL
	}
	out, err := os.OpenFile(filepath.Join(f.dir, p.file.name), flags, 0o600)
	if err != nil {
		return err
	}
	if p.file.size == 0 {
		f.files = append(f.files, p.file)
	}
	p.file.size += size
	f.spare -= size
	_, err = out.Write(p.data)
	return errors.Join(err, out.Close())
}
