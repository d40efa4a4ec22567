package tiled

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
)

func unmarshalXML(data []byte, root string, v any) error {
	d := xml.NewDecoder(bytes.NewReader(data))
	d.CharsetReader = charsetReader
	start, err := firstElement(d)
	if err == nil {
		switch name := start.Name.Local; {
		case name == root:
			err = d.DecodeElement(v, &start)
		case root == "map" && (name == "tileset" || name == "template"):
			return ErrNotMap
		default:
			return fmt.Errorf("not a Tiled %s: it starts with <%s>", root, name)
		}
	}
	if err == nil {
		return nil
	}
	if e, ok := errors.AsType[*xml.SyntaxError](err); ok {
		err = fmt.Errorf("not valid XML: %s", e.Msg)
	} else if e, ok := errors.AsType[*strconv.NumError](err); ok {
		want := map[string]string{"ParseBool": "0 or 1", "ParseFloat": "a number"}[e.Func]
		err = fmt.Errorf("%.40q is not %s", e.Num, cmp.Or(want, "a whole number in range"))
	}
	line, column := d.InputPos()
	return fmt.Errorf("line %d, column %d: %w", line, column, err)
}

func charsetReader(label string, input io.Reader) (io.Reader, error) {
	if strings.HasPrefix(strings.ToLower(label), "utf-16") {
		return input, nil // converted when its byte order mark was read
	}
	encoding, err := htmlindex.Get(label)
	if err != nil {
		return nil, errors.New("unknown encoding; save the file as UTF-8")
	}
	return encoding.NewDecoder().Reader(input), nil
}

func firstElement(d *xml.Decoder) (xml.StartElement, error) {
	for {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			err = errors.New("the file has no XML element")
		}
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start, err
		}
	}
}

var xmlKinds = map[string]string{"layer": TileLayer, "objectgroup": ObjectLayer, "imagelayer": ImageLayer, "group": Group}

// layersFromXML keeps the elements that are layers, in the form that JSON gives them.
func (m *Map) layersFromXML(elements []Layer) []Layer {
	layers := elements[:0]
	for _, l := range elements {
		if l.Kind = xmlKinds[l.XMLName.Local]; l.Kind == "" {
			m.skip(l.XMLName)
			continue
		}
		l.Encoding, l.Compression, l.Chunks = l.Data.encoding, l.Data.compression, l.Data.chunks
		l.Layers = m.layersFromXML(l.Layers)
		layers = append(layers, l)
		for _, o := range l.Objects {
			m.skip(o.Others...)
		}
	}
	return layers
}

// needless are the elements that say nothing which a game needs. A point is an object with no size.
var needless = []string{"editorsettings", "image", "point"}

func (m *Map) skip(elements ...xml.Name) {
	for _, e := range elements {
		if !slices.Contains(needless, e.Local) {
			m.Unknown = append(m.Unknown, e.Local)
		}
	}
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// intAttributes sets each target from the attribute of its name, or to 0.
func intAttributes(e xml.StartElement, targets map[string]*int) (err error) {
	for _, a := range e.Attr {
		if target := targets[a.Name.Local]; target != nil {
			if *target, err = strconv.Atoi(strings.TrimSpace(a.Value)); err != nil {
				return err
			}
		}
	}
	return nil
}

// UnmarshalXML implements xml.Unmarshaler.
func (f *Flag) UnmarshalXML(d *xml.Decoder, _ xml.StartElement) error {
	*f = true
	return d.Skip()
}

// UnmarshalXML implements xml.Unmarshaler.
func (i *Image) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	i.Source, i.transparentColor = attribute(start, "source"), attribute(start, "trans")
	return cmp.Or(intAttributes(start, map[string]*int{"width": &i.Width, "height": &i.Height}), d.Skip())
}

// UnmarshalXML adds one tile.
func (t *Tiles) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var tile Tile
	err := d.DecodeElement(&tile, &start)
	if *t == nil {
		*t = Tiles{}
	}
	(*t)[tile.ID] = tile
	return err
}

// UnmarshalXML implements xml.Unmarshaler.
func (p *Points) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	for pair := range strings.FieldsSeq(attribute(start, "points")) {
		first, second, _ := strings.Cut(pair, ",")
		x, errX := strconv.ParseFloat(first, 64)
		y, errY := strconv.ParseFloat(second, 64)
		if errX != nil || errY != nil {
			return fmt.Errorf("%.40q is not a point", pair)
		}
		*p = append(*p, Point{x, y})
	}
	return d.Skip()
}

// UnmarshalXML implements xml.Unmarshaler.
func (d *Data) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	d.encoding, d.compression = attribute(start, "encoding"), attribute(start, "compression")
	return d.readXML(decoder, true)
}

// readXML reads the content of a data element, or of a chunk within one.
func (d *Data) readXML(decoder *xml.Decoder, outer bool) error {
	var content []byte
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.CharData:
			if d.encoding != "" {
				content = append(content, token...)
			}
		case xml.StartElement:
			switch {
			case token.Name.Local == "chunk" && outer:
				err = d.readChunk(decoder, token)
			case token.Name.Local == "tile":
				err = d.readTile(decoder, token)
			default:
				err = decoder.Skip()
			}
		case xml.EndElement:
			if strings.EqualFold(d.encoding, "csv") {
				d.ids, d.err = parseCSV(content)
			} else {
				d.base64 = string(content)
			}
			return nil
		}
		if err != nil {
			return err
		}
	}
}

func (d *Data) readChunk(decoder *xml.Decoder, start xml.StartElement) error {
	c := Chunk{Data: Data{encoding: d.encoding}}
	if err := intAttributes(start, map[string]*int{"x": &c.X, "y": &c.Y, "width": &c.Width, "height": &c.Height}); err != nil {
		return err
	}
	err := c.Data.readXML(decoder, false)
	d.chunks = append(d.chunks, c)
	return err
}

func (d *Data) readTile(decoder *xml.Decoder, start xml.StartElement) error {
	id, err := strconv.ParseUint(cmp.Or(attribute(start, "gid"), "0"), 10, 32)
	if err != nil {
		return err
	}
	d.ids = append(d.ids, uint32(id))
	return decoder.Skip()
}
