package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/vmihailenco/msgpack/v5"
)

var roomy = Limits{Size: 1 << 20, Depth: 32, Attachments: 10}

const firstPlaceholder = `{"_placeholder":true,"num":0}`

func TestPackAndUnpackAreInverses(t *testing.T) {
	for text, packed := range map[string]string{
		`[null,true,false,"",0,127,-1,-32]`: "\x98\xc0\xc3\xc2\xa0\x00\x7f\xff\xe0",
		`[128,255,256,65535,65536]`:         "\x95\xcc\x80\xcc\xff\xcd\x01\x00\xcd\xff\xff\xce\x00\x01\x00\x00",
		`[-33,-128,-129,-32769]`:            "\x94\xd0\xdf\xd0\x80\xd1\xff\x7f\xd2\xff\xff\x7f\xff",
		`4294967296`:                        "\xd3\x00\x00\x00\x01\x00\x00\x00\x00",
		`-9223372036854775808`:              "\xd3\x80\x00\x00\x00\x00\x00\x00\x00",
		`18446744073709551615`:              "\xcf\xff\xff\xff\xff\xff\xff\xff\xff",
		`-1.5`:                              "\xcb\xbf\xf8\x00\x00\x00\x00\x00\x00",
		`{"z":{},"a":[],"é\"":"\u000a"}`:    "\x83\xa1z\x80\xa1a\x90\xa3é\"\xa1\n",

		`"` + strings.Repeat("x", 32) + `"`:           "\xd9\x20" + strings.Repeat("x", 32),
		`"` + strings.Repeat("x", 256) + `"`:          "\xda\x01\x00" + strings.Repeat("x", 256),
		`[[1` + strings.Repeat(",1", 15) + `],2]`:     "\x92\xdc\x00\x10" + strings.Repeat("\x01", 16) + "\x02",
		`[1` + strings.Repeat(",1", 65535) + `]`:      "\xdd\x00\x01\x00\x00" + strings.Repeat("\x01", 65536),
		`{"a":1` + strings.Repeat(`,"a":1`, 15) + `}`: "\xde\x00\x10" + strings.Repeat("\xa1a\x01", 16),
	} {
		if got, err := Pack(nil, []byte(text), nil); string(got) != packed || err != nil {
			t.Errorf("%.40s packs to %.40q, %v", text, got, err)
		}
		if got, _, err := Unpack([]byte(packed), roomy); string(got) != text || err != nil {
			t.Errorf("%.40q unpacks to %.40s, %v", packed, got, err)
		}
	}
}

func TestUnpackSpellsValuesAsJSONStringifyDoes(t *testing.T) {
	const undefined = "\xd4\x00\x00"
	for packed, text := range map[string]string{
		"\x92" + undefined + "\x01":                                         `[null,1]`,
		"\x83\xa1a" + undefined + "\xa1b\x01\xa1c" + undefined:              `{"b":1}`,
		"\x92\xca\x7f\xc0\x00\x00\xca\x3f\x00\x00\x00":                      `[null,0.5]`,
		"\x81\x07\xa1\xff":                                                  `{"7":"` + "\ufffd" + `"}`,
		"\xd7\x00\xff\xff\xff\xff\xff\xff\xff\xff":                          `"1969-12-31T23:59:59.999Z"`,
		"\xd7\x00\x00\x1e\xb2\x08\xc2\xdc\x00\x00":                          `"+275760-09-13T00:00:00.000Z"`,
		"\xd6\xff\x00\x00\x00\x01":                                          `"1970-01-01T00:00:01.000Z"`,
		"\xd7\xff\x00\x3d\x09\x00\x00\x00\x00\x01":                          `"1970-01-01T00:00:01.001Z"`,
		"\xc7\x0c\xff\x00\x00\x00\x00" + "\xff\xff\xff\xff\xff\xff\xff\xff": `"1969-12-31T23:59:59.000Z"`,
		"\xc7\x01\x00x": firstPlaceholder,
	} {
		if got, _, err := Unpack([]byte(packed), roomy); string(got) != text || err != nil {
			t.Errorf("%q unpacks to %s, %v; want %s", packed, got, err, text)
		}
	}
}

