package assets

import (
	"cmp"
	"encoding/json"
	"path"
	"strconv"
	"strings"

	"github.com/tilewire/tilewire/assets/internal/text"
	"github.com/tilewire/tilewire/assets/internal/tiled"
	"github.com/tilewire/tilewire/internal/builtin/content"
	"github.com/tilewire/tilewire/world"
)

// classes check the objects of the built-in classes, and resolve what they name.
var classes = map[string]func(object){
	"spawn":   object.checkSpawn,
	"portal":  object.checkPortal,
	"door":    object.checkDoor,
	"chest":   object.checkChest,
	"item":    object.checkItem,
	"monster": object.checkMonster,
}

// object is an object under check. The methods that read a property write it
// back in its plain form, so that the rules need no lenient parsing of their own.
type object struct {
	*world.Object
	game *loader
	m    *mapFile
	at   place
}

func (l *loader) checkObjects(m *mapFile) {
	for i := range m.Objects {
		o := &m.Objects[i]
		check := classes[o.Class]
		if o.Class == "npc" && l.content.NPCs != nil { // or else the class is the game's own
			check = object.checkNPC
		}
		if check != nil {
			check(object{o, l, m, l.inGame(m.at.object(o.ID, o.Name))})
		}
	}
}

func (o object) inWalls() bool { return !o.m.hasOpenTile(o.Area) }

func (o object) checkSpawn() {
	if o.game.content.Rules != nil { // or else any other value is the game's own
		o.flag("entrance")
	}
	if o.inWalls() {
		o.at.fault("the spawn lies wholly in walls")
	}
}

func (o object) checkPortal() {
	o.number("instance", maxNumber)
	private := o.checkPrivacy()
	if o.inWalls() {
		o.at.warn("the portal lies wholly in walls, so nobody can step on it")
	}
	name, to := o.property("map"), o.property("to")
	target := o.m
	if name != "" {
		if target = o.game.findMap(name); target == nil && !o.game.alone {
			o.at.fault("the portal leads to the map %q, which does not exist", name)
		}
		if target == nil || target.Map == nil {
			return
		}
		o.Properties["map"] = target.Name
	}
	if private && content.IsEntrance(target.Map) {
		o.at.warn("the portal is private, but a new player can ask to start in a public instance of %q; set entrance to false on its spawn", target.Name)
	}
	if to == "" {
		return
	}
	o.Properties["to"] = target.arrival(o.at, "the portal leads to", to)
}

// checkPrivacy reads the properties that only a game with a rules section gives a meaning.
func (o object) checkPrivacy() (private bool) {
	if o.game.content.Rules == nil {
		if !o.game.alone && (o.Properties["private"] == "true" || o.Properties["exit"] == "true") {
			o.at.warn("private and exit do nothing unless resources.json has a \"rules\" section, which may be empty")
		}
		return false
	}
	private, exit := o.flag("private"), o.flag("exit")
	switch {
	case private && exit:
		o.at.fault("the portal is both private and an exit; keep one")
	case private && o.property("instance") != "":
		o.at.fault("a private portal cannot name an instance")
	}
	return private
}

// arrival returns the true spelling of the name of an object that a player must be able to stand in.
func (m *mapFile) arrival(at place, purpose, name string) string {
	if m.Map == nil {
		return name
	}
	switch o := m.object(name); {
	case o == nil && m.partial:
	case o == nil || name == "":
		at.fault("%s %q, but the map %q has no object of that name", purpose, name, m.Name)
	case !m.hasOpenTile(o.Area):
		at.fault("%s %q on the map %q, which lies wholly in walls", purpose, name, m.Name)
	default:
		return o.Name
	}
	return name
}

