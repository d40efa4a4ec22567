package tiled

import (
	"encoding/json"
	"fmt"

	"github.com/tilewire/tilewire/assets/internal/text"
)

// UnmarshalJSON implements json.Unmarshaler.
func (f *Flag) UnmarshalJSON(data []byte) error {
	*f = string(data) != "false" && string(data) != "null"
	return nil
}

// UnmarshalJSON reads the words, and not their style.
func (t *Text) UnmarshalJSON(data []byte) error {
	var styled struct{ Text json.RawMessage }
	if json.Unmarshal(data, &styled) == nil {
		data = styled.Text
	}
	*t = Text(valueText(data))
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
