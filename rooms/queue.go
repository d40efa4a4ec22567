package rooms

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"
)

// A Queue groups waiting players by their ratings, and starts a room for each group. It is a room
// type: a client waits with c.Join(name, pool, rating), where the pool is any key, such as a region.
// It stops waiting with c.Leave(name), or when its connection ends, so it should ask again when it connects again.
type Queue struct {
	// Name is that of the queue's own type, and Starts that of the rooms that it starts.
	// Their Create is given a [Group] as its options.
	Name, Starts string
	// Size is the players in a group.
	Size int
	// A player accepts a group whose ratings differ by at most Spread, and by Widening more for each second that it has waited.
	Spread, Widening float64
}

// A Group is players whom a [Queue] has sent to a new room. One may fail to come, so give the room a timer for that.
type Group struct {
	Pool    string             `json:"pool"`
	Ratings map[string]float64 `json:"ratings"` // by player id
}

const queueRate = 4 // tries a second

type queueState struct{ Waiting map[string]ticket }

type ticket struct {
	Rating float64
	Since  time.Time
}

// Queue adds one to the game.
func (g *Game) Queue(q Queue) {
	k, err := newKind(Type[queueState]{
		Name: q.Name, OnDemand: true, Grace: NoGrace, TickRate: queueRate,
		Create: func(s *queueState, _ *Room, _ json.RawMessage) error {
			s.Waiting = map[string]ticket{}
			return nil
		},
		Join: func(s *queueState, r *Room, p *Player, rating json.RawMessage) error {
			t := ticket{Since: r.Now()}
			if json.Unmarshal(rating, &t.Rating) != nil {
				return errors.New("a rating must be a number")
			}
			s.Waiting[p.ID()] = t
			return nil
		},
		Leave: func(s *queueState, _ *Room, p *Player) { delete(s.Waiting, p.ID()) },
		Tick:  q.group,
	}, g.settings)
	if q.Size < 1 || q.Spread < 0 || q.Widening < 0 {
		err = errors.Join(err, errors.New("a queue needs a Size of 1 or more, and no negative Spread or Widening"))
	}
	k.queue = &q
	g.add(k, err)
}

// group goes through the players by rating, and takes each run of neighbours who all accept it.
func (q Queue) group(s *queueState, r *Room, _ time.Duration) {
	rating := func(p *Player) float64 { return s.Waiting[p.ID()].Rating }
	waiting := slices.SortedStableFunc(slices.Values(r.Players()), func(a, b *Player) int { return cmp.Compare(rating(a), rating(b)) })
	waiting = slices.DeleteFunc(waiting, func(p *Player) bool { return !p.isLinked() })
	for len(waiting) >= q.Size {
		group := waiting[:q.Size]
		spread := rating(group[q.Size-1]) - rating(group[0])
		if slices.ContainsFunc(group, func(p *Player) bool {
			return spread > q.Spread+q.Widening*r.Now().Sub(s.Waiting[p.ID()].Since).Seconds()
		}) {
			waiting = waiting[1:]
			continue
		}
		ratings := map[string]float64{}
		for _, p := range group {
			ratings[p.ID()] = rating(p)
			p.Leave()
		}
		r.Start(q.Starts, Group{r.Key(), ratings}, group...)
		waiting = waiting[q.Size:]
	}
}
