package refusal

import (
	"log"
	"net"
	"regexp"
	"strings"

	"go.uber.org/zap"
)

// ErrorLog returns the one for an http.Server, whose own lines all differ and so would pass any sampling.
func ErrorLog(sampled *zap.Logger) *log.Logger { return log.New(errorLines{sampled}, "", 0) }

type errorLines struct{ sampled *zap.Logger }

// The first is net/http's line, and the second that of package stall.
var (
	tlsLine        = regexp.MustCompile(`^http: TLS handshake error from (\S+): (.*)`)
	unreadableLine = regexp.MustCompile(`^http: unreadable request from (\S*)`)
)

func (e errorLines) Write(data []byte) (int, error) {
	line := strings.TrimSpace(string(data))
	if found := tlsLine.FindStringSubmatch(line); found != nil {
		if found[2] != "EOF" { // a balancer's check of the port
			TLSHandshake.Log(e.sampled, hostOf(found[1]), Text("error", found[2]))
		}
	} else if found := unreadableLine.FindStringSubmatch(line); found != nil {
		UnreadableRequest.Log(e.sampled, hostOf(found[1]))
	} else {
		e.sampled.Warn("the HTTP server reports a fault", zap.String("error", line))
	}
	return len(data), nil
}

func hostOf(address string) string {
	host, _, _ := net.SplitHostPort(address) // a Unix socket's peer has none
	return host
}