// findMap takes a map's name, or its path as a property of Tiled's type "file" holds it.
func (l *loader) findMap(name string) *mapFile {
	name = text.Fold(name)
	if m := l.maps[name]; m != nil {
		return m
	}
	if name = path.Base(strings.ReplaceAll(name, `\`, "/")); hasMapEnding(name) {
		name = mapName(name)
	}
	return l.maps[name]
}

func (o object) checkDoor() {
	o.flag("open")
	o.readKey()
	if o.inWalls() {
		o.at.warn("the door lies wholly in walls, so opening it makes no way through")
	}
}

func (o object) checkChest() {
	o.readKey()
	o.readRefill()
	list, single := o.property("items"), o.property("item")
	entries, isList := tiled.Items(list)
	if !isList {
		entries = strings.FieldsFunc(list, func(r rune) bool { return r == ',' || r == '\n' })
	} else if len(entries) == 0 { // as Tiled's classes leave it
		list = ""
	}
	switch {
	case list != "" && single != "":
		o.at.fault("the chest has both items and item; keep one")
	case single != "":
		o.stock(single, o.number("count", maxNumber))
	case list == "":
		o.at.warn("the chest is empty: it has no items or item property")
	}
	for _, entry := range entries {
		name, times, counted := cutCount(entry)
		name, count := strings.TrimSpace(name), 1
		if counted {
			count = o.parseNumber("the count of "+strconv.Quote(name), strings.TrimSpace(times), maxNumber)
		}
		if name != "" || counted {
			o.stock(name, count)
		}
	}
	if slots, _ := o.game.resources.Slots(); len(o.Stacks) > slots {
		o.at.fault("the chest holds more than the %d stacks that fit an inventory, so nobody could open it", slots)
	}
}

// cutCount splits an entry of a chest: text such as "Potion*3", or a class value with an item and a count.
func cutCount(entry string) (item, count string, counted bool) {
	var members tiled.Properties
	if json.Unmarshal([]byte(entry), &members) != nil || members["item"] == "" {
		return strings.Cut(entry, "*")
	}
	count, counted = members["count"]
	return members["item"], count, counted
}

// stock adds some of an item, in stacks that each fit an inventory slot.
func (o object) stock(ref string, count int) {
	item := o.game.catalogs["item"].find(o.at, ref)
	for size := o.stackSize(item); item != 0 && count > 0 && len(o.Stacks) <= world.MaxSlots; count -= size {
		o.Stacks = append(o.Stacks, world.Stack{Item: item, Count: min(count, size)})
	}
}

func (o object) stackSize(item int) int { return max(1, o.game.resources.Items[item].Fields.Stack) }

func (o object) checkItem() {
	o.readRefill()
	count := o.number("count", maxNumber)
	if item := o.required("item", o.game.catalogs["item"]); item != 0 {
		if size := o.stackSize(item); count > size {
			o.at.fault("count is %d, but a stack of %q holds at most %d", count, o.property("item"), size)
		}
		o.Stacks = []world.Stack{{Item: item, Count: count}}
	}
	if !o.m.Open(o.Area.Min) {
		o.at.warn("the item lies in a wall")
	}
}

func (o object) checkMonster() {
	o.number("count", maxMonsters)
	o.Monster = o.required("monster", o.game.catalogs["monster"])
	if o.inWalls() {
		o.at.fault("the monster's area lies wholly in walls")
	}
}

func (o object) checkNPC() {
	if id := o.required("npc", o.game.catalogs["npc"]); id != 0 {
		o.Properties["npc"] = strconv.Itoa(id)
	}
}

// required returns the resource that a property must name, or 0.
func (o object) required(name string, c *catalog) int {
	ref := o.property(name)
	if ref == "" {
		o.at.fault("the property %q is missing: give it a name or an id from resources.json", name)
		return 0
	}
	return c.find(o.at, ref)
}

func (o object) readKey() {
	if ref := o.property("key"); ref != "" && ref != "0" {
		o.Key = o.game.catalogs["item"].find(o.at.in("key"), ref)
	}
}

func (o object) readRefill() {
	value := o.property("refill")
	if seconds, err := strconv.ParseFloat(cmp.Or(value, "0"), 64); err == nil && seconds >= 0 && seconds <= maxNumber {
		return
	}
	o.at.fault("refill must be a number of seconds from 0 to %d, not %.40q", maxNumber, value)
}

// property returns the value of a property. An empty one, as Tiled's classes leave it, counts as absent.
func (o object) property(name string) string {
	value := strings.TrimSpace(o.Properties[name])
	if value == "" {
		delete(o.Properties, name)
	} else {
		o.Properties[name] = value
	}
	return value
}

// flag returns a property that is true or false, or absent.
func (o object) flag(name string) bool {
	value := o.property(name)
	if value == "" {
		return false
	}
	on, err := strconv.ParseBool(strings.ToLower(value))
	if err != nil {
		o.at.fault("%s must be true or false, not %.40q", name, value)
	}
	o.Properties[name] = strconv.FormatBool(on)
	return on
}

// number returns a property that counts from 1, or 1 if it is absent or faulty.
func (o object) number(name string, most int) int {
	value := o.property(name)
	if value == "" {
		return 1
	}
	n := o.parseNumber(name, value, most)
	o.Properties[name] = strconv.Itoa(n)
	return n
}

func (o object) parseNumber(what, value string, most int) int {
	n, err := strconv.Atoi(strings.TrimSuffix(value, ".0"))
	if err != nil || n < 1 || n > most {
		o.at.fault("%s must be a whole number from 1 to %d, not %.40q", what, most, value)
		return 1
	}
	return n
}
