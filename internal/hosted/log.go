package hosted

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"sync"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// maxLine is the most that one entry of the log takes of a game's output. A longer line becomes several.
const maxLine = 64 << 10

// output carries what a command prints to the log. The pipes are its own, since
// exec's would keep Wait from returning while any descendant holds them.
type output struct {
	readers, writers []*os.File
	logging          sync.WaitGroup
}

// logOutput returns an output that must be started and closed, even with an error.
func logOutput(command *exec.Cmd, log *zap.Logger) (*output, error) {
	o := new(output)
	for _, stream := range []struct {
		name   string
		level  zapcore.Level
		writer *io.Writer
	}{{"stdout", zap.InfoLevel, &command.Stdout}, {"stderr", zap.WarnLevel, &command.Stderr}} {
		reader, writer, err := os.Pipe()
		if err != nil {
			return o, err
		}
		*stream.writer, o.readers, o.writers = writer, append(o.readers, reader), append(o.writers, writer)
		o.logging.Go(func() {
			defer reader.Close()
			lines := bufio.NewReaderSize(reader, maxLine)
			for line, _, err := lines.ReadLine(); err == nil; line, _, err = lines.ReadLine() {
				if len(line) > 0 {
					log.Log(stream.level, string(line), zap.String("from", stream.name))
				}
			}
		})
	}
	return o, nil
}

// started leaves the writing ends to the command.
func (o *output) started() {
	for _, writer := range o.writers {
		_ = writer.Close() // nothing was written
	}
}

// close waits for the last lines, until a deadline at most.
func (o *output) close(deadline time.Time) {
	for _, reader := range o.readers {
		_ = reader.SetReadDeadline(deadline) // it may have closed
	}
	o.logging.Wait()
}
