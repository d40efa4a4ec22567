package assets

import (
	"encoding/hex"
	"encoding/json"
	"image/color"
	"maps"
	"math"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// appearance is what a renderer needs of a map besides its tiles, under Tiled's
// field names and without Tiled's defaults. Every player gets all of it.
type appearance struct {
	Class           string            `json:"class,omitempty"`
	BackgroundColor string            `json:"backgroundcolor,omitempty"`
	ParallaxOriginX float64           `json:"parallaxoriginx,omitempty"`
	ParallaxOriginY float64           `json:"parallaxoriginy,omitempty"`
	Properties      map[string]any    `json:"properties,omitempty"`
	Layers          []json.RawMessage `json:"layers,omitempty"` // of layerAppearance
}

type layerAppearance struct {
	Type       string         `json:"type"`
	Name       string         `json:"name,omitempty"`
	Groups     []string       `json:"groups,omitempty"`
	Class      string         `json:"class,omitempty"`
	Opacity    factor         `json:"opacity,omitzero"`
	TintColor  string         `json:"tintcolor,omitempty"`
	OffsetX    float64        `json:"offsetx,omitempty"`
	OffsetY    float64        `json:"offsety,omitempty"`
	ParallaxX  factor         `json:"parallaxx,omitzero"`
	ParallaxY  factor         `json:"parallaxy,omitzero"`
	Mode       string         `json:"mode,omitempty"`
	DrawOrder  string         `json:"draworder,omitempty"`
	Properties map[string]any `json:"properties,omitempty"`
}

// factor is a number that is left out when it is 1.
type factor float64

// IsZero is what omitzero asks.
func (f factor) IsZero() bool { return f == 1 }

func (f factor) times(other *float64) factor {
	if other == nil {
		return f
	}
	return f * factor(*other)
}

var white = color.NRGBA{R: 255, G: 255, B: 255, A: 255}

// describeAppearance returns the map's appearance as JSON, or nil if that is too large to send.
func (m *mapFile) describeAppearance(source *tiled.Map, layers []*layer) []byte {
	a := appearance{
		Class:           source.Class,
		BackgroundColor: formatColor(parseColor(m.at, "backgroundcolor", source.BackgroundColor, color.NRGBA{}), color.NRGBA{}),
		ParallaxOriginX: finite(m.at, "parallaxoriginx", source.ParallaxOriginX, 0),
		ParallaxOriginY: finite(m.at, "parallaxoriginy", source.ParallaxOriginY, 0),
		Properties:      source.Properties.Values(),
	}
	size := 0 // a group's properties are repeated for each layer in it, so stop at the limit
	for _, layer := range layers {
		if layer.drawn && size <= maxAppearance {
			data, _ := json.Marshal(layer.appearance()) // every number is finite
			a.Layers, size = append(a.Layers, data), size+len(data)
		}
	}
	data, _ := json.Marshal(a)
	if len(data) > maxAppearance {
		m.at.warn("clients get no names, effects or properties of the map and its layers: they take more than the limit of %d MiB", maxAppearance>>20)
		return nil
	}
	return data
}

// appearance works the layer's groups into it, since clients get a flat list.
func (l *layer) appearance() layerAppearance {
	a := layerAppearance{Type: l.Kind, Name: l.Name, Class: l.Class, Opacity: 1, ParallaxX: 1, ParallaxY: 1, Properties: map[string]any{}}
	tint := white
	for _, group := range l.groups {
		a.Groups = append(a.Groups, group.Name)
	}
	for _, part := range l.withGroups() {
		a.Opacity = a.Opacity.times(part.Opacity)
		a.ParallaxX, a.ParallaxY = a.ParallaxX.times(part.ParallaxX), a.ParallaxY.times(part.ParallaxY)
		tint = multiply(tint, part.tint)
		maps.Copy(a.Properties, part.properties)
	}
	a.Opacity = min(max(finite(l.at, "opacity", a.Opacity, 1), 0), 1)
	a.ParallaxX, a.ParallaxY = finite(l.at, "parallaxx", a.ParallaxX, 1), finite(l.at, "parallaxy", a.ParallaxY, 1)
	a.TintColor = formatColor(tint, white)
	if mode := strings.ToLower(l.Mode); mode != "normal" {
		a.Mode = mode
	}
	if l.Kind == tiled.TileLayer { // decorations have their offsets in their positions
		a.OffsetX, a.OffsetY = finite(l.at, "offsetx", l.offset.X, 0), finite(l.at, "offsety", l.offset.Y, 0)
	} else if strings.EqualFold(l.DrawOrder, "index") {
		a.DrawOrder = "index"
	}
	return a
}

// finite returns n or, with a warning if JSON cannot hold it, otherwise.
func finite[N ~float64](at place, field string, n, otherwise N) N {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		at.warn("%s is ignored, since it is not a finite number", field)
		return otherwise
	}
	return n
}

// parseColor reads Tiled's #RRGGBB or #AARRGGBB.
func parseColor(at place, field, text string, otherwise color.NRGBA) color.NRGBA {
	b, err := hex.DecodeString(strings.TrimPrefix(strings.TrimSpace(text), "#"))
	switch {
	case err == nil && len(b) == 3:
		return color.NRGBA{R: b[0], G: b[1], B: b[2], A: 255}
	case err == nil && len(b) == 4:
		return color.NRGBA{A: b[0], R: b[1], G: b[2], B: b[3]}
	case text != "":
		at.warn("%s is ignored, since %.40q is not #RRGGBB or #AARRGGBB", field, text)
	}
	return otherwise
}

// formatColor writes c as Tiled does, or nothing if it is the default.
func formatColor(c, byDefault color.NRGBA) string {
	switch {
	case c == byDefault:
		return ""
	case c.A == 255:
		return "#" + hex.EncodeToString([]byte{c.R, c.G, c.B})
	}
	return "#" + hex.EncodeToString([]byte{c.A, c.R, c.G, c.B})
}

func multiply(a, b color.NRGBA) color.NRGBA {
	times := func(x, y uint8) uint8 { return uint8((int(x)*int(y) + 127) / 255) }
	return color.NRGBA{R: times(a.R, b.R), G: times(a.G, b.G), B: times(a.B, b.B), A: times(a.A, b.A)}
}
