package bot

import (
	"errors"
	"fmt"
	"image"
	"math/bits"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

const base64Digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

var errPacked = errors.New("a packed part cannot be read")

// StepRow gives the row that a step stands for. turn is in quarters, clockwise.
type StepRow func(id, turn int) (string, error)

// Unpack turns one part of a packed packet into a JSON object. Its rows get the key rows. step may be nil if there are no steps.
func Unpack(part gjson.Result, rows string, step StepRow) (string, error) {
	u := unpacker{text: part.Str}
	if elements := part.Array(); part.IsArray() && len(elements) > 0 {
		u.text, u.literals = elements[0].Str, elements[1:]
	}
	var list, members []string
	for id := 0; u.text != "" && u.text[0] != '{'; {
		head := u.number()
		id += int(head / 4)
		if head%4 == 0 {
			list = append(list, u.row(id))
			continue
		}
		if step == nil {
			return "", errPacked
		}
		row, err := step(id, [...]int{1: 0, 2: 1, 3: 3}[head%4])
		if err != nil {
			return "", err
		}
		list = append(list, row)
	}
	if len(list) > 0 {
		members = append(members, fmt.Sprintf("%s:[%s]", gjson.AppendJSONString(nil, rows), strings.Join(list, ",")))
	}
	if u.takes('{') {
		members = append(members, u.members()...)
	}
	if u.broken || u.text != "" || u.used != len(u.literals) {
		return "", errPacked
	}
	return "{" + strings.Join(members, ",") + "}", nil
}

// unpacker gives nonsense once it is broken, and has no text left.
type unpacker struct {
	text     string
	literals []gjson.Result
	used     int
	broken   bool
}

func (u *unpacker) fail() { u.text, u.broken = "", true }

func (u *unpacker) takes(mark byte) (found bool) {
	u.text, found = strings.CutPrefix(u.text, string(mark))
	return found
}

func (u *unpacker) number() (n uint64) {
	for shift := 0; u.text != "" && shift < 64; shift += 5 {
		digit := strings.IndexByte(base64Digits, u.text[0])
		if digit < 0 {
			break
		}
		if u.text, n = u.text[1:], n|uint64(digit&31)<<shift; digit < 32 {
			return n
		}
	}
	u.fail()
	return 0
}

func maskText(mask uint64) string {
	text := []byte{'"'}
	for ; mask != 0; mask >>= 1 {
		text = append(text, '0'+byte(mask&1))
	}
	return string(text) + `"`
}

func (u *unpacker) row(id int) string {
	mask := u.number()
	row := []string{strconv.Itoa(id), maskText(mask)}
	for range bits.OnesCount64(mask) {
		row = append(row, u.value())
	}
	return "[" + strings.Join(row, ",") + "]"
}

func (u *unpacker) value() string {
	switch {
	case u.takes('['):
		return "[" + strings.Join(u.elements(), ",") + "]"
	case u.takes('{'):
		return "{" + strings.Join(u.members(), ",") + "}"
	case u.takes('#'):
		return maskText(u.number())
	case u.takes('$'):
		u.used++
		return u.literal(uint64(u.used - 1))
	case u.takes('@'):
		return u.literal(u.number())
	case u.takes('-'):
		return "-" + u.value()
	}
	for i, mark := range []byte(".:;") {
		if places := i + 1; u.takes(mark) {
			text := fmt.Sprintf("%0*d", places+1, u.number())
			return text[:len(text)-places] + "." + text[len(text)-places:]
		}
	}
	return strconv.FormatUint(u.number(), 10)
}

func (u *unpacker) literal(i uint64) string {
	if i >= uint64(min(u.used, len(u.literals))) {
		u.fail()
		return ""
	}
	return u.literals[i].Raw
}

func (u *unpacker) elements() (list []string) {
	for !u.broken && !u.takes(']') {
		if len(list) == 0 || !u.takes('*') {
			list = append(list, u.value())
			continue
		}
		for range min(u.number(), maxMessage) {
			list = append(list, list[len(list)-1])
		}
	}
	return list
}

func (u *unpacker) members() (members []string) {
	for !u.broken && !u.takes('}') {
		key := u.value()
		if !strings.HasPrefix(key, `"`) {
			key = `"` + key + `"`
		}
		members = append(members, key+":"+u.value())
	}
	return members
}

// unpack gives the JSON form of a packed event's arguments.
func (m *Mirror) unpack(arguments []gjson.Result, isGame bool) (gjson.Result, error) {
	d := m.dictionary
	var members []string
	tick := m.Tick + 1
	for _, part := range arguments {
		if part.Type == gjson.Number {
			tick = number(part)
			continue
		}
		object, err := Unpack(part, d.rowsKey, m.stepRow)
		if err != nil {
			return gjson.Result{}, err
		}
		if object != "{}" {
			members = append(members, object[1:len(object)-1])
		}
	}
	if isGame {
		members = append(members, fmt.Sprintf("%s:%d", gjson.AppendJSONString(nil, d.tickKey), tick))
	}
	return gjson.Parse("{" + strings.Join(members, ",") + "}"), nil
}

func (m *Mirror) stepRow(id, turn int) (string, error) {
	d, e := m.dictionary, m.Entities[id]
	if e == nil || d.x < 0 || d.y < 0 || d.direction < 0 {
		return "", errors.New("an entity that is not known has stepped")
	}
	direction, _ := strconv.Atoi(e.Values[d.direction]) // 0 if empty
	to := e.Tile.Add([...]image.Point{{0, -1}, {1, 0}, {0, 1}, {-1, 0}}[direction&3])
	values := map[int]int{d.x: to.X, d.y: to.Y, d.direction: (direction + turn) & 3}
	row := []string{strconv.Itoa(id), maskText(1<<d.x | 1<<d.y | 1<<d.direction)}
	for field := range d.exports {
		if value, changes := values[field]; changes {
			row = append(row, strconv.Itoa(value))
		}
	}
	return "[" + strings.Join(row, ",") + "]", nil
}
