package message

import (
	"bytes"
	"slices"
	"testing"

	"github.com/tilewire/tilewire/internal/wire"
)

func sameInput(a, b Input) bool {
	return a.Sequence == b.Sequence && a.Confirmed == b.Confirmed && a.Leaving == b.Leaving && a.ID == b.ID &&
		bytes.Equal(a.List, b.List) && slices.EqualFunc(a.Attachments, b.Attachments, bytes.Equal)
}

func FuzzParseInput(f *testing.F) {
	whole := Input{Sequence: 300, Confirmed: 299, Packet: Packet{ID: 7, List: []byte(`["a"]`), Attachments: [][]byte{{1, 2}, {}}}}.Append(nil)
	for end := range len(whole) + 1 {
		f.Add(whole[:end])
	}
	f.Add(append([]byte{0, 1, 0, 0}, bytes.Repeat([]byte{0xff}, 10)...))
	f.Add([]byte{0, 1, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x7f}) // more attachments than bytes
	f.Fuzz(func(t *testing.T, data []byte) {
		in, err := ParseInput(data)
		if err != nil {
			return
		}
		if in.Sequence < 0 || in.Confirmed < 0 || in.ID < wire.NoID || in.Size()+len(in.Attachments) > len(data) {
			t.Fatalf("%x gives %+v", data, in)
		}
		if again, err := ParseInput(in.Append(nil)); err != nil || !sameInput(in, again) {
			t.Fatalf("%+v comes back as %+v, %v", in, again, err)
		}
	})
}

func FuzzAppendInput(f *testing.F) {
	f.Add(uint32('{'), uint32(0), uint32(0), byte(Staying), []byte(`["a",1]`), []byte{})
	f.Add(uint32(1<<30), uint32(128), uint32(1<<30), byte(Quitting), []byte{}, []byte("one,,three"))
	f.Fuzz(func(t *testing.T, sequence, confirmed, id uint32, leaving byte, list, attachments []byte) {
		in := Input{int(sequence), int(confirmed), min(Leaving(leaving), Quitting), Packet{int(id) + wire.NoID, list, bytes.Split(attachments, []byte(","))}}
		data := in.Append(nil)
		if got, err := ParseInput(data); err != nil || !sameInput(in, got) || IsHello(data) {
			t.Fatalf("%+v is written as %x, and comes back as %+v, %v", in, data, got, err)
		}
	})
}
