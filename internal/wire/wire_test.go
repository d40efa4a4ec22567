package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"
)

// masked makes a client's frame with that first byte.
func masked(first byte, payload string) string {
	frame := AppendFrame(nil, 0, payload, nil)
	head, mask := len(frame)-len(payload), []byte{1, 2, 3, 4}
	frame[0], frame[1] = first, frame[1]|maskBit
	for i := range len(payload) {
		frame[head+i] ^= mask[i%maskSize]
	}
	return string(slices.Insert(frame, head, mask...))
}

// readAll returns each message after its opcode, and the error that ended them.
func readAll(r *FrameReader) (messages []string, err error) {
	for {
		op, data, err := r.Next()
		if err != nil {
			return messages, err
		}
		if op != Fragment {
			messages = append(messages, string(rune('0'+op))+string(data))
		}
	}
}

func TestFrameReader(t *testing.T) {
	long := strings.Repeat("x", 70_000)
	for name, c := range map[string]struct {
		stream string
		want   []string
		err    error
	}{
		"each length":      {masked(0x81, "") + masked(0x82, long[:600]) + masked(0x81, long) + masked(0x81, "a"), []string{"1", "2" + long[:600], "1" + long, "1a"}, io.EOF},
		"fragments":        {masked(0x01, "\xc3") + masked(0x89, "p") + masked(0x00, "") + masked(0x80, "\xa9"), []string{"9p", "1é"}, io.EOF},
		"unmasked":         {"\x81\x01a", nil, ErrFrame},
		"reserved bit":     {masked(0xc1, "a"), nil, ErrFrame},
		"unknown opcode":   {masked(0x83, "a"), nil, ErrFrame},
		"long control":     {masked(0x89, long[:126]), nil, ErrFrame},
		"stray fragment":   {masked(0x80, "a"), nil, ErrFrame},
		"unfinished":       {masked(0x01, "a") + masked(0x81, "b"), nil, ErrFrame},
		"invalid text":     {masked(0x81, "\xff"), nil, ErrText},
		"large in pieces":  {masked(0x01, long) + masked(0x80, "a"), nil, ErrTooLarge},
		"announced as big": {"\x81\xff" + strings.Repeat("\xff", 12), nil, ErrTooLarge},
	} {
		got, err := readAll(NewFrameReader(strings.NewReader(c.stream[1:]), []byte(c.stream[:1]), len(long)))
		if !slices.Equal(got, c.want) || !errors.Is(err, c.err) {
			t.Errorf("%s: got %.20q, %v", name, got, err)
		}
	}
}

// How a stream is cut into reads must make no difference.
func FuzzFrameReader(f *testing.F) {
	f.Add(masked(0x81, "42[]") + masked(0x88, "\x03\xe8é") + masked(0x02, strings.Repeat("b", 600)) + masked(0x89, "") + masked(0x80, "c"))
	f.Fuzz(func(t *testing.T, stream string) {
		const limit = 2000
		whole, err1 := readAll(NewFrameReader(strings.NewReader(stream), nil, limit))
		slow, err2 := readAll(NewFrameReader(iotest.OneByteReader(strings.NewReader(stream)), nil, limit))
		if !slices.Equal(whole, slow) || !errors.Is(err1, err2) || slices.ContainsFunc(whole, func(m string) bool { return len(m) > 1+limit }) {
			t.Errorf("at once %q, %v; bytewise %q, %v", whole, err1, slow, err2)
		}
	})
}

var dialects = []Dialect{{Version: 4}, {Version: 3}, {Version: 3, Base64: true, Latin1: true}}

func FuzzCutPart(f *testing.F) {
	for _, seed := range []string{"4a\x1ebAQ==", "3:4🎮6:b4AQID", "\x00\x02\xff4a\x01\x02\xff\x04\x00", "3:4Ã©"} {
		f.Add([]byte(seed), seed[0] == 0)
	}
	f.Fuzz(func(t *testing.T, payload []byte, binary bool) {
		for _, d := range dialects {
			part, rest, err := d.CutPart(payload, binary)
			if err == nil && (len(rest) >= len(payload) || !part.Binary && !utf8.Valid(part.Data)) {
				t.Errorf("%+v: got %q before %q", d, part.Data, rest)
			}
		}
	})
}

