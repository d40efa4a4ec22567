package hosted

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"
	"slices"
)

// Package message has the pipe's format.
const (
	word       = 4
	keptBuffer = 4 << 20 // a larger one is left to the collector
)

var errGarbled = errors.New("the game's process has sent bytes that cannot be read")

// appendRecord appends a message for the process.
func appendRecord(batch []byte, connection uint32, message []byte) []byte {
	batch = binary.LittleEndian.AppendUint32(batch, uint32(len(message)))
	return append(binary.LittleEndian.AppendUint32(batch, connection), message...)
}

// record is a message from the process, with its receivers. Neither is empty.
type record struct{ connections, message []byte }

func (r record) count() int { return len(r.connections) / word }

func (r record) connection(i int) uint32 { return binary.LittleEndian.Uint32(r.connections[i*word:]) }

func cutRecord(batch []byte) (r record, rest []byte, err error) {
	r.connections, rest = cutCounted(batch, word)
	r.message, rest = cutCounted(rest, 1)
	if len(r.connections) == 0 || len(r.message) == 0 {
		return record{}, nil, errGarbled
	}
	return r, rest, nil
}

// cutCounted cuts a count and so many items of a size. It returns nothing if they are not all there.
func cutCounted(data []byte, size uint64) (items, rest []byte) {
	if len(data) < word {
		return nil, nil
	}
	end := word + size*uint64(binary.LittleEndian.Uint32(data))
	if end > uint64(len(data)) {
		return nil, nil
	}
	return data[word:end], data[end:]
}

// readBatches gives each batch to handle, which may not keep it, until either fails.
func readBatches(pipe io.Reader, handle func(batch []byte) error) error {
	reader := bufio.NewReaderSize(pipe, 64<<10)
	var head [word]byte
	for batch := []byte(nil); ; {
		if _, err := io.ReadFull(reader, head[:]); err != nil {
			return err
		}
		size := int(binary.LittleEndian.Uint32(head[:]))
		batch = slices.Grow(batch[:0], size)[:size]
		if _, err := io.ReadFull(reader, batch); err != nil {
			return err
		}
		if err := handle(batch); err != nil {
			return err
		}
		if cap(batch) > keptBuffer {
			batch = nil
		}
	}
}
