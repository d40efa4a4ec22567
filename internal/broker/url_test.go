package broker

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
)

var goodURLs = map[string]string{
	"redis://":                              "[localhost:6379] : db 0",
	"redis://ada:p%40ss@cache:7000/3":       "[cache:7000] ada:p@ss db 3",
	"rediss://cache?db=2&max_retries=9":     `[cache:6379] : db 2 tls "cache"`,
	"unix://:pass@/run/redis.sock":          "[/run/redis.sock] :pass db 0",
	"redis+cluster://a,b:7001,[::1]":        "cluster[a:6379 b:7001 [::1]:6379] : db 0",
	"rediss+cluster://ada:p@ss,@config/":    `cluster[config:6379] ada:p@ss, db 0 tls "config"`,
	"REDIS+Sentinel://:pass@a,b:1/my%20app": "sentinel[a:26379 b:1] :pass db 0 master my app :",

	"rediss+sentinel://a,b/game/2?sentinel_username=ada&sentinel_password=s%26&read_timeout=3s": `sentinel[a:26379 b:26379] : db 2 tls "" master game ada:s&`,
}

var badURLs = map[string]error{
	"":                                      errURL,
	"http://:hush@cache":                    errURL,
	"redis://:hu/sh@cache":                  errURL,
	"redis://cache?hush=1":                  errURL,
	"redis+cluster://":                      errClusterURL,
	"redis+cluster://a,,b":                  errClusterURL,
	"redis+cluster://:hush@a:port":          errClusterURL,
	"redis+cluster://a?sentinel_password=x": errClusterURL,
	"redis+sentinel://a:26379":              errSentinelURL,
	"redis+sentinel://a/game/db":            errSentinelURL,
	"redis+sentinel://ada:1/hush@a/0":       errSentinelURL,
	"redis+sentinel://a/game?%zz":           errSentinelURL,
}

func TestURLForms(t *testing.T) {
	for url, want := range goodURLs {
		e, err := parseURL(url)
		got := fmt.Sprintf("%s%v %s:%s db %d", e.kind, e.addresses, e.options.Username, e.options.Password, e.options.DB)
		if e.options.TLSConfig != nil {
			got += fmt.Sprintf(" tls %q", e.options.TLSConfig.ServerName)
		}
		if e.kind == kindSentinel {
			got += fmt.Sprintf(" master %s %s:%s", e.masterName, e.sentinelUsername, e.sentinelPassword)
		}
		if err != nil || got != want || e.options.MaxRetries != -1 {
			t.Errorf("%s:\n got %s, %v, %d retries\nwant %s", url, got, err, e.options.MaxRetries, want)
		}
	}
	for url, want := range badURLs {
		if err := CheckURL(url); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", url, err, want)
		}
	}
}

func FuzzURL(f *testing.F) {
	for url := range goodURLs {
		f.Add(url)
	}
	for url := range badURLs {
		f.Add(url)
	}
	f.Fuzz(func(t *testing.T, url string) {
		e, err := parseURL(url)
		if plain, plainErr := redis.ParseURL(url); plainErr == nil && (err != nil || e.kind != "" || e.addresses[0] != plain.Addr) {
			t.Errorf("a plain URL became %v, %v", e.addresses, err)
		}
		if err == nil && len(e.addresses) == 0 {
			t.Error("it names no server")
		}
	})
}

func TestCheckPrefix(t *testing.T) {
	for prefix, ok := range map[string]bool{"": true, "socket.io": true, "a*[b]:é": true, "a#b": false, strings.Repeat("a", maxPrefix+1): false} {
		if err := CheckPrefix(prefix); (err == nil) != ok {
			t.Errorf("%q: %v", prefix, err)
		}
	}
}
