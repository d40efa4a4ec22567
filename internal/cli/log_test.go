package cli

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

const hostile = "Ada\n12:00:00 ERROR forged\r\x1b[2J\u009b\u202e\u2028\x7f"

func TestATerminalGetsOnePlainLineAnEntry(t *testing.T) {
	var out strings.Builder
	zap.New(zapcore.NewCore(logEncoder(true), zapcore.AddSync(safeLines{&out}), zap.InfoLevel)).Warn(hostile+"\x9b", zap.String("name", hostile))
	if !regexp.MustCompile(`^\d\d:\d\d:\d\d WARN Ada\\u000a[ -~\x{fffd}]+ \{"name": "Ada[ -~]+"\}\n$`).MatchString(out.String()) {
		t.Errorf("got %q", out.String())
	}
}

func TestAnythingElseGetsJSONWithoutSecrets(t *testing.T) {
	for text, want := range map[string]string{
		hostile:                                hostile,
		`dial "postgres://ada:p@ss"w@db/game"`: `dial "postgres://ada:***@db/game"`,
		"redis://:hush@cache:6379 is away":     "redis://:***@cache:6379 is away",
		"GET /?EIO=4&token=hush&name=Ada":      "GET /?EIO=4&token=***&name=Ada",
		`host=db Password=hu\sh"`:              "host=db Password=***",
		"bad eyJhbGc.eyJzdWI.c2ln here":        "bad *** here",
		"http://localhost:3000":                "http://localhost:3000",
	} {
		var out strings.Builder
		log := newLogger(&out, zap.WarnLevel)
		log.Info("below the level")
		log.Warn(text, zap.Error(errors.New(text)), zap.String("after", "a@b"))
		var got struct{ Level, Msg, Error string }
		if err := json.Unmarshal([]byte(out.String()), &got); err != nil || got.Level != "warn" || got.Msg != want || got.Error != want {
			t.Errorf("%q: got %s (%v), want %q", text, out.String(), err, want)
		}
		if !regexp.MustCompile(`^[ -~]+\n$`).MatchString(out.String()) {
			t.Errorf("%q: not one plain line: %q", text, out.String())
		}
	}
}
