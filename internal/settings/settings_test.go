package settings

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

// given is what a user gives. The file is game/tilewire.toml.
type given struct{ flags, variables, file, builtIn string }

func (g given) load(t *testing.T) (*Serve, error) {
	t.Helper()
	if g.file != "" {
		t.Chdir(t.TempDir())
		must(t, os.Mkdir("game", 0o755))
		must(t, os.WriteFile("game/tilewire.toml", []byte(g.file), 0o644))
	}
	line, err := kong.Must(new(Serve)).Parse(strings.Fields(g.flags))
	must(t, err)
	return Sources{Flags: line, Environment: strings.Split(g.variables, " "), BuiltIn: fstest.MapFS{FileName: {Data: []byte(g.builtIn)}}}.Load()
}

func (g given) expect(t *testing.T, change func(*Serve)) {
	t.Helper()
	got, err := g.load(t)
	must(t, err)
	want := new(Serve)
	declare(want)
	change(want)
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(Serve{}, "Given")); diff != "" {
		t.Errorf("%+v: (-want +got)\n%s", g, diff)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFlagWinsOverAVariableAndThatOverTheFile(t *testing.T) {
	given{
		flags:     "--room-size 100 --no-guests --origins https://a.example",
		variables: "TILEWIRE_GAME=game TILEWIRE_ROOM_SIZE=2 TILEWIRE_TICK_RATE=2 TILEWIRE_LATIN1=false TILEWIRE_GRACE= TILEWIRE_COLLISION_TILES=4,5\r",
		file:      "room-size = 3\ntick-rate = 3\ngrace = '3s'\nguests = true\nlatin1 = true\norigins = ['*']",
	}.expect(t, func(s *Serve) {
		s.Game, s.TickRate, s.Grace, s.Guests = "game", 2, 3*time.Second, false
		s.Origins, s.CollisionTiles = []string{"https://a.example"}, []uint32{4, 5}
	})
}

func TestOnlyOneFileIsRead(t *testing.T) {
	const file, builtIn = "room-size = 1", "tick-rate = 1"
	given{"", "", file, builtIn}.expect(t, func(s *Serve) { s.TickRate = 1 })
	given{"--game game", "", file, builtIn}.expect(t, func(s *Serve) { s.Game, s.RoomSize = "game", 1 })
	given{"--game .", "", file, builtIn}.expect(t, func(s *Serve) { s.Game = "." })
	given{"--game game", "TILEWIRE_SETTINGS=" + os.DevNull, file, builtIn}.expect(t, func(s *Serve) { s.Game, s.Settings = "game", os.DevNull })
}

func TestPathsInTheFileStartAtTheFile(t *testing.T) {
	absolute := t.TempDir()
	given{
		flags: "--settings game/tilewire.toml --network here.json",
		file:  "game = '.'\ndata = '../saves'\ntls-key = 'key.pem'\npath = '/io'\nrecord = '" + absolute + "'",
	}.expect(t, func(s *Serve) {
		s.Settings, s.Network = "game/tilewire.toml", "here.json"
		s.Game, s.Data, s.TLSKey, s.Path, s.Record = "game", "saves", filepath.Join("game", "key.pem"), "/io", absolute
	})
}

func TestEverySpellingOfTheFileReadsAlike(t *testing.T) {
	const plain = "room-size = 7\ncollision-tiles = [4, 5]\nlog-level = \"warn\"\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	must(t, err)
	for _, file := range []string{
		plain, "\ufeff" + plain, utf16, strings.ReplaceAll(plain, "\n", "\r\n"), strings.ToUpper(plain), strings.ReplaceAll(plain, "-", "_"),
		"roomSize = '7'\ncollisionTiles = '4, 5'\nlogLevel = 'Warn'",
	} {
		given{flags: "--game game", file: file}.expect(t, func(s *Serve) {
			s.Game, s.RoomSize, s.CollisionTiles, s.LogLevel = "game", 7, []uint32{4, 5}, 1
		})
	}
}

func TestALayersNameKeepsItsCommasAndSpaces(t *testing.T) {
	given{builtIn: `collision-layer = "Tall walls, north"`}.expect(t, func(s *Serve) { s.CollisionLayer = []string{"Tall walls, north"} })
	given{builtIn: `collision-layer = ["a, b", 'c\d']`}.expect(t, func(s *Serve) { s.CollisionLayer = []string{"a, b", `c\d`} })
	given{variables: "TILEWIRE_COLLISION_LAYER=a,b"}.expect(t, func(s *Serve) { s.CollisionLayer = []string{"a,b"} })
	given{flags: "--collision-layer a,b --collision-layer c"}.expect(t, func(s *Serve) { s.CollisionLayer = []string{"a,b", "c"} })
}

func TestEveryKindInATagExists(t *testing.T) {
	for _, s := range declare(new(Serve)) {
		for kind := range strings.FieldsSeq(s.Tag.Get("for")) {
			if kindNames[Kind(kind)] == "" {
				t.Errorf("%s is for %q", s.Name, kind)
			}
		}
	}
}

func TestVariablesOfKubernetesAndOfTheTestsAreIgnored(t *testing.T) {
	given{variables: "TILEWIRE_BINARY=./tilewire TILEWIRE_TEST_REDIS=x TILEWIRE_PORT=tcp://10.0.0.1:80 TILEWIRE_PORT_80_TCP=tcp://10.0.0.1:80 " +
		"TILEWIRE_PORT_80_TCP_ADDR=10.0.0.1 TILEWIRE_SERVICE_HOST=10.0.0.1 TILEWIRE_SERVICE_PORT=80 TILEWIRE_SERVICE_PORT_HTTP=80 " +
		"TILEWIRE_REDIS_PORT=tcp://10.0.0.2:6379 TILEWIRE_ADMIN_SERVICE_HOST=10.0.0.3 PORT=80",
	}.expect(t, func(*Serve) {})
}

func TestFaultsNameTheirSourceAndCause(t *testing.T) {
	inFile := func(file string) given { return given{flags: "--game game", file: file} }
	for want, g := range map[string]given{
		"TILEWIRE_ROM_SIZE: no such setting; did you mean TILEWIRE_ROOM_SIZE?":        {variables: "TILEWIRE_ROM_SIZE=1"},
		"TILEWIRE_PORT: no such setting; did you mean TILEWIRE_LISTEN?":               {variables: "TILEWIRE_PORT=3000"},
		"TILEWIRE_DATABASE_URL: no such setting; did you mean TILEWIRE_DATABASE?":     {variables: "TILEWIRE_DATABASE_URL=x"},
		"TILEWIRE_COLOUR: no such setting; `tilewire serve --help` lists them":        {variables: "TILEWIRE_COLOUR=red"},
		`TILEWIRE_GUESTS must be true or false, not "maybe"`:                          {variables: "TILEWIRE_GUESTS=maybe"},
		"TILEWIRE_MAX_BACKLOG must be a whole number, 1 or more, not 0":               {variables: "TILEWIRE_MAX_BACKLOG=0"},
		"--max-connections must be a whole number, 0 or more, not -1":                 {flags: "--max-connections=-1"},
		"--tick-rate must be a whole number from 1 to 240, not 241":                   {flags: "--tick-rate 241"},
		"--log-level must be debug, info, warn or error, not fatal":                   {flags: "--log-level fatal"},
		"absent.toml: no such file or directory":                                      {flags: "--settings absent.toml"},
		"tilewire.toml: tickrat: no such setting; did you mean tick-rate?":            {builtIn: "tickrat = 1"},
		`FILE: grace must be 0s or more, with a unit such as ms, s or m, not "30"`:    inFile("grace = 30"),
		`FILE: room-size must be a whole number, 1 or more, not "1.5"`:                inFile("room-size = 1.5"),
		"FILE: listen must be text, not a list":                                       inFile("listen = ['a', 'b']"),
		"FILE: room-size and room_size are the same setting":                          inFile("room-size = 1\nroom_size = 2"),
		"FILE: game cannot be set here, since it says where this file is":             inFile("game = '..'"),
		"FILE: [limits]: the file has no sections; give each setting by its whole":    inFile("[limits]\nmax-lag = '1s'"),
		`FILE: data has an escape in "saves\new"`:                                     inFile(`data = "saves\new"`),
		`FILE: line 2: expected value but found "town" instead; text and durations`:   inFile("\nstart-map = town"),
		`FILE: line 1: expected value but found '\u00a0' instead; that is a no-break`: inFile("room-size =\u00a01"),
		"FILE: line 1: not valid TOML; is the value of admin-token in quotes":         inFile("admin-token = hush"),

		"FILE: max-lag must be 1ms or more, with a unit such as ms, s or m, not 0s\nTILEWIRE_X: no such setting; `tilewire serve --help` lists them\n--room-size must": {
			flags: "--game game --room-size 0", variables: "TILEWIRE_X=1", file: "max-lag = '0s'",
		},
	} {
		want = strings.ReplaceAll(want, "FILE", filepath.Join("game", FileName))
		if _, err := g.load(t); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%+v:\n got %v\nwant %s", g, err, want)
		}
	}
}

