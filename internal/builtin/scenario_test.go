package builtin_test

import (
	"cmp"
	"flag"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/tilewire/tilewire/world"
)

var rewrite = flag.Bool("rewrite", false, "put the output of each scenario in its file")

// A scenario is paragraphs of commands, then "----", then what a client would learn and the database be given.
//
//	map ROW…                      # is a wall
//	object CLASS X,Y[+W,H] K=V…   with the ids 1, 2 and so on
//	instance N
//	join NAME [X,Y] [ITEM*N…]     a new character, or one that left
//	leave NAME
//	NAME ACTION VALUE [xN]        an input, N times in one tick
//	wait DURATION
//	database up|slow|down
//	checkpoint
//	crash
//	hurt NAME DAMAGE              and the next two are what a game's rule might do
//	hide ITEM*N X,Y NAME
//	litter N
func TestScenarios(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no scenarios")
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			s := &scenario{room: newRoom(t, &world.Map{Name: "yard"}), shown: map[int][]string{}}
			want, err := os.ReadFile(file)
			s.must(err)
			var got []string
			for paragraph := range strings.SplitSeq(strings.ReplaceAll(string(want), "\r", ""), "\n\n") {
				commands, _, _ := strings.Cut(paragraph, "----")
				got = append(got, commands+"----\n"+s.run(commands))
			}
			if text := strings.Join(got, "\n"); *rewrite {
				s.must(os.WriteFile(file, []byte(text), 0o644))
			} else if diff := gocmp.Diff(strings.Split(strings.ReplaceAll(string(want), "\r", ""), "\n"), strings.Split(text, "\n")); diff != "" {
				t.Errorf("-want +got (-rewrite accepts it):\n%s", diff)
			}
		})
	}
}

var names = []string{"", "ada", "bo"} // by character

type scenario struct {
	*room
	slow  bool
	shown map[int][]string
	out   strings.Builder
}

func (s *scenario) run(commands string) string {
	s.out.Reset()
	for line := range strings.Lines(commands) {
		if words := strings.Fields(line); words[0] != "//" && !s.prepare(words[0], words[1:]) {
			if s.World == nil {
				s.open()
			}
			s.act(words[0], words[1:])
			s.tick()
		}
	}
	return s.out.String()
}

// prepare runs the commands that take no tick.
func (s *scenario) prepare(command string, args []string) bool {
	switch m := s.config.Map; command {
	case "map":
		m.Width, m.Height = len(args[0]), len(args)
		for _, tile := range strings.Join(args, "") {
			m.Blocked = append(m.Blocked, tile == '#')
		}
	case "object":
		m.Objects = append(m.Objects, s.object(len(m.Objects)+1, args))
	case "instance":
		s.config.Instance = s.number(args[0])
	case "database":
		s.slow, s.next.CannotSave = args[0] != "up", args[0] == "down"
	default:
		return false
	}
	return true
}

func (s *scenario) act(command string, args []string) {
	switch command {
	case "join":
		id := s.character(args[0])
		if len(args) > 1 {
			c := world.Character{ID: id, Place: world.Place{Map: "yard", Tile: new(s.point(args[1]))}}
			copy(c.Inventory[:], s.stacks(args[2:]))
			s.db.characters[id] = c
		}
		s.join(id)
	case "leave":
		s.next.Leaves = []int64{s.character(args[0])}
	case "wait":
		d, err := time.ParseDuration(args[0])
		s.must(err)
		for range d/tickTime - 1 {
			s.tick()
		}
	case "checkpoint":
		s.save(true)
	case "crash":
		s.open()
		clear(s.shown)
	case "hurt":
		s.Hurt(s.Player(s.character(args[0])), nil, s.number(args[1]), false)
	case "hide":
		s.Drop(world.Drop{Stack: s.stacks(args[:1])[0], Tile: s.point(args[1]), HiddenFrom: []*world.Entity{s.Player(s.character(args[2]))}})
	case "litter":
		for range s.number(args[0]) {
			s.Drop(world.Drop{Stack: world.Stack{Item: 1, Count: 1}})
		}
		s.Saved(s.TakeSave(false))
		s.TakeChanges()
	default:
		times := 1
		if len(args) > 2 {
			times = s.number(strings.TrimPrefix(args[2], "x"))
		}
		s.next.Inputs = slices.Repeat([]world.Input{{Character: s.character(command), Action: args[0], Value: []byte(args[1])}}, times)
	}
}

func (s *scenario) say(format string, args ...any) {
	fmt.Fprintf(&s.out, "%.2f %s\n", s.Now().Sub(epoch).Seconds(), fmt.Sprintf(format, args...))
}

func (s *scenario) tick() {
	inputs := s.next.Inputs
	changes := s.step()
	for _, refused := range changes.Refused {
		if len(inputs) > 0 {
			s.say("%s %s %.20s: %s", names[refused.Character], inputs[0].Action, inputs[0].Value, refused.Reason)
		} else {
			s.say("%s: %s", names[refused.Character], refused.Reason)
		}
	}
	for _, e := range changes.Events {
		s.say("%s", join(e.Kind, part("from #", e.Source), part("to #", e.Target), part("", e.Damage), part("critical=", e.Critical), part("resource=", e.Resource), part("", e.Text)))
	}
	for _, e := range changes.Entities {
		s.show(e)
	}
	if !s.slow {
		s.save(false)
	}
}

