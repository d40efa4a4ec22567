package tiled

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tilewire/tilewire/assets/internal/text"
)

// UnmarshalJSON implements json.Unmarshaler.
func (f *Flag) UnmarshalJSON(data []byte) error {
	*f = string(data) != "false" && string(data) != "null"
	return nil
}

// UnmarshalJSON reads the path; the size is under keys of its own.
func (i *Image) UnmarshalJSON(data []byte) error { return text.UnmarshalPart("image", data, &i.Source) }

// UnmarshalJSON reads a list of tile ids, or base64 text.
func (d *Data) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		d.ids, d.err = parseCSV(data[1 : len(data)-1])
		return nil
	}
	if err := json.Unmarshal(data, &d.base64); err != nil {
		d.err = fmt.Errorf("the data is %.20s, not a list of tile ids or base64 text", data)
	}
	return nil
}

// UnmarshalJSON reads a list or, from before Tiled 1.2, an object by id.
func (t *Tiles) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		return text.UnmarshalPart("tiles", data, (*map[uint32]Tile)(t))
	}
	var list []Tile
	err := text.UnmarshalPart("tiles", data, &list)
	*t = make(Tiles, len(list))
	for _, tile := range list {
		(*t)[tile.ID] = tile
	}
	return err
}

// UnmarshalJSON reads a list or, from before Tiled 1.2, an object by name.
func (p *Properties) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		var values map[string]json.RawMessage
		err := text.UnmarshalPart("properties", data, &values)
		for _, name := range slices.Sorted(maps.Keys(values)) {
			p.set(name, valueText(values[name]))
		}
		return err
	}
	var list []struct {
		Name  string          `json:"name"`
		Value json.RawMessage `json:"value"`
	}
	err := text.UnmarshalPart("properties", data, &list)
	for _, property := range list {
		p.set(property.Name, valueText(property.Value))
	}
	return err
}

func (p *Properties) set(name, value string) {
	if *p == nil {
		*p = Properties{}
	}
	(*p)[text.Fold(name)] = value
}

// valueText returns a string's content, and any other value as compact JSON.
func valueText(value json.RawMessage) string {
	var s string
	var compact bytes.Buffer
	if json.Unmarshal(value, &s) == nil || json.Compact(&compact, value) != nil {
		return s
	}
	return compact.String()
}
