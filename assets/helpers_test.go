package assets_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/klauspost/compress/zstd"

	"github.com/tilewire/tilewire/assets"
	"github.com/tilewire/tilewire/world"
)

// files is a game folder: each file's text by its path.
type files map[string]string

func (f files) fs() fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range f {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// load reads a game that must have no fault.
func (f files) load(t testing.TB) *assets.Game {
	t.Helper()
	game, err := assets.Load(f.fs(), assets.Collision{})
	if err != nil {
		t.Fatal(err)
	}
	return game
}

const resources = `{
"items": {"1": {"name": "Sword"}, "2": {"name": "Potion", "stack": 5}, "3": {"name": "Clé"}},
"monsters": {"1": {"name": "Rat"}}
}`

// tmx is a map of 10-pixel tiles.
func tmx(width, height int, content string) string {
	return fmt.Sprintf(`<map width="%d" height="%d" tilewidth="10" tileheight="10">%s</map>`, width, height, content)
}

// yard is a game whose one map, 4×2, has a wall down its left side.
func yard(objects ...string) files {
	return files{"resources.json": resources, "maps/yard.tmx": tmx(4, 2,
		`<layer name="collision"><data encoding="csv">1,0,0,0,1,0,0,0</data></layer><objectgroup name="things">`+
			strings.Join(objects, "")+`</objectgroup>`)}
}

// object is a point in the middle of a tile of the top row, with properties such as "key=Sword".
func object(id int, class string, column int, pairs ...string) string {
	return fmt.Sprintf(`<object id="%d" name="%s%d" type=%q x="%d" y="5">%s</object>`, id, class, id, class, column*10+5, properties(pairs...))
}

func properties(pairs ...string) string {
	var list strings.Builder
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		fmt.Fprintf(&list, `<property name=%q value=%q/>`, name, value)
	}
	return "<properties>" + list.String() + "</properties>"
}

// walls draws a map's walls, with its rows between spaces.
func walls(m *world.Map) string {
	var b strings.Builder
	for i, blocked := range m.Blocked {
		if i > 0 && i%m.Width == 0 {
			b.WriteByte(' ')
		}
		b.WriteByte(map[bool]byte{true: '#', false: '.'}[blocked])
	}
	return b.String()
}

func csv(ids []uint32) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(ids), "[]"), " ", ",")
}

// pack returns ids as base64, compressed as Tiled would.
func pack(ids []uint32, compression string) string {
	var packed bytes.Buffer
	var w io.Writer = &packed
	switch compression {
	case "zlib":
		w = zlib.NewWriter(w)
	case "gzip":
		w = gzip.NewWriter(w)
	case "zstd":
		w, _ = zstd.NewWriter(w, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<16))
	}
	binary.Write(w, binary.LittleEndian, ids)
	if c, ok := w.(io.Closer); ok {
		c.Close()
	}
	return base64.StdEncoding.EncodeToString(packed.Bytes())
}

// tester is a testing.T or a rapid.T.
type tester interface {
	Helper()
	Errorf(format string, args ...any)
}

func same[T any](t tester, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.IgnoreUnexported(world.Map{}), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func messages(errs ...error) (lines []string) {
	for _, err := range errs {
		if err != nil {
			lines = append(lines, strings.Split(err.Error(), "\n")...)
		}
	}
	return lines
}
