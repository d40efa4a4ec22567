package recording

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"golang.org/x/time/rate"
)

const (
	maxFileSize = 16 << 20
	minFiles    = 8         // so that dropping the oldest loses only a part
	maxFiles    = 250_000   // since each takes memory and a block of the disk, however short it is
	maxWaiting  = 256 << 20 // bytes for the disk; more are lost, since no room may wait for it
)

// Folder holds recordings, within a size. It is safe for concurrent use.
type Folder struct {
	dir          string
	fileSize     int // the bytes of steps after which a file ends
	log          *zap.Logger
	gaps, faults rate.Sometimes
	wake         chan struct{}
	done         chan struct{}

	mu           sync.Mutex
	waiting      []piece
	waitingBytes int // with those that are being written
	closed       bool

	// Only the writer uses these.
	spare int64
	files []*file // oldest first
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
		wake: make(chan struct{}, 1), done: make(chan struct{}),
		gaps: rate.Sometimes{Interval: time.Minute}, faults: rate.Sometimes{Interval: time.Minute},
	}
	for _, info := range earlier {
		f.files = append(f.files, &file{name: info.Name(), size: info.Size()})
		f.spare -= info.Size()
	}
	go f.run()
	return f, nil
}

// Close writes what is waiting. What a recorder hands over later, as that of a stuck room may, is lost.
func (f *Folder) Close() {
	f.mu.Lock()
	f.closed = true
	close(f.wake)
	f.mu.Unlock()
	<-f.done
}

func (f *Folder) append(to *file, data []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.closed:
	case f.waitingBytes >= maxWaiting:
		to.ended.Store(true)
		f.gaps.Do(func() {
			f.log.Warn("the disk is too slow for the recordings; some have gaps", zap.String("file", to.name))
		})
	default:
		f.waiting, f.waitingBytes = append(f.waiting, piece{to, data}), f.waitingBytes+len(data)
		if len(f.wake) == 0 {
			f.wake <- struct{}{}
		}
	}
}

func (f *Folder) run() {
	defer close(f.done)
	for range f.wake {
		f.mu.Lock()
		pieces, bytes := f.waiting, f.waitingBytes
		f.waiting = nil
		f.mu.Unlock()
		for _, p := range pieces {
			if err := f.write(p); err != nil {
				p.file.ended.Store(true)
				f.faults.Do(func() { f.log.Error("a recording cannot be written", zap.Error(err)) })
			}
		}
		f.mu.Lock()
		f.waitingBytes -= bytes
		f.mu.Unlock()
	}
}

func (f *Folder) write(p piece) error {
	size := int64(len(p.data))
	for (f.spare < size && len(f.files) > 0 || p.file.size == 0 && len(f.files) >= maxFiles) && !p.file.ended.Load() {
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
