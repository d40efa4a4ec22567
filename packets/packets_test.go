package packets_test

import (
	"testing"

	"github.com/tilewire/tilewire/packets"
)

type list = packets.List

func TestGoldenPackets(t *testing.T) {
	d := dictionary(t, `{}`, packets.Additions{})
	event := func(e packets.Event) []byte {
		l, _ := d.AppendEvent(nil, e)
		return l
	}
	handshake, argument := d.AppendHandshake([]byte("42"), packets.Handshake{TickRate: 20, Medals: []byte("{}"), Items: []byte(`{"1":{}}`)})
	private := &packets.Private{
		Sequence: 9, Token: "t", Closed: "kicked", Inventory: list{}.Tuple(1, 2, 3).Tuple(2, 0, 0), Equipment: list{}.Tuple(1, 4),
		Entities: list(`[8,""]`), Removed: list{}.Int(6), Medals: list{}.Int(1).Int(2),
	}
	private.Refuse(0, "invalid")
	private.Refuse(9, "full")
	static := d.AppendStatic(nil, list{}.Tuple().Tuple(1, 0), list{}.Int(0), list{}.Tuple(5, -8, 16))

	for _, c := range []struct {
		got  []byte
		want string
	}{
		{handshake, `42[1,{"0":20,"1":{},"4":{"1":{}}}]`},
		{argument, `{"0":20,"1":{},"4":{"1":{}}}`},
		{static, `{"0":[[],[1,0]],"1":[0],"2":[[5,-8,16]]}`},
		{d.AppendStatic(nil, nil, nil, nil), ``},
		{d.AppendLayeredStatic(nil, nil, nil, list("[5,0,16],[6,0,16]"), list("0,2")), `{"2":[[5,0,16],[6,0,16]],"3":[0,2]}`},
		{d.AppendMapInit(nil, &packets.MapInit{TileSize: [2]int{1, 1}, Appearance: []byte(`{"class":"a"}`)}), `[2,{"7":[1,1],"10":{"class":"a"}}]`},
		{d.AppendSegment(d.AppendSegment(nil, 0, 0, nil, nil), 1, 2, []byte(`{"1":[0]}`), list(`[7,""]`)), `{},{"0":1,"1":2,"2":{"1":[0]},"3":[[7,""]]}`},
		{
			d.AppendMapInit(nil, &packets.MapInit{
				Map: "town", Width: 40, Height: 30, SegmentSize: 16, Self: 7, Tick: 3,
				TileSize: [2]int{16, 8}, Origin: [2]int{-16, 0}, Tilesets: []byte(`[{}]`), Segments: list("{}"),
			}),
			`[2,{"0":"town","1":40,"2":30,"3":16,"4":7,"5":3,"7":[16,8],"9":[-16,0],"8":[{}],"6":[{}]}]`,
		},
		{d.AppendMapInit(nil, &packets.MapInit{TileSize: [2]int{1, 1}, Tilesets: []byte("[]")}), `[2,{"7":[1,1]}]`},
		{event(packets.Event{Kind: "damage", Source: 1, Target: 2, Damage: 5}), `{"0":1,"1":1,"2":2,"3":5}`},
		{event(packets.Event{Kind: "damage", Critical: true, Resource: 3}), `{"0":1,"4":1,"6":3}`},
		{event(packets.Event{Kind: "chat", Text: "\"\\\n雪\xff"}), `{"0":3,"5":"\"\\\u000a雪` + "\uFFFD" + `"}`},
		{d.AppendGame(nil, 812, &packets.Game{Entities: list(`[7,"1",5]`)}, &packets.Private{Sequence: 31}), `[0,{"1":812,"2":[[7,"1",5]],"0":{"0":31}}]`},
		{d.AppendGame(nil, 1, &packets.Game{Removed: list("1"), Segments: list("2"), Events: list("3").Splice(nil).Splice(list("4"))}, nil), `[0,{"1":1,"3":[1],"5":[2],"4":[3,4]}]`},
		{
			d.AppendGame(nil, 1, &packets.Game{}, private),
			`[0,{"1":1,"0":{"0":9,"1":"t","2":[[1,2,3],[2,0,0]],"3":[[1,4]],"5":[6],"4":[[8,""]],"6":[[0,"invalid"],[9,"full"]],"7":[1,2],"8":"kicked"}}]`,
		},
		{d.AppendGame([]byte("kept"), 812, &packets.Game{}, &packets.Private{}), `kept`},
	} {
		equal(t, string(c.got), c.want)
	}
	private.Reset()
	equal(t, private.Empty(), true)
}

func TestPacketsFollowTheDictionary(t *testing.T) {
	d := dictionary(t, `{"game": {"id": "g\"", "tick": "t", "events": 0.5}, "eventKind": {"boom": "B"}}`, packets.Additions{EventKinds: []string{"boom"}})
	events, known := d.AppendEvent(nil, packets.Event{Kind: "boom"})
	equal(t, known, true)
	events, known = d.AppendEvent(events, packets.Event{Kind: "fizz"})
	equal(t, known, false)
	equal(t, string(d.AppendGame(nil, 2, &packets.Game{Events: events}, nil)), `["g\"",{"t":2,"0.5":[{"0":"B"}]}]`)
}

func TestATickAllocatesNothing(t *testing.T) {
	d, table := dictionary(t, `{}`, packets.Additions{}), packets.NewTable(shipFields...)
	var (
		game    packets.Game
		private packets.Private
		row     packets.Row
		frame   []byte
	)
	s, arg := ship{Name: "Ada", Cargo: []uint8{1}}, []byte(`[{"0":31,"1":[12,4]}]`)
	equal(t, testing.AllocsPerRun(100, func() {
		game.Reset()
		private.Reset()
		d.ReadInputs(arg, func(in packets.Input) { private.Refuse(in.Sequence, "blocked") })
		s.Hull ^= 1
		table.Update(&row, s)
		game.Entities = row.AppendDelta(game.Entities, 7)
		game.Events, _ = d.AppendEvent(game.Events, packets.Event{Kind: "chat", Text: "hi"})
		frame = d.AppendGame(frame[:0], 1, &game, &private)
	}), 0)
}