func TestPackUsesEachAttachmentOnce(t *testing.T) {
	const other = `{"_placeholder":true,"num":1}`
	got, err := Pack(nil, []byte(`[ { "num": 0, "_placeholder": true } ,`+firstPlaceholder+`,`+other+`]`), [][]byte{[]byte("abc")})
	const object = "\x82\xac_placeholder\xc3\xa3num"
	if want := "\x93\xc4\x03abc" + object + "\x00" + object + "\x01"; string(got) != want || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func msgpackEvent(data string) string { return "\x83\xa4type\x02\xa3nsp\xa1/\xa4data" + data }

var refusedPackets = map[string]error{
	"":                               ErrMalformed,
	"\x90":                           ErrMalformed,
	"\x81\xa4type\x00":               ErrMalformed,
	"\x81\xa3nsp\xa1/":               ErrMalformed,
	"\xdf\xff\xff\xff\xff":           ErrMalformed,
	"\x82\xa4type\x04\xa3nsp\xa1/":   ErrMalformed,
	"\x82\xa4type\xa10\xa3nsp\xa1/":  ErrMalformed,
	"\x82\xa4type\x00\xa3nsp\xa3/,1": ErrMalformed,
	"\x83\xa4type\x03\xa3nsp\xa1/\xa4data\x80":               ErrMalformed,
	"\x84\xa4type\x02\xa3nsp\xa1/\xa4data\x91\x01\xa2id\xff": ErrMalformed,
	"\x83\xa4type\x00\xa3nsp\xa1/\xa4data\xc4\x00":           ErrMalformed,

	msgpackEvent("\x90"):                                       ErrMalformed,
	msgpackEvent("\x91\x01\x01"):                               ErrMalformed,
	msgpackEvent("\x92\x01\xc1"):                               ErrMalformed,
	msgpackEvent("\x92\x01\xd4\x07\x00"):                       ErrMalformed,
	msgpackEvent("\x92\x01\x81\x90\x01"):                       ErrMalformed,
	msgpackEvent("\xdd\xff\xff\xff\xff\x01"):                   ErrMalformed,
	msgpackEvent("\x92\x01\xdb\xff\xff\xff\xff"):               ErrMalformed,
	msgpackEvent("\x92\x01\xc6\xff\xff\xff\xff"):               ErrMalformed,
	msgpackEvent("\x92\x01\xc9\xff\xff\xff\xff\x00"):           ErrMalformed,
	msgpackEvent("\x92\x01\x91\x91\x90"):                       ErrTooDeep,
	msgpackEvent("\x92\x01\x91\x91\xc4\x00"):                   ErrTooDeep,
	msgpackEvent("\x94\x01\xc4\x00\xc4\x00\xc4\x00"):           ErrAttachments,
	msgpackEvent("\x92\x01\xb4" + strings.Repeat("\x00", 20)):  ErrTooLarge,
	msgpackEvent("\x92\x01\xc4\x50" + strings.Repeat("x", 80)): ErrTooLarge,
}

var tight = Limits{Size: 100, Depth: 3, Attachments: 2}

func TestParseMsgpackRefuses(t *testing.T) {
	for message, want := range refusedPackets {
		if _, _, err := ParseMsgpack(new([]byte), []byte(message), tight); !errors.Is(err, want) {
			t.Errorf("%q: got %v, want %v", message, err, want)
		}
	}
}

// As socket.io-client writes it, with an option that has no meaning here.
const wholePacket = "\x85\xa4type\x02\xa4data\x93\xa1e\xc4\x01x\x91\x90\xa7options\x81\xa8compress\xc3\xa2id\xcc\xc8\xa3nsp\xa2/a"

func TestParseMsgpackTakesOnlyAWholePacket(t *testing.T) {
	p, attachments, err := ParseMsgpack(new([]byte), []byte(wholePacket), tight)
	want := Packet{Type: Event, Attachments: 1, Namespace: []byte("/a"), ID: 200, Data: []byte(`["e",` + firstPlaceholder + `,[[]]]`)}
	if diff := cmp.Diff(want, p) + cmp.Diff([][]byte{{'x'}}, attachments); diff != "" || err != nil {
		t.Error(diff, err)
	}
	for n := range len(wholePacket) {
		if _, _, err := ParseMsgpack(new([]byte), []byte(wholePacket[:n]), tight); !errors.Is(err, ErrMalformed) {
			t.Errorf("the first %d bytes: %v", n, err)
		}
	}
}

func framesOf(p Packet, attachments [][]byte) []byte {
	frames := AppendFrame(nil, Text, Head(p.Type, string(p.Namespace), p.ID, len(attachments)), p.Data)
	for _, data := range attachments {
		frames = AppendFrame(frames, Binary, "", data)
	}
	return frames
}

func TestARepackerRemembersOnlyTheSamePacket(t *testing.T) {
	var r Repacker
	p := Packet{Type: Event, Namespace: rootNamespace, ID: NoID, Data: []byte(`[1,` + firstPlaceholder + `]`)}
	for _, data := range []string{"a", "a", "b", "b"} {
		got, err := r.Repack(framesOf(p, [][]byte{[]byte(data)}))
		if string(got) != msgpackEvent("\x92\x01\xc4\x01"+data) || err != nil {
			t.Errorf("%s: got %q, %v", data, got, err)
		}
		if data == "b" {
			if _, err := r.Repack(AppendFrame(nil, Text, "42/a,", []byte("[1,"))); err == nil {
				t.Error("packed invalid JSON")
			}
		}
	}
	frames := framesOf(p, [][]byte{{1}}) // converting it allocates
	if n := testing.AllocsPerRun(10, func() { r.Repack(frames) }); n > 0 {
		t.Errorf("a repeated packet costs %v allocations", n)
	}
}

// What is accepted is a packet that the default format accepts under the same limits, and it survives the way back.
func FuzzParseMsgpack(f *testing.F) {
	f.Add([]byte(wholePacket))
	for message := range refusedPackets {
		f.Add([]byte(message))
	}
	f.Fuzz(func(t *testing.T, message []byte) {
		p, attachments, err := ParseMsgpack(new([]byte), message, tight)
		if err != nil {
			return
		}
		frames := framesOf(p, attachments)
		_, text, _ := cutFrame(frames)
		asText, err := ParsePacket(text[1:], tight.Depth, tight.Attachments)
		if describe(asText) != describe(p) || err != nil || len(p.Data)+len(bytes.Join(attachments, nil)) > tight.Size {
			t.Fatalf("%s is %s, %v in the default format", describe(p), describe(asText), err)
		}
		again, err := new(Repacker).Repack(frames)
		if err != nil {
			t.Fatal(err)
		}
		back, _, err := ParseMsgpack(new([]byte), again, roomy)
		if err != nil || describe(back) != describe(p) && !bytes.Contains(message, []byte("_placeholder")) {
			t.Fatalf("%s came back as %s, %v", describe(p), describe(back), err)
		}
	})
}

func describe(p Packet) string {
	return fmt.Sprintf("%c %d %q %d %s", p.Type, p.Attachments, p.Namespace, p.ID, p.Data)
}

// Another library reads from the packed bytes what encoding/json reads from the text.
func FuzzPack(f *testing.F) {
	for _, seed := range []string{` [ 1 , -0, 1e3, -7, 2.5E-3, 12345678901234567890123, { "a" : "\ud83c\udfae\n", "b": [ ] } ] `, `"\ud800"`, `[1,`, `9007199254740993`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		text = bytes.ToValidUTF8(text, nil)
		packed, err := Pack(nil, text, nil)
		var want, got any
		if json.Unmarshal(text, &want) != nil || errors.Is(err, ErrTooDeep) {
			if err == nil && !json.Valid(text) {
				t.Error("packed invalid JSON")
			}
			return
		}
		err = errors.Join(err, msgpack.Unmarshal(packed, &got))
		respelled, _ := json.Marshal(got) // so that every number is a float
		if err := errors.Join(err, json.Unmarshal(respelled, &got)); err != nil || !cmp.Equal(want, got) {
			t.Errorf("got %s, %v", respelled, err)
		}
	})
}

func TestParseMsgpackAllocatesOnlyForAttachments(t *testing.T) {
	buffer, message := new([]byte), []byte(msgpackEvent("\x93\xd9\x40"+strings.Repeat("é", 32)+"\x81\xa1x\xcd\x01\x00\xca\x3f\x00\x00\x00"))
	n := testing.AllocsPerRun(10, func() {
		if _, _, err := ParseMsgpack(buffer, message, roomy); err != nil {
			t.Fatal(err)
		}
	})
	if n > 0 {
		t.Errorf("%v allocations", n)
	}
}
