package simulation

import (
	"context"
	"slices"
	"time"

	"github.com/tilewire/tilewire/rooms"
)

// hugeAnswer is the padding of an answer that is too large for a room to keep.
const hugeAnswer = 10_000

// tab is a page that plays the game of room types at random, and reconnects as the stock client does.
type tab struct {
	w    *types
	name string
	dice *dice
}

// play returns when ctx ends, and reports whether the tab has played in all books since the faults.
func (t *tab) play(ctx context.Context, at *process) (recovered bool) {
	for ; ; at = t.w.anyProcess() {
		if c := t.w.connect(at, t.name); c != nil {
			if recovered = t.visit(ctx, c); recovered && c.listen() {
				c.checkAnswers()
			}
			c.close()
		}
		if !sleep(ctx, t.dice.between(100*time.Millisecond, 400*time.Millisecond)) {
			return recovered
		}
	}
}

func (t *tab) visit(ctx context.Context, c *client) (recovered bool) {
	for _, book := range books {
		if t.name == "" || t.dice.below(2) == 0 { // else it counts on its seat
			c.enter(book, pick(t.dice, bookKeys[:2]))
		}
	}
	for sleep(ctx, t.dice.between(50*time.Millisecond, 900*time.Millisecond)) {
		switch {
		case !c.listen():
			return false
		case t.w.mood() != roaming:
			recovered = recovered || t.probe(c)
		case t.dice.below(150) == 0:
			return false
		default:
			t.act(c)
		}
	}
	return recovered
}

func (t *tab) probe(c *client) bool {
	return !slices.ContainsFunc(books, func(book string) bool {
		c.enter(book, bookKeys[0])
		r := c.do(book, "write")
		return c.await(r, recoveryBound) == "" || r.refusal() != ""
	})
}

func (t *tab) act(c *client) {
	d := t.dice
	book := pick(d, []string{ledger, ledger, ledger, arena, chat})
	switch roll := d.below(100); {
	case roll < 25:
		c.do(book, "write")
	case roll < 45:
		c.whisper(book)
	case roll < 47:
		c.do(book, "write", hugeAnswer)
	case roll < 60:
		c.do(book, "send", pick(d, bookKeys))
	case roll < 70:
		c.do(book, "call", d.between(0, 3*time.Second))
	case roll < 75:
		c.ask(pick(d, bookKeys))
	case roll < 82:
		c.enter(book, pick(d, bookKeys[:2]))
	case roll < 85:
		c.exit(book)
		c.enter(book, pick(d, bookKeys[:2]))
	case roll < 87:
		c.do(book, "quit")
		c.enter(book, pick(d, bookKeys[:2]))
	case roll < 89: // with no reservation, so it races with those who are matched
		if tables := must(t.w.db.Store("").List(t.w.running, table, nil, 1)); tables != nil {
			c.request("enter", table, tables[0].Key)
		}
	case roll < 94:
		c.move(table, "match", rooms.Labels{"mode": pick(d, []string{"fast", "slow"})})
	case roll < 96:
		c.enter(queue, "all")
	case roll < 98:
		c.exit(pick(d, []string{table, duel, queue}))
	default:
		c.request(pick(d, []string{table, duel}) + ".close")
	}
}
