package tileroom

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tilewire/tilewire/internal/rawworld"
	"github.com/tilewire/tilewire/world"
)

const (
	wealth  = world.Var[int]("wealth") // private, and set by each exchange to the new balance
	rank    = world.Var[int]("rank")   // the same, but exported
	receipt = world.Message[int]("receipt")
)

// intrigue adds to a play all that only some may know.
type intrigue struct {
	*play
	said  []remark        // in this tick
	pages map[*client]int // the latest of its diary that each was told
}

type remark struct {
	world.Event
	source, target *world.Entity
}

func (in *intrigue) join(p *play, rules *world.Rules) {
	in.play = p
	rules.Private = []string{string(diary), string(wealth)}
	rules.Exports = append(rules.Exports, string(diary), string(rank)) // the diary by mistake
	rules.OnTick(in.stir)
}

func (in *intrigue) stir(w *world.World) {
	in.said = nil
	for range 5 {
		player, walker := in.pick(w, world.TypePlayer), in.pick(w, world.TypePlayer, world.TypeMonster)
		switch choice := in.random.IntN(8); {
		case player == nil:
		case choice == 0:
			walker.ShowOnlyTo(1+in.random.Int64N(12), player.Character())
		case choice < 3:
			walker.ShowToAll()
		case choice == 3:
			diary.Set(player, fmt.Sprintf("diary of %d, page %d", player.Character(), w.Tick()))
		case choice == 4:
			get, after := world.Bundle{Money: world.Money{"gold": 1}}, player.Balance("gold")+1
			wealth.Set(&get, after)
			rank.Set(&get, after)
			player.Exchange(world.Bundle{}, get)
			receipt.Tell(after, player)
		default:
			event := world.Event{Kind: "chat", Tile: walker.Tile(), Source: player.ID(), Target: walker.ID(), Text: fmt.Sprint("remark ", len(in.said))}
			w.Announce(event)
			in.said = append(in.said, remark{event, player, walker})
		}
	}
}

func (in *intrigue) storedGold(character int64) int {
	return int(gjson.GetBytes(in.db.characters[character].Traits, "balances.gold").Int())
}

var diaryOf = regexp.MustCompile(`diary of (\d+)`)

func (in *intrigue) check(m *player) {
	in.play.check(m)
	c := in.clients[m.character]
	frames, whole := strings.Join(c.frames, "\n"), slices.ContainsFunc(c.frames, func(frame string) bool { return strings.HasPrefix(frame, "[2,") })
	c.frames = nil
	require := func(holds bool, what string) {
		in.t.Helper()
		if !holds {
			in.t.Fatalf("tick %d, character %d: %s: %s", in.world.Tick(), m.character, what, frames)
		}
	}
	for _, match := range diaryOf.FindAllStringSubmatch(frames, -1) {
		require(match[1] == strconv.FormatInt(m.character, 10), "it was sent another's diary")
	}
	for _, r := range in.said {
		allowed := r.Tile.In(c.View()) && r.source.VisibleTo(m.character) && r.target.VisibleTo(m.character)
		times := strings.Count(frames, strconv.Quote(r.Text))
		require(times == 0 && (!allowed || whole) || times == 1 && allowed, fmt.Sprintf("it heard %q %d times", r.Text, times))
		in.seen[fmt.Sprint("remark ", times, r.source.Hidden() || r.target.Hidden())] = true
	}

	gold := c.Balances["gold"]
	require(gold == in.storedGold(m.character), "its balance is not the stored one")
	require(int(gjson.Parse(c.Vars["wealth"]).Int()) == gold, "its private Var is not of the same exchange")
	for _, e := range c.Entities {
		if owner := in.broadcaster.grid.replicas[e.ID].entity.Character(); owner != 0 {
			require(int(gjson.Parse(c.Field(e, "rank")).Int()) == in.storedGold(owner), "an exported Var is not the stored one")
		}
	}
	for _, message := range c.Messages {
		require(int(gjson.Parse(message.Value).Int()) <= gold, "a receipt came before its money")
		in.seen["receipt"] = true
	}
	page := gjson.Parse(c.Vars["diary"]).Str
	require(page == diary.Get(m.entity) || rawworld.Unsaved(m.entity), "its diary is stale")
	if page != "" {
		number, _ := strconv.Atoi(page[strings.LastIndexByte(page, ' ')+1:])
		require(number >= in.pages[c], "its diary went back")
		in.pages[c] = number
	}
}

func TestNobodyIsToldAnothersSecrets(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			in := &intrigue{pages: map[*client]int{}}
			p := newPlay(t, seed, in.join)
			p.run(in.check)
			for _, kind := range []string{"player false", "monster false", "remark 0 true", "remark 1 true", "remark 1 false", "receipt"} {
				if !p.seen[kind] {
					t.Errorf("the run never showed %q", kind)
				}
			}
		})
	}
}
