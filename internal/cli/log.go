package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"regexp"
	"time"
	"unicode"
	"unicode/utf8"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"
)

// newLogger writes plain lines to a terminal, and JSON to anything else.
func newLogger(w io.Writer, level zapcore.Level) *zap.Logger {
	file, isFile := w.(*os.File)
	encoder := logEncoder(isFile && term.IsTerminal(int(file.Fd())))
	return zap.New(zapcore.NewCore(encoder, zapcore.Lock(zapcore.AddSync(safeLines{w})), level))
}

func logEncoder(terminal bool) zapcore.Encoder {
	config := zap.NewProductionEncoderConfig()
	config.EncodeDuration = zapcore.StringDurationEncoder
	if !terminal {
		config.EncodeTime = zapcore.ISO8601TimeEncoder
		return zapcore.NewJSONEncoder(config)
	}
	config.EncodeTime, config.EncodeLevel = zapcore.TimeEncoderOfLayout(time.TimeOnly), zapcore.CapitalLevelEncoder
	config.ConsoleSeparator = " "
	return zapcore.NewConsoleEncoder(config)
}

// safeLines takes one entry in each Write, and lets it out as one line with no secret
// and nothing that a terminal acts on. JSON stays JSON.
type safeLines struct{ io.Writer }

func (w safeLines) Write(entry []byte) (int, error) {
	var line []byte
	for _, r := range conceal(string(bytes.TrimSuffix(entry, []byte("\n")))) {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			line = fmt.Appendf(line, `\u%04x`, r)
		} else {
			line = utf8.AppendRune(line, r)
		}
	}
	_, err := w.Writer.Write(append(line, '\n'))
	return len(entry), err
}

// secrets matches what the errors of libraries and of a game's own code may quote: a password in a URL,
// a token or a password as a parameter, a JWT, and a PEM block. A match never ends inside a JSON escape or past a string.
var secrets = regexp.MustCompile(`(://[^\s"\\/:@]*:)(?:[^\s"\\]|\\.)*(@)|((?i:token|password)=)(?:[^\s"\\&]|\\.)+|eyJ[\w-]+\.[\w-]+\.[\w-]*` +
	`|-----BEGIN [A-Z\d ]+-----(?:(?:[^"\\]|\\.)*?-----END [A-Z\d ]+-----|(?:[\w\s+/=]|\\[nr])*)`)

func conceal(text string) string { return secrets.ReplaceAllString(text, "${1}${3}***${2}") }

// concealed is for an error that ends the process, which lands in the log too.
func concealed(err error) error {
	if err == nil {
		return nil
	}
	return concealedError{err}
}

type concealedError struct{ error }

func (e concealedError) Error() string { return conceal(e.error.Error()) }
func (e concealedError) Unwrap() error { return e.error }
