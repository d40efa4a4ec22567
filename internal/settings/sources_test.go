package settings

import (
	"strings"
	"testing"
)

func TestPortIsReadOnlyWhereListenAsksForIt(t *testing.T) {
	for variables, want := range map[string]string{
		"TILEWIRE_LISTEN=:$PORT PORT=8080":        ":8080",
		"TILEWIRE_LISTEN=[::1]:$PORT PORT=8080\r": "[::1]:8080",
		"TILEWIRE_LISTEN=:$PORT PORT=":            ":3000",
		"TILEWIRE_LISTEN=:$PORT EXPORT=1":         ":3000",
		"TILEWIRE_LISTEN=:4000 PORT=web":          ":4000",
		"PORT=8080":                               "localhost:3000",
	} {
		given{variables: variables}.expect(t, func(s *Serve) { s.Listen = want })
	}
	for _, port := range []string{"web", "65536", "-1"} {
		if _, err := (given{variables: "TILEWIRE_LISTEN=:$PORT PORT=" + port}).load(t); err == nil || !strings.Contains(err.Error(), "PORT must be") {
			t.Errorf("PORT=%s: %v", port, err)
		}
	}
}