func (s *scenario) show(e *world.Entity) {
	before, fields := s.shown[e.ID()], []string{fmt.Sprint(e.Tile()), fmt.Sprint("health=", e.Health()), fmt.Sprint("state=", e.State()), "public"}
	if !e.Public() {
		fields[3] = "for " + join(only(e.VisibleTo(1), "ada"), only(e.VisibleTo(2), "bo"))
	}
	s.shown[e.ID()] = fields
	if before == nil {
		before = []string{"", "health=0", "state=0", "public"}
	}
	changed := slices.DeleteFunc(slices.Clone(fields), func(field string) bool { return slices.Contains(before, field) })
	if e.Gone() {
		changed = []string{"gone"}
	}
	if len(changed) > 0 {
		s.say("#%d %s %s", e.ID(), s.name(e), join(changed...))
	}
}

func (s *scenario) name(e *world.Entity) string {
	switch e.Type() {
	case world.TypePlayer:
		return names[e.Character()]
	case world.TypeMonster:
		return s.Resources().Monsters[e.Resource()].Fields.Name
	case world.TypeItem:
		return s.list(e.Stack())
	}
	return e.Object().Class
}

func (s *scenario) save(checkpoint bool) {
	save := s.TakeSave(checkpoint)
	if save == nil {
		return
	}
	var parts []string
	for _, c := range save.Characters {
		var worn []world.Stack
		for _, item := range c.Equipment {
			worn = append(worn, world.Stack{Item: item, Count: 1})
		}
		left := only(slices.Contains(save.Left, c.ID), join("left for", c.Place.Map, c.Place.Object, part("instance ", c.Place.Instance)))
		parts = append(parts, join(names[c.ID], "["+s.list(c.Inventory[:]...)+"]", part("wears ", s.list(worn...)), only(c.Medals != nil, fmt.Sprint("medals ", c.Medals)), left))
	}
	for _, item := range save.Ground {
		parts = append(parts, part("dropped #", item.ID))
	}
	for _, id := range save.Taken {
		parts = append(parts, part("taken #", id))
	}
	for _, mark := range save.Marks {
		parts = append(parts, part("spent object ", mark.Origin.Object))
	}
	s.say("saved: %s", cmp.Or(strings.Join(parts, ", "), "the checkpoint"))
	s.db.store(save)
	s.Saved(save)
}

// list adds up neighbours that hold the same item.
func (s *scenario) list(stacks ...world.Stack) string {
	var words []string
	count := 0
	for i, stack := range stacks {
		if count += stack.Count; i+1 == len(stacks) || stacks[i+1].Item != stack.Item {
			words = append(words, only(stack.Item != 0, s.Resources().Items[stack.Item].Fields.Name+only(count > 1, fmt.Sprint("*", count))))
			count = 0
		}
	}
	return join(words...)
}

func only(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

// part is empty for a zero value.
func part[T comparable](label string, value T) string {
	return only(value != *new(T), label+fmt.Sprint(value))
}

func join(parts ...string) string { return strings.Join(strings.Fields(strings.Join(parts, " ")), " ") }

func (s *scenario) object(id int, args []string) world.Object {
	corner, size, _ := strings.Cut(args[1], "+")
	area := image.Rectangle{Max: s.point(cmp.Or(size, "1,1"))}.Add(s.point(corner))
	o := world.Object{ID: id, Class: args[0], Area: area, Properties: world.Properties{}}
	for _, property := range args[2:] {
		switch key, value, _ := strings.Cut(property, "="); key {
		case "items":
			o.Stacks = s.stacks(strings.Split(value, ","))
		case "key":
			o.Key = s.stacks([]string{value})[0].Item
		case "monster":
			for id, record := range s.config.Resources.Monsters {
				if record.Fields.Name == value {
					o.Monster = id
				}
			}
		default:
			o.Properties[key] = value
		}
	}
	return o
}

// stacks reads words such as coin*25, which fills three slots.
func (s *scenario) stacks(words []string) (stacks []world.Stack) {
	for _, word := range words {
		name, count, _ := strings.Cut(word, "*")
		for id, record := range s.config.Resources.Items {
			most := max(1, record.Fields.Stack)
			for left := s.number(cmp.Or(count, "1")); record.Fields.Name == name && left > 0; left -= most {
				stacks = append(stacks, world.Stack{Item: id, Count: min(left, most)})
			}
		}
	}
	return stacks
}

func (s *scenario) character(name string) int64 {
	if !slices.Contains(names, name) {
		s.t.Fatalf("no command or character %q", name)
	}
	return int64(slices.Index(names, name))
}

func (s *scenario) point(text string) image.Point {
	x, y, _ := strings.Cut(text, ",")
	return image.Pt(s.number(x), s.number(y))
}

func (s *scenario) number(text string) int {
	n, err := strconv.Atoi(text)
	s.must(err)
	return n
}
