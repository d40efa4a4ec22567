// Package fresh serves files so that a browser never uses a stale copy, and does not fetch one twice.
//
// A date is not enough for that: it has whole seconds, a rollback turns it back,
// an image's builder may fix it, and an embedded file has none.
package fresh

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"net/http"
	"path"
	"time"
)

// maxSummed is the largest file that is tagged by its content, which takes a read for each request.
const maxSummed = 8 << 20

// started stands in for the date of an embedded file, which cannot change while the program runs.
var started = time.Now()

// FileServer is [http.FileServerFS] with the headers of [Mark].
func FileServer(files fs.FS) http.Handler {
	server := http.FileServerFS(files)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := path.Join(".", path.Clean("/"+r.URL.Path))
		if info, err := fs.Stat(files, name); err == nil && info.IsDir() {
			name = path.Join(name, "index.html")
		}
		Mark(w.Header(), files, name)
		server.ServeHTTP(w, r)
	})
}

// Content serves one file from memory, with the type that its name implies.
func Content(name string, content []byte) http.Handler {
	tag := format(int64(len(content)), int64(crc32.ChecksumIEEE(content)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mark(w.Header(), tag)
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	})
}

// Mark sets the headers that make a browser ask each time, and let net/http answer 304 if the file is the same.
// A file that cannot be read is left for whoever serves it to report.
func Mark(header http.Header, files fs.FS, name string) {
	if tag, err := tagOf(files, name); err == nil {
		mark(header, tag)
	}
}

// mark yields to what a program's middleware has set.
func mark(header http.Header, tag string) {
	header.Set("Cache-Control", cmp.Or(header.Get("Cache-Control"), "no-cache"))
	header.Set("ETag", cmp.Or(header.Get("ETag"), tag))
}

func tagOf(files fs.FS, name string) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > maxSummed {
		return format(info.Size(), cmp.Or(info.ModTime(), started).UnixNano()), nil
	}
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, file)
	return format(size, int64(sum.Sum32())), err
}

func format(size, version int64) string { return fmt.Sprintf(`"%x-%x"`, size, version) }
