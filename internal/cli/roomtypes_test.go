package cli

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/internal/node"
	"github.com/tilewire/tilewire/rooms"
)

// namedByAFile is a game whose one room type is named by a file of its folder.
var namedByAFile = node.Program{Files: os.DirFS("."), Rooms: func(g *rooms.Game) error {
	name, err := fs.ReadFile(g.Folder(), "name")
	rooms.Define(g, rooms.Type[struct{}]{Name: string(name)})
	return err
}}

func TestTheCommandsOfAProgramWithRoomTypes(t *testing.T) {
	tiles, err := os.ReadFile("../recording/testdata/format-1.recording")
	named, err2 := os.ReadFile("../../rooms/testdata/format-2.recording")
	if err != nil || err2 != nil {
		t.Fatal(err, err2)
	}
	inFolderWith(t, map[string]string{
		"name": "table", "tiles": string(tiles), "named": string(named), "diary/name": "diary", "empty/notes": "",
		"odd/name": "table", "odd/tilewire.toml": "room-size = 4",
		"bad/name": "no spaces", "bad/tilewire.toml": "tick-rat = 4\nredis = 'redis://cache'",
		"proxy/name": "table", "proxy/tilewire.toml": "trusted-proxies = ['proxy']",
	})
	for line, want := range map[string][]string{
		"check .":                   {"room type table\nno faults\n"},
		"check odd":                 {"warning: --room-size means nothing", "no faults"},
		"check bad":                 {"fault: ", "tick-rat", "--redis needs --database", `room type "no spaces": Name must have`},
		"check proxy":               {"fault: TrustedProxies"},
		"check empty":               {"fault: open name: "},
		"bench http://127.0.0.1:1":  {"fault: bench's bots play only the tile world"},
		"replay tiles":              {"ticks 0 to 120 are as recorded"},
		"replay named":              {`fault: named: there is no room type "diary"`},
		"replay --game diary named": {"fault: named: step ", " is the first that differs"},
		"--help":                    {"A game of room types"},
	} {
		o := runLine(t, namedByAFile, line)
		got := o.stdout + o.stderr + "fault: " + o.fault
		for _, part := range want {
			if !strings.Contains(got, part) || (o.fault != "") != strings.HasPrefix(want[0], "fault: ") {
				t.Errorf("%s: got %+v, want %s", line, o, part)
			}
		}
	}
	if got := runLine(t, node.Program{}, "replay named").fault; !strings.Contains(got, `room type "diary", so replay it with that game's own binary`) {
		t.Errorf("tilewire itself says %q", got)
	}
}
