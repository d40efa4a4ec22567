package refusal

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

func observed() (*zap.Logger, *observer.ObservedLogs) {
	core, logs := observer.New(zap.InfoLevel)
	return Sampled(zap.New(core)), logs
}

// The sampler knows a message by a short hash, which two could share.
func TestEachCauseHasACureAndItsOwnShareOfTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, logs := observed()
		for _, cause := range all {
			for range 100 {
				cause.Log(log, "192.0.2.1")
			}
			_, cure, _ := strings.Cut(cause.Message, "; ")
			if n := len(logs.TakeAll()); n != 5 || cure == "" {
				t.Errorf("%d lines of %q", n, cause.Message)
			}
		}
	})
}

func TestAReasonQuotesNoSecret(t *testing.T) {
	secrets := func() []string {
		return Credentials([]byte(`{"password":"open sesame","cards":[{"pin":1234}]}`), url.Values{"token": {"eyJhbGci.eyJzdWIi.c2lnbmVk"}})
	}
	for text, want := range map[string]string{
		"wrong password":                        "wrong password",
		`the password is not "open sesame"`:     `the password is not "*** ***"`,
		"pin 1234 is locked":                    "pin *** is locked",
		"eyJhbGci.eyJzdWIi.c2lnbmVk is expired": "***.***.*** is expired",
		strings.Repeat(".", 194) + "c2lnbmVk":   strings.Repeat(".", 194) + "***",
	} {
		if got := fmt.Sprint(Reason(errors.New(text), secrets).Interface); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheLinesOfAnHTTPServerAreSampled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, logs := observed()
		lines := ErrorLog(log)
		lines.Print("http: TLS handshake error from 192.0.2.9:1: EOF")
		for port := range 100 {
			lines.Printf("http: TLS handshake error from [2001:db8::1]:%d: client sent an HTTP request to an HTTPS server", port)
		}
		lines.Print("http: Accept error: too many open files")
		got := logs.All()
		if len(got) != 6 || got[0].Message != TLSHandshake.Message || got[0].ContextMap()["address"] != "2001:db8::1" ||
			got[5].ContextMap()["error"] != "http: Accept error: too many open files" {
			t.Errorf("got %v", got)
		}
	})
}
