package tiled

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
)

// Data is the tiles of a layer or a chunk, as saved. A Decoder reads it.
type Data struct {
	ids    []uint32
	base64 string
	err    error // kept until the layer can be named with it

	// XML keeps these in the data element, and JSON in the layer.
	encoding, compression string
	chunks                []Chunk
}

// Empty reports whether nothing at all was saved.
func (d Data) Empty() bool {
	return len(d.ids) == 0 && strings.TrimSpace(d.base64) == "" && d.err == nil
}

// parseCSV reads tile ids between commas. Most of a large map's bytes pass here.
func parseCSV(list []byte) ([]uint32, error) {
	ids := make([]uint32, 0, bytes.Count(list, []byte(","))+1)
	for i := skipSpace(list, 0); i < len(list); i = skipSpace(list, i+1) {
		start := i
		var id uint64
		for ; i < len(list) && list[i]-'0' <= 9 && id <= math.MaxUint32; i++ {
			id = id*10 + uint64(list[i]-'0')
		}
		digits := i - start
		i = skipSpace(list, i)
		if digits == 0 || id > math.MaxUint32 || i < len(list) && list[i] != ',' {
			field, _, _ := bytes.Cut(list[start:], []byte(","))
			return nil, fmt.Errorf("entry %d of the data is %.20q, not a tile id", len(ids)+1, bytes.TrimSpace(field))
		}
		ids = append(ids, uint32(id))
	}
	return ids, nil
}

func skipSpace(text []byte, i int) int {
	for i < len(text) && text[i] <= ' ' {
		i++
	}
	return i
}

// Decoder turns Data into tile ids. It reuses its decompressors, which cost far
// more to make than a chunk does to read. The zero Decoder is ready.
type Decoder struct {
	zlib   io.Reader
	gzip   gzip.Reader
	zstd   *zstd.Decoder
	buffer [16 << 10]byte
}

// Decode returns the tile ids of a chunk of l, row by row. It inflates no more
// than the chunk's size calls for, which the caller must have found acceptable.
func (d *Decoder) Decode(l *Layer, c Chunk) ([]uint32, error) {
	ids, err := c.Data.ids, c.Data.err
	want := c.Width * c.Height
	switch encoding := strings.ToLower(l.Encoding); {
	case encoding != "" && encoding != "csv" && encoding != "base64":
		err = fmt.Errorf("the encoding %q is not supported; use CSV or base64", l.Encoding)
	case c.Data.base64 != "":
		ids, err = d.unpack(c.Data.base64, l.Compression, want)
	}
	switch {
	case err != nil:
		return nil, err
	case len(ids) > want:
		return nil, fmt.Errorf("the data holds more than the %d tiles of %d×%d", want, c.Width, c.Height)
	case len(ids) < want:
		return nil, fmt.Errorf("the data holds %d tiles, but %d×%d needs %d", len(ids), c.Width, c.Height, want)
	}
	return ids, nil
}

// unpack stops at one tile more than it wants.
func (d *Decoder) unpack(text, compression string, want int) ([]uint32, error) {
	packed, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		return nil, errors.New("the data is not valid base64")
	}
	r, err := d.open(packed, compression)
	if r == nil && err == nil {
		return nil, fmt.Errorf("the compression %q is not supported; use zlib, gzip or zstd", compression)
	}
	ids := make([]uint32, 0, want+1)
	held := 0 // bytes in the buffer that make no whole id yet
	for err == nil && len(ids) <= want {
		var n int
		n, err = r.Read(d.buffer[held:min(len(d.buffer), 4*(want+1-len(ids)))])
		rest := d.buffer[:held+n]
		for ; len(rest) >= 4; rest = rest[4:] {
			ids = append(ids, binary.LittleEndian.Uint32(rest))
		}
		held = copy(d.buffer[:], rest)
	}
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, fmt.Errorf("the %s data is damaged: %w", compression, err)
	case held > 0:
		return nil, errors.New("the data ends in the middle of a tile id")
	}
	return ids, nil
}

// open returns neither a reader nor an error for an unknown compression.
func (d *Decoder) open(packed []byte, compression string) (r io.Reader, err error) {
	source := bytes.NewReader(packed)
	switch strings.ToLower(compression) {
	case "":
		return source, nil
	case "gzip":
		return &d.gzip, d.gzip.Reset(source)
	case "zlib":
		if used, ok := d.zlib.(zlib.Resetter); ok {
			return d.zlib, used.Reset(source, nil)
		}
		d.zlib, err = zlib.NewReader(source)
		return d.zlib, err
	case "zstd":
		if d.zstd != nil {
			return d.zstd, d.zstd.Reset(source)
		}
		// With a concurrency of 1 it starts no goroutine, and so needs no Close.
		d.zstd, err = zstd.NewReader(source, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(128<<20))
		return d.zstd, err
	}
	return nil, nil
}
