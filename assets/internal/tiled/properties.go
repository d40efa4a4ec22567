package tiled

import (
	"bytes"
	"cmp"
	"encoding/json"
	"encoding/xml"
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/tilewire/tilewire/assets/internal/text"
)

// Properties are custom properties as text, by their names in lower case.
type Properties map[string]string

// PropertyList holds custom properties with their names and types as they were saved.
type PropertyList []property

// property has its value in the form of a JSON file.
type property struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value"`
	Class string          `json:"propertytype"` // or the name of an enum
	bare  bool            // the items of its lists are values, with no type beside them
}

// Text returns the properties as rules read them.
func (l PropertyList) Text() Properties {
	if len(l) == 0 {
		return nil
	}
	all := make(Properties, len(l))
	for _, p := range l {
		all[text.Fold(p.Name)] = valueText(p.Value)
	}
	return all
}

// Twin returns a name that Text loses to another, which differs only in letter case.
func (l PropertyList) Twin() (name string, found bool) {
	spelled := make(map[string]string, len(l))
	for _, p := range l {
		folded := text.Fold(p.Name)
		if first, seen := spelled[folded]; seen && first != p.Name {
			return first, true
		}
		spelled[folded] = p.Name
	}
	return "", false
}

// Classes yields the class and the members of each property, or item of a list, whose value is of a class.
func (l PropertyList) Classes() iter.Seq2[string, Properties] {
	return func(yield func(string, Properties) bool) {
		for _, p := range l {
			var items []property
			if json.Unmarshal(p.Value, &items) != nil {
				items = []property{p}
			}
			for _, item := range items {
				var members Properties
				if item.Class != "" && json.Unmarshal(item.Value, &members) == nil && !yield(item.Class, members) {
					return
				}
			}
		}
	}
}

// Items returns each item of a list property as text, given the text of the whole.
func Items(list string) (items []string, isList bool) {
	var values []json.RawMessage
	if json.Unmarshal([]byte(list), &values) != nil || values == nil {
		return nil, false
	}
	for _, value := range values {
		var typed property
		if json.Unmarshal(value, &typed) == nil && typed.Value != nil {
			value = typed.Value
		}
		items = append(items, valueText(value))
	}
	return items, true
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

// Values returns the properties as plain JSON values by name.
func (l PropertyList) Values() map[string]any {
	all := make(map[string]any, len(l))
	for _, p := range l {
		var value any
		if json.Unmarshal(p.Value, &value) != nil || value == nil { // no value, or a number out of range
			value = valueText(p.Value)
		} else if !p.bare {
			dropItemTypes(value)
		}
		all[p.Name] = value
	}
	return all
}

// dropItemTypes replaces each {"type", "value"} in the lists within value by its value.
func dropItemTypes(value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, member := range value {
			dropItemTypes(member)
		}
	case []any:
		for i, item := range value {
			if typed, ok := item.(map[string]any); ok && typed["value"] != nil {
				value[i] = typed["value"]
			}
			dropItemTypes(value[i])
		}
	}
}

// UnmarshalJSON reads a list or, from before Tiled 1.2, an object by name.
func (l *PropertyList) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return text.UnmarshalPart("properties", data, (*[]property)(l))
	}
	var values map[string]json.RawMessage
	err := text.UnmarshalPart("properties", data, &values)
	for _, name := range slices.Sorted(maps.Keys(values)) {
		*l = append(*l, property{Name: name, Value: values[name], bare: true})
	}
	return err
}

// UnmarshalJSON implements json.Unmarshaler.
func (p *Properties) UnmarshalJSON(data []byte) error {
	var list PropertyList
	err := list.UnmarshalJSON(data)
	p.add(list)
	return err
}

func (p *Properties) add(list PropertyList) {
	if *p == nil {
		*p = list.Text()
	} else {
		maps.Copy(*p, list.Text())
	}
}

// xmlProperty is a property, a member of one, or an item of a list.
type xmlProperty struct {
	Name       string        `xml:"name,attr"`
	Type       string        `xml:"type,attr"`
	CustomType string        `xml:"propertytype,attr"`
	Value      *string       `xml:"value,attr"`
	Lines      string        `xml:",chardata"`
	Members    []xmlProperty `xml:"properties>property"`
	Items      []xmlProperty `xml:"item"`
}

// value returns what JSON would hold for p.
func (p xmlProperty) value() any {
	s := *cmp.Or(p.Value, &p.Lines)
	switch p.Type {
	case "class":
		members := map[string]any{}
		for _, member := range p.Members {
			members[member.Name] = member.value()
		}
		return members
	case "list":
		items := make([]map[string]any, len(p.Items))
		for i, item := range p.Items {
			items[i] = map[string]any{"type": cmp.Or(item.Type, "string"), "value": item.value()}
			if item.CustomType != "" {
				items[i]["propertytype"] = item.CustomType
			}
		}
		return items
	case "bool", "int", "float", "object":
		if b, err := strconv.ParseBool(s); err == nil && p.Type == "bool" {
			return b
		}
		if json.Valid([]byte(s)) {
			return json.RawMessage(s)
		}
	}
	return s
}

// UnmarshalXML implements xml.Unmarshaler.
func (l *PropertyList) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var element struct {
		Properties []xmlProperty `xml:"property"`
	}
	if err := d.DecodeElement(&element, &start); err != nil {
		return err
	}
	for _, p := range element.Properties {
		value, err := json.Marshal(p.value())
		if err != nil {
			return err
		}
		*l = append(*l, property{Name: p.Name, Value: value, Class: p.CustomType})
	}
	return nil
}

// UnmarshalXML implements xml.Unmarshaler.
func (p *Properties) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var list PropertyList
	err := list.UnmarshalXML(d, start)
	p.add(list)
	return err
}
