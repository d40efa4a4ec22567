package fresh

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"
	"time"
)

// get asks as a browser does that holds an earlier response.
func get(h http.Handler, path string, held http.Header) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
	r.Header.Set("If-None-Match", held.Get("ETag"))
	r.Header.Set("If-Modified-Since", held.Get("Last-Modified"))
	h.ServeHTTP(w, r)
	return w
}

func TestOnlyAChangedFileIsSentAgain(t *testing.T) {
	noon := time.Date(2020, 1, 1, 12, 0, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		size          int
		before, after time.Time
	}{
		"embedded":                 {size: 10},
		"with the same date":       {10, noon, noon},
		"rolled back":              {10, noon, noon.Add(-time.Hour)},
		"large, within a second":   {maxSummed + 1, noon, noon.Add(time.Millisecond)},
		"large, and rolled back":   {maxSummed + 1, noon, noon.Add(-time.Hour)},
		"as large as is ever read": {maxSummed, noon, noon},
	} {
		for path, file := range map[string]string{"/": "index.html", "/js/": "js/index.html", "/js/game.js": "js/game.js"} {
			files := fstest.MapFS{file: {Data: bytes.Repeat([]byte("a"), c.size), ModTime: c.before}}
			server := FileServer(files)
			held := get(server, path, nil).Header()
			if got := held.Get("Cache-Control"); got != "no-cache" {
				t.Errorf("%s, %s: Cache-Control is %q", name, path, got)
			}
			if got := get(server, path, held).Code; got != http.StatusNotModified {
				t.Errorf("%s, %s: unchanged, it got %d", name, path, got)
			}
			files[file].Data[0], files[file].ModTime = 'b', c.after
			if got := get(server, path, held); got.Code != http.StatusOK || !bytes.Equal(got.Body.Bytes(), files[file].Data) {
				t.Errorf("%s, %s: changed, it got %d", name, path, got.Code)
			}
		}
	}
}

func TestContent(t *testing.T) {
	held := get(Content("a.js", []byte("old")), "/", nil).Header()
	for content, want := range map[string]int{"old": http.StatusNotModified, "new": http.StatusOK} {
		if got := get(Content("a.js", []byte(content)), "/", held).Code; got != want {
			t.Errorf("%s: got %d, want %d", content, got, want)
		}
	}
}

func TestAProgramsOwnPolicyStays(t *testing.T) {
	header := http.Header{"Cache-Control": {"max-age=60"}}
	Mark(header, fstest.MapFS{"a.js": {}}, "a.js")
	if got := header.Get("Cache-Control"); got != "max-age=60" {
		t.Errorf("Cache-Control is %q", got)
	}
}