func TestConflictsAreJudgedAcrossSources(t *testing.T) {
	const cluster = "TILEWIRE_DATABASE=postgres://db TILEWIRE_REDIS=redis://cache"
	for want, g := range map[string]given{
		"":                                {flags: "--redis redis://cache", builtIn: "database = 'postgres://db'"},
		"--redis needs --database":        {variables: "TILEWIRE_REDIS=redis://cache"},
		"--database must be a postgres":   {flags: "--database game.db"},
		"--watch does not go with --redi": {flags: "--watch --game .", variables: cluster},
		`--redis-prefix may not hold "#"`: {variables: cluster + " TILEWIRE_REDIS_PREFIX=a#b"},
		"--watch needs --game":            {builtIn: "watch = true"},
		"--tls-cert and --tls-key go":     {flags: "--tls-key key.pem"},
	} {
		s, err := g.load(t)
		must(t, err)
		if err = s.Conflicts(); (err == nil) != (want == "") || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", g, err, want)
		}
	}
}

func TestEveryNumberHasALowerBoundThatItsDefaultMeets(t *testing.T) {
	for _, s := range declare(new(Serve)) {
		switch s.Target.Interface().(type) {
		case int, int64, time.Duration:
			for _, text := range []string{s.Default, s.Tag.Get("min")} {
				if err := s.setText(text); err != nil {
					t.Errorf("%s %v", s.Name, err)
				}
			}
		}
		if s.Tag.Has("max") {
			must(t, s.setText(s.Tag.Get("max")))
		}
	}
}

func TestTheTemplateShowsTheDefaultsOfItsKindOfGame(t *testing.T) {
	commented := regexp.MustCompile(`(?m)^# (\S+ = )`)
	for kind, c := range map[Kind]struct{ has, lacks string }{TileWorld: {"room-size", "max-rooms"}, RoomTypes: {"max-rooms", "room-size"}} {
		template := string(Template(kind))
		given{flags: "--game game", file: template}.expect(t, func(s *Serve) { s.Game = "game" })
		for name, want := range map[string]bool{c.has: true, "listen": true, c.lacks: false, "game": false, "settings": false, "shard-by": false} {
			if strings.Contains(template, "\n# "+name+" = ") != want {
				t.Errorf("%s: is %s there? want %v", kind, name, want)
			}
		}
		if strings.Contains(template, stopsTheStart+".\n## To keep it out of this file, set TILEWIRE_JWT_KEY") != (kind == RoomTypes) {
			t.Errorf("%s: only room types have a note on jwt-key and Identify", kind)
		}
		given{flags: "--game game", file: commented.ReplaceAllString(template, "$1")}.expect(t, func(s *Serve) {
			s.Game, s.Data = "game", filepath.Join("game", "data")
		})
	}
}