func FuzzPayloadRoundTrip(f *testing.F) {
	f.Add("é🎮\x1e", []byte{0xff, 0x1e})
	f.Fuzz(func(t *testing.T, text string, data []byte) {
		quoted, _ := json.Marshal(text)
		json.Unmarshal(quoted, &text) // mends invalid UTF-8
		for _, d := range dialects {
			head := map[int]string{3: BinaryMark}[d.Version]
			payload, binary := d.AppendPayload(nil, AppendFrame(AppendFrame(nil, Text, "4", quoted), Binary, head, data))
			first, rest, err1 := d.CutPart(payload, binary)
			second, rest, err2 := d.CutPart(rest, binary)
			var got string
			if err := errors.Join(err1, err2); err != nil || json.Unmarshal(first.Data[1:], &got) != nil {
				t.Fatalf("%+v: %q: %v", d, payload, err)
			}
			if got != text || !second.Binary || string(second.Data) != head+string(data) || len(rest) > 0 {
				t.Errorf("%+v: %q came back as %q and %q", d, payload, got, second.Data)
			}
		}
	})
}

func FuzzJSONAgreesWithTheStandardLibrary(f *testing.F) {
	for _, seed := range []string{` [1, -0.5e+3 ,"\u00e9\n}",{"a":[true,false,null]},[ ]] `, `[1,]`, `{"a"}`, `01`, `"\u12"`, `-`, `1.`, "\"\x01\""} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		err := CheckJSON(text, 100)
		if !errors.Is(err, ErrTooDeep) && (err == nil) != json.Valid(text) {
			t.Fatalf("CheckJSON: %v", err)
		}
		var elements []json.RawMessage
		if err != nil || json.Unmarshal(text, &elements) != nil || elements == nil {
			return
		}
		list := List(bytes.TrimSpace(text))
		for _, want := range append(elements, nil) {
			if got := list.Next(); !bytes.Equal(got, want) {
				t.Fatalf("got element %q, want %q", got, want)
			}
		}
		if replaced := ReplaceObjects(nil, text, func([]byte) []byte { return []byte("0") }); !json.Valid(replaced) {
			t.Errorf("ReplaceObjects made %q", replaced)
		}
	})
}

func FuzzParsePacket(f *testing.F) {
	for _, seed := range []string{`0{"a":1}`, "1/chat,", `2[3,{}]`, `52-/chat,17["\u0061",1]`, `61-0[]`, "2", "21", "50-"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		p, err := ParsePacket(text, 8, 4)
		if err != nil {
			return
		}
		if p.Type == Event {
			CutEvent(p.Data)
		}
		again, err := ParsePacket(append([]byte(Head(p.Type, string(p.Namespace), p.ID, p.Attachments)[1:]), p.Data...), 8, 4)
		if err != nil || p.Attachments > 4 || again.ID != p.ID || again.Type != p.Type || !bytes.Equal(again.Data, p.Data) {
			t.Errorf("%+v came back as %+v, %v", p, again, err)
		}
	})
}

func TestVerbatimTextIsSentAsEachOldClientReadsIt(t *testing.T) {
	frames := AppendFrame(nil, Text, "4", []byte("é😀"))
	for dialect, want := range map[Dialect]string{
		{Version: 3, Verbatim: true}:                             "4:4é😀",
		{Version: 3, Verbatim: true, Latin1: true}:               "\x00\x07\xff4é😀",
		{Version: 3, Verbatim: true, Latin1: true, Base64: true}: "7:4Ã©ð\u009f\u0098\u0080",
	} {
		if got, _ := dialect.AppendPayload(nil, frames); string(got) != want {
			t.Errorf("%+v: got %q, want %q", dialect, got, want)
		}
	}
}
