package packets_test

import (
	"encoding/json"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/tilewire/tilewire/packets"
)

type ship struct {
	Hull   int
	Angle  float64
	Docked bool
	Name   string
	Cargo  []uint8
}

var shipFields = []packets.Field[ship]{
	packets.Int(func(s ship) int { return s.Hull }),
	packets.Float(2, func(s ship) float64 { return s.Angle }),
	packets.Bool(func(s ship) bool { return s.Docked }),
	packets.Text(func(s ship) string { return s.Name }),
	packets.Ints(func(s ship) []uint8 { return s.Cargo }),
}

// Few values, so that fields often stay as they were or return to their defaults.
var ships = rapid.Custom(func(t *rapid.T) ship {
	return ship{
		Hull:   rapid.IntRange(-1, 1).Draw(t, "hull"),
		Angle:  float64(rapid.IntRange(-1, 1).Draw(t, "angle")) / 4,
		Docked: rapid.Bool().Draw(t, "docked"),
		Name:   rapid.SampledFrom([]string{"", "0", "[]", "\"雪\\"}).Draw(t, "name"),
		Cargo:  rapid.SampledFrom([][]uint8{nil, {0}, {1, 255}}).Draw(t, "cargo"),
	}
})

// seen is a ship as a client holds it: the JSON of each field.
type seen [5]string

func see(s ship) (fields seen) {
	cargo, docked := []int{}, 0
	for _, n := range s.Cargo {
		cargo = append(cargo, int(n))
	}
	if s.Docked {
		docked = 1
	}
	for i, value := range []any{s.Hull, s.Angle, docked, s.Name, cargo} {
		text, _ := json.Marshal(value)
		fields[i] = string(text)
	}
	return fields
}

// mirror is a client. It fails on a row that says more than it must.
type mirror map[int]seen

func (m mirror) apply(t *rapid.T, u packets.Update) {
	for _, id := range u.Removed {
		if _, known := m[id]; !known {
			t.Fatalf("%d is removed, but was never sent", id)
		}
		delete(m, id)
	}
	var rows [][]json.RawMessage
	if u.Rows != nil {
		equal(t, json.Unmarshal(u.Rows, &rows), nil)
	}
	for _, row := range rows {
		var id int
		json.Unmarshal(row[0], &id)
		mask, values := strings.Trim(string(row[1]), `"`), row[2:]
		fields, known := m[id]
		if !known {
			fields = see(ship{})
		}
		if strings.HasSuffix(mask, "0") || known && mask == "" || strings.Count(mask, "1") != len(values) {
			t.Fatalf("the mask of %s is wrong", row)
		}
		for i := range mask {
			if mask[i] == '0' {
				continue
			}
			if fields[i] == string(values[0]) {
				t.Fatalf("%s repeats field %d", row, i)
			}
			fields[i], values = string(values[0]), values[1:]
		}
		m[id] = fields
	}
}

func TestClientsMirrorATrackerWheneverTheyJoin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tracker, clients := packets.NewTracker(shipFields...), []mirror{{}}
		put, flushed := mirror{}, mirror{}
		t.Repeat(map[string]func(*rapid.T){
			"put": func(t *rapid.T) {
				id, s := rapid.IntRange(1, 3).Draw(t, "id"), ships.Draw(t, "ship")
				tracker.Put(id, s)
				put[id] = see(s)
			},
			"flush": func(t *rapid.T) {
				update, changed := tracker.Flush()
				equal(t, changed, !maps.Equal(put, flushed))
				for _, client := range clients {
					client.apply(t, update)
				}
				put, flushed = mirror{}, put
			},
			"join": func(t *rapid.T) {
				client := mirror{}
				client.apply(t, tracker.Complete())
				clients = append(clients, client)
			},
			"": func(t *rapid.T) {
				for _, client := range clients {
					equal(t, client, flushed)
				}
			},
		})
	})
}

func TestDeltasAddUpToTheCompleteRow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table, follower := packets.NewTable(shipFields...), mirror{7: see(ship{})}
		var row packets.Row
		update := func(rows list) packets.Update { return packets.Update{Rows: []byte("[" + string(rows) + "]")} }
		for _, s := range rapid.SliceOfN(ships, 1, 10).Draw(t, "ships") {
			equal(t, table.Update(&row, s), follower[7] != see(s))
			newcomer := mirror{}
			follower.apply(t, update(row.AppendDelta(nil, 7)))
			newcomer.apply(t, update(row.AppendComplete(nil, 7)))
			equal(t, []mirror{follower, newcomer}, []mirror{{7: see(s)}, {7: see(s)}})
		}
	})
}

func TestFloatsAreAlwaysJSON(t *testing.T) {
	for _, c := range []struct {
		n        float64
		decimals int
		want     string
	}{
		{1.256, 2, "1.26"}, {-0.001, 2, "0"}, {1250, -2, "1300"}, {1.5, 400, "1.5"}, {math.NaN(), 2, "0"}, {math.Inf(-1), 2, "0"},
	} {
		equal(t, string(packets.Float(c.decimals, func(n float64) float64 { return n })(nil, c.n)), c.want)
	}
}

func TestAFieldThatAppendsNothingIsZero(t *testing.T) {
	tracker := packets.NewTracker(func(dst []byte, raw string) []byte { return append(dst, raw...) })
	tracker.Put(1, "5")
	tracker.Flush()
	tracker.Put(1, "")
	update, _ := tracker.Flush()
	equal(t, string(update.Rows), `[[1,"1",0]]`)
}

func TestARowHoldsMaxFieldsAndNoMore(t *testing.T) {
	fields := slices.Repeat([]packets.Field[uint64]{packets.Int(func(uint64) int { return 0 })}, packets.MaxFields)
	fields[packets.MaxFields-1] = packets.Int(func(n uint64) uint64 { return n })
	var row packets.Row
	packets.NewTable(fields...).Update(&row, math.MaxUint64)
	equal(t, string(row.AppendComplete(nil, 1)), `[1,"`+strings.Repeat("0", 63)+`1",18446744073709551615]`)

	defer func() { equal(t, recover(), any("packets: 65 fields, but the limit is 64")) }()
	packets.NewTable(append(fields, fields[0])...)
}
