package engine

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
)

// A keptHeader holds a request's headers in one string until somebody asks for them.
// As a map, those of a browser would take three times the room, and few games look.
type keptHeader struct {
	flat   string // names and values in turn, each after its length and a colon
	once   sync.Once
	header http.Header
}

func flatten(header http.Header) string {
	flat := make([]byte, 0, 1024)
	for name, values := range header {
		for _, value := range values {
			for _, field := range [...]string{name, value} {
				flat = append(append(strconv.AppendInt(flat, int64(len(field)), 10), ':'), field...)
			}
		}
	}
	return string(flat)
}

// Header returns the headers of the session's first request, unless it has a supervisor.
func (s *Session) Header() http.Header {
	kept := &s.header
	kept.once.Do(func() {
		rest := kept.flat
		next := func() (field string) {
			length, after, _ := strings.Cut(rest, ":")
			n, _ := strconv.Atoi(length) // flatten wrote it
			field, rest = after[:n], after[n:]
			return field
		}
		for kept.header = (http.Header{}); rest != ""; {
			name := next()
			kept.header[name] = append(kept.header[name], next())
		}
	})
	return kept.header
}

// headSize is about how much a session keeps of its first request.
func (s *Session) headSize(r *http.Request) int { return len(r.RequestURI) + len(s.header.flat) }
