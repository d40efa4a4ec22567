package assets

import (
	"cmp"
	"maps"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/tiled"
)

// template is an object template whose tile, if it has one, counts from 0 in set.
type template struct {
	tiled.Object
	properties tiled.Properties
	set        *tileset
}

// inherit fills in what o takes from its template, then from its tile, and last from its layer.
func (p *placer) inherit(o *placed) (ok bool) {
	o.Class, o.own = cmp.Or(o.Class, o.Type), o.Properties.Text()
	if o.Template != "" && !p.applyTemplate(o) {
		return false
	}
	o.name, o.properties = strings.TrimSpace(valueOf(o.Name)), o.own
	if set, id := p.m.tileset(o.GID); set != nil {
		tile := set.Tiles[id]
		o.Class = cmp.Or(o.Class, tile.Class, tile.Type)
		o.properties = overlay(tile.Properties, o.own)
	}
	if o.Text != "" {
		o.properties = overlay(tiled.Properties{"text": string(o.Text)}, o.properties)
	}
	warnOfTwins(o.at, o.Properties)
	p.m.project.check(o.at, o.Class, o.properties, o.Properties)
	o.Class = strings.ToLower(strings.TrimSpace(o.Class))
	p.properties += len(o.properties)

	if o.verdict = cmp.Or(p.collision.judge(o.properties), o.layer.verdict); o.Class == "door" {
		o.verdict = passable // it blocks only while it is shut, whatever its tile says
	}
	return true
}

func (p *placer) applyTemplate(o *placed) (ok bool) {
	t := p.template(&o.Object)
	if t == nil {
		return false
	}
	o.Class, o.Name, o.Text = cmp.Or(o.Class, t.Class, t.Type), cmp.Or(o.Name, t.Name), cmp.Or(o.Text, t.Text)
	o.Visible, o.Opacity = cmp.Or(o.Visible, t.Visible), cmp.Or(o.Opacity, t.Opacity)
	o.Width, o.Height, o.Rotation = cmp.Or(o.Width, t.Width), cmp.Or(o.Height, t.Height), cmp.Or(o.Rotation, t.Rotation)
	if !o.Ellipse && !o.Capsule && o.Polygon == nil && o.Polyline == nil {
		o.Ellipse, o.Capsule, o.Polygon, o.Polyline = t.Ellipse, t.Capsule, t.Polygon, t.Polyline
		p.properties += len(t.Polygon) + len(t.Polyline) // inherited corners cost time as properties do
	}
	if o.GID == 0 && t.set != nil {
		o.GID = t.GID + p.m.firstID(t.set)
	}
	o.own = overlay(t.properties, o.own)
	return true
}

// overlay returns own over base. It alters neither, and never returns base itself.
func overlay(base, own tiled.Properties) tiled.Properties {
	if len(base) == 0 {
		return own
	}
	all := maps.Clone(base)
	maps.Copy(all, own)
	return all
}

// template returns the template of o, or nil after a fault.
func (p *placer) template(o *tiled.Object) *template {
	t, seen := p.byRef[o.Template]
	if seen {
		return t
	}
	if file, err := p.resolve(p.m.path, o.Template); err != nil {
		p.m.at.object(o.ID, valueOf(o.Name)).fault("template %.200q: %w", o.Template, err)
	} else if t, seen = p.templates[file]; !seen {
		t = p.readTemplate(file)
		p.templates[file] = t
	}
	p.byRef[o.Template] = t
	return t
}

func (l *loader) readTemplate(file string) *template {
	at := l.in(file)
	source, err := parseFile(l.fsys, file, tiled.ParseTemplate)
	if err != nil {
		at.fault("%w", err)
		return nil
	}
	t := &template{Object: *source.Object, properties: source.Object.Properties.Text()}
	warnOfTwins(func() place { return at }, t.Properties)
	if t.GID == 0 {
		return t
	}
	ref := source.Tileset
	if ref.Source == "" || t.GID&tiled.IDMask < ref.FirstGID {
		at.fault("tile %d is in no tileset file that the template names", t.GID&tiled.IDMask)
		return nil
	}
	if t.set = l.externalTileset(at.in("tileset %.200q", ref.Source), file, ref.Source); t.set == nil {
		return nil
	}
	t.GID -= ref.FirstGID
	return t
}
