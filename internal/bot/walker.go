package bot

import (
	"context"
	"fmt"
	"image"
	"math/rand/v2"
	"sync"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Walkers returns what joins the bots of a Load to the tile world, the same number to each map.
func Walkers(endpoint string, maps []string, packed bool) func(context.Context, int) (Bot, error) {
	return func(ctx context.Context, n int) (Bot, error) {
		auth := map[string]string{"name": fmt.Sprint("Bot ", n+1)}
		if len(maps) > 0 {
			auth["map"] = maps[n%len(maps)]
		}
		if packed {
			auth["encoding"] = "packed"
		}
		p, err := Join(ctx, endpoint, auth)
		if err != nil {
			return nil, err
		}
		if asked := auth["map"]; asked != "" && fold(asked) != fold(p.Map) {
			p.Leave()
			return nil, fmt.Errorf("asked for the map %q and started on %q; a new character can start only on an entrance", asked, p.Map)
		}
		return NewWalker(p), nil
	}
}

func fold(name string) string { return norm.NFKC.String(cases.Fold().String(norm.NFKC.String(name))) }

// NewWalker returns a Bot that clicks on open tiles near where it came in.
func NewWalker(p *Player) Bot { return &walker{player: p} }

type walker struct {
	mu       sync.Mutex // for the mirror
	player   *Player
	home     image.Point
	mapInits int
}

func (w *walker) Act() (int, error) {
	const screen, tries = 32, 16
	w.mu.Lock()
	p := w.player
	if p.Self != nil && w.mapInits != p.MapInits {
		w.home, w.mapInits = p.Self.Tile, p.MapInits
	}
	corner := w.home.Sub(image.Pt(screen/2, screen/2))
	corner = image.Pt(max(0, min(corner.X, p.Bounds.Dx()-screen)), max(0, min(corner.Y, p.Bounds.Dy()-screen)))
	target := w.home
	for range tries {
		if tile := corner.Add(image.Pt(rand.N(min(screen, p.Bounds.Dx())), rand.N(min(screen, p.Bounds.Dy())))); p.Open(tile) {
			target = tile
			break
		}
	}
	w.mu.Unlock()
	return p.Send("moveTo", fmt.Sprintf("[%d,%d]", target.X, target.Y))
}

func (w *walker) Hear() (Heard, error) {
	p := w.player
	event, err := p.Next()
	if err != nil && p.Closed != "" {
		return Heard{}, fmt.Errorf("the server closed the connection: %q", p.Closed)
	} else if err != nil {
		return Heard{}, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	err = p.Apply(event)
	return Heard{Bytes: len("42") + len(event), Handled: p.Sequence, Refused: len(p.Refused)}, err
}

func (w *walker) Leave() { w.player.Leave() }
