package edge

import (
	"strings"
	"testing"
)

func TestOriginsByPattern(t *testing.T) {
	for pattern, c := range map[string]struct{ allowed, refused string }{
		"https://*.game.test": {
			"https://a.game.test https://A.b.GAME.test",
			"https://game.test http://a.game.test https://agame.test https://a.game.test.other.test https://a.game.test:1 https://other.test/.game.test https://.game.test",
		},
		"https://pr-*.game.test": {"https://pr-12.game.test", "https://pr-1.other.game.test https://pr-.game.test"},
		"http://localhost:*":     {"http://localhost http://localhost:5173", "http://localhost.other.test http://localhost:1.other.test"},
		"http://*.localhost:80":  {"http://a.localhost:80", "http://a.localhost"},
		"http://192.168.*.*:*":   {"http://192.168.1.20:3000", "http://192.168.other.test http://192.169.1.1"},
		"http://[::1]:*":         {"http://[::1]:3000", "http://1"},
		"capacitor://localhost":  {"capacitor://localhost", "capacitor://localhost:1"},
	} {
		parsed, err := ParseOrigin(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for origins, want := range map[string]bool{c.allowed: true, c.refused: false} {
			for origin := range strings.FieldsSeq(origins) {
				if parsed.MatchString(origin) != want {
					t.Errorf("%s allows %s: %t", pattern, origin, !want)
				}
			}
		}
	}
}

func TestFaultyOriginsAreRefused(t *testing.T) {
	for origin := range strings.FieldsSeq("*.game.test *://game.test https://* https://*.test https://*.test. https://game.* https://*game.test " +
		"https://game.test/* https://game.test:1:* https://game.test:8* http://*.*.*.* https://*@game.test") {
		if _, err := ParseOrigin(origin); err == nil {
			t.Errorf("%s was accepted", origin)
		}
	}
}

func FuzzParseOrigin(f *testing.F) {
	f.Add("https://*.game.test:*")
	f.Add("http://10.*.*.*")
	f.Fuzz(func(t *testing.T, origin string) {
		parsed, err := ParseOrigin(origin)
		if err == nil && origin != "*" && !strings.Contains(strings.ToLower(origin), "other") && parsed.MatchString("https://www.other.test") {
			t.Errorf("%q allows another site", origin)
		}
	})
}
