package sqlstore

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
	"golang.org/x/sync/errgroup"

	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/storagetest"
)

// Releases wrote these files. Never write them anew: they stand for the data that people already have.
const (
	format1 = "testdata/format1" // by a server that was stopped in play
	format3 = "testdata/format3" // from format1, by a store that booked a ticket and did not leave
	format4 = "testdata/format4" // from format3, by a store that saved a named room and two letters
	format5 = "testdata/format5" // from format4, by a store that saved a character in a private room, posted to it and banned another
)

func (d *database) file() string { return filepath.Join(d.dir, "tilewire.db") }

func (d *database) load(format string) {
	if d.dir == "" {
		d.exec(string(must(os.ReadFile(format + "/postgres.sql"))))
	} else {
		d.OK(os.WriteFile(d.file(), must(os.ReadFile(format+"/tilewire.db")), 0o600))
	}
}

// upgradeToFormat2 does to format 1 what a node of format 2 did.
func (d *database) upgradeToFormat2() {
	script := dialect{shared: d.dir == ""}.script(must(migrations.ReadFile("migrations/00002_versions.sql")))
	d.exec(script + `INSERT INTO goose_db_version (version_id, is_applied) VALUES (2, TRUE)`)
}

func TestTheFirstFormatOpensWhole(t *testing.T) { opensWhole(t, format1, func(*database) {}) }
func TestTheSecondFormatOpensWhole(t *testing.T) {
	opensWhole(t, format1, (*database).upgradeToFormat2)
}

func TestTheThirdFormatOpensWhole(t *testing.T)  { opensWhole(t, format3, (*database).evictAll) }
func TestTheFourthFormatOpensWhole(t *testing.T) { opensWhole(t, format4, (*database).evictAll) }

func (d *database) evictAll() {
	if d.dir == "" {
		d.exec(`DELETE FROM nodes`)
	}
}

func TestNamedRoomsOfTheFourthFormatOpenWhole(t *testing.T) {
	opensWith(t, format4, (*database).hasWhatFormat4Had)
}
func TestTheFifthFormatOpensWhole(t *testing.T) { opensWith(t, format5, (*database).hasWhatFormat5Had) }

func opensWith(t *testing.T, format string, check func(*database, *Store)) {
	onBoth(t, func(d *database) {
		d.load(format)
		d.evictAll()
		check(d, d.startWithAll())
	})
}

func (d *database) bodies(s *Store, in storage.Inbox) []string {
	in.Limit = 9
	return column(must(s.Letters(d.Context(), in)).Letters, func(l storage.Letter) string { return string(l.Body) })
}

func (d *database) hasWhatFormat4Had(s *Store) {
	ctx, kept, inbox := d.Context(), storagetest.Table("kept"), storagetest.Table("inbox")
	d.Equal(must(s.List(ctx, "table", nil, 9)), []storage.Entry{{Key: "kept", Public: true, Labels: map[string]string{"mode": "duel"}, Players: 2, Size: 2}})
	d.Equal(must(s.SeatsOf(ctx, "gus")), []storage.RoomID{kept})
	opening, state := d.Open(s, kept)
	d.Equal(string(state.Checkpoint), `{"format":1,"state":{"turn":3}}`)
	d.OK(s.Save(ctx, opening, 1, &storage.Save{Sent: []storage.Letter{{To: inbox, Body: []byte("third")}}}))
	d.Equal(d.bodies(s, storage.Inbox{Room: inbox}), []string{"first", "second", "third"})
}

func (d *database) hasWhatFormat5Had(s *Store) {
	d.hasWhatFormat4Had(s)
	ctx := d.Context()
	eve := must(s.Namesakes(ctx, "ÉVE", 9))[0]
	got, want := d.State(s, eve.Room), storagetest.FullState(eve.Character)
	want.Characters[0].Login = got.Characters[0].Login
	d.Equal(got, want)
	d.Equal(d.Send(s, "guest:fay", storagetest.Dungeon("red")).Room, eve.Room)
	d.Equal(must(s.Top(ctx, "xp", 9)), []storage.Standing{{Rank: 1, Character: eve.Character, Name: "Éve", Score: 7}})
	d.Equal(must(s.Members(ctx, "guild:owls", 9))[0].Character, eve.Character)
	d.OK(s.Post(ctx, storagetest.To(eve.Character, "gift"), "order-1"))
	d.Equal(d.bodies(s, storage.Inbox{Room: eve.Room, Characters: []int64{eve.Character}}), []string{"to the room", "gift"})
	d.Equal(errorOf(s.Login(ctx, "guest:mal")), error(&storage.BanError{Reason: "spam"}))
}

func opensWhole(t *testing.T, format string, upgrade func(*database)) {
	on(t, func(d *database) {
		d.load(format)
		d.exec(`UPDATE characters SET logins = 41`)
		upgrade(d)
		text := func(query string) []byte { return []byte(d.value(query)) }
		want := storage.State{
			Checkpoint: text(`SELECT checkpoint FROM rooms`),
			Characters: []storage.Character{{
				Login: 41, Place: text(`SELECT place FROM characters`), Traits: text(`SELECT traits FROM characters`), Medals: []byte(`[1]`),
				Items: []storage.CarriedItem{{Slot: 2, Item: 2, Count: 4}, {Worn: true, Slot: 1, Item: 1, Count: 1}},
			}},
			Ground: []storage.GroundItem{{ID: 6, Item: 2, Count: 3, Detail: text(`SELECT detail FROM ground_items`)}},
			Marks:  []storage.Mark{{Object: 3, Until: 1<<63 - 1}, {Object: 5}},
		}
		must(fmt.Sscan(d.value(`SELECT id FROM characters`), &want.Characters[0].ID))
		must(fmt.Sscan(d.value(`SELECT until_micros FROM spent_origins WHERE object = 5`), &want.Marks[1].Until))
		d.Equal(bytes.Contains(want.Characters[0].Traits, []byte(`"tilewire.kills.2":1`)), true)

		s, ctx := d.start(), d.Context()
		d.Equal(must(s.Directory(ctx)), []storage.Listing{{Opening: storage.Opening{Room: town, Epoch: 1}, Occupied: true}})
		d.Equal(d.State(s, town), want)
		d.Equal(must(s.Login(ctx, d.value(`SELECT identity FROM characters`))), storage.Login{Number: 42, Latest: 41})
		d.Equal(string(must(s.Resources(ctx, []byte(`{"items":null,"medals":{}}`)))),
			`{"items":{"1":{"name":"Sword","slot":1},"2":{"name":"Potion","stack":10}},"medals":{"1":{"name":"First blood","kills":1}}}`)
		d.Equal(d.book(s, storage.Booking{Ticket: "a", Name: "cave"}), storage.RoomID{Name: "cave", Instance: 1})

		stored := must(s.Export(ctx, want.Characters[0].ID))
		d.Equal([]any{must(s.Namesakes(ctx, "ADA", 9)), stored.Character.Played}, []any{[]storage.Presence{stored.Presence}, true})

		d.OK(s.Register(ctx, storagetest.Profile("table", "town", "cave")))
		for _, c := range append(everyCall(ctx, s), everyCharacterCall(ctx, s)...) {
			d.OK(c.call())
		}
	}, "sqlite", "postgres", "transaction pooler")
}

func TestANodeOfTheSecondFormatRunsOnThroughTheUpgrade(t *testing.T) {
	onPostgres(t, func(d *database) {
		d.load(format1)
		d.upgradeToFormat2()
		const register = `INSERT INTO nodes (id, address, fingerprint, protocol, solitary, reachable, expires, generation)
			VALUES ('older', '', 'game', 'words', FALSE, TRUE, 1, 1);
			INSERT INTO offers (node, map, entrance) VALUES ('older', 'lake', TRUE)`
		d.exec(register + `; UPDATE rooms SET node = 'older'`)
		s, ctx := d.start(), d.Context()
		d.Equal(must(s.Assign(ctx, town)).Node, "older")
		d.Equal(must(s.Assign(ctx, storage.RoomID{Name: "lake", Instance: 1})).Node, "older")

		d.book(s, storage.Booking{Ticket: "a", Name: "cave"})
		d.exec(`DELETE FROM nodes`) // it can evict a node that has tickets, and list itself again
		d.exec(register)
		d.Equal(d.value(`SELECT count(*) FROM tickets`), "0")
	})
}

func TestANodeOfTheThirdFormatRunsOnThroughTheUpgrade(t *testing.T) {
	onPostgres(t, func(d *database) {
		d.load(format3)
		older := d.value(`SELECT id FROM nodes`)
		s, heir, ctx := d.startWithTables(), d.startWithTables(), d.Context()
		d.Equal(must(s.Assign(ctx, storage.RoomID{Name: "cave", Instance: 1})).Node, older)
		d.Equal(d.value(`SELECT node FROM tickets`), older)

		rooms := d.value(`SELECT count(*) FROM rooms`)
		d.Put(s, "a", storage.NamedSave{})
		d.Equal(d.value(`SELECT count(*) FROM rooms`), rooms) // which is all that it reads
		d.exec(`DELETE FROM nodes WHERE id = $1`, s.node)     // it can evict a node that has named rooms
		d.Equal(d.Due(heir), []string{"a"})
	})
}

func TestANodeOfTheFourthFormatRunsOnThroughTheUpgrade(t *testing.T) {
	onPostgres(t, func(d *database) {
		d.load(format4)
		older := d.value(`SELECT id FROM nodes`)
		held := d.hold(`UPDATE nodes SET expires = expires + 1`) // the migration needs no lock that a renewal has
		s, ctx := d.start(), d.Context()
		d.OK(held.Commit())
		d.exec(`INSERT INTO characters (id, identity, logins, place, traits, medals) VALUES (7, 'guest:its', 1, '{}', '{"name":"Bo"}', '[]')`)
		must(s.Seat(ctx, arrival("guest:beside", "town"))) // who may go on to play on the older node
		d.exec(`DELETE FROM nodes WHERE id = $1`, older)
		must(s.Seat(ctx, arrival("guest:after", "town")))

		d.exec(`UPDATE characters SET room = NULL, seat_expires = NULL, unplayed_since = unplayed_since - $1`, storage.GuestKept.Milliseconds())
		d.Equal(must(s.Sweep(ctx)), storage.Swept{Guests: 1})
		d.Is(errorOf(s.Identify(ctx, "guest:after")), storage.ErrNoCharacter)
		d.Equal(must(s.Namesakes(ctx, "bo", 9)), []storage.Presence{{Character: 7, Identity: "guest:its", Name: "Bo"}})
	})
}

func TestAnUpgradeListsEveryNameWhateverTheTraits(t *testing.T) {
	onBoth(t, func(d *database) {
		d.load(format4)
		d.exec(`WITH RECURSIVE ids (id) AS (SELECT 1 UNION ALL SELECT id + 1 FROM ids WHERE id < 2500)
			INSERT INTO characters (id, identity, logins, place, traits, medals) SELECT id, 'bot' || id, 1, '{}',
				CASE id WHEN 1 THEN '{' WHEN 2 THEN '{"name":7}' WHEN 3 THEN '{"name":"Ｂ\u0000ot"}' ELSE '{"name":"Bot"}' END, '[]' FROM ids`)
		d.Equal(len(must(d.start().Namesakes(d.Context(), "BOT", 9999))), 2498)
	})
}

func TestOnlyARunningNodeOfTheFirstReleaseStopsTheUpgrade(t *testing.T) {
	onPostgres(t, func(d *database) {
		d.load(format1)
		const enter = `INSERT INTO nodes (id, address, fingerprint, draining, expires) VALUES ('released', '', 'game', FALSE, 9000000000000)`
		d.exec(enter + `; UPDATE rooms SET node = 'released'`)
		raw, stop := d.raw(), make(chan struct{})
		defer raw.Close()
		var renewing errgroup.Group
		renewing.Go(func() error {
			for {
				select {
				case <-stop:
					return nil
				case <-time.After(50 * time.Millisecond):
					if _, err := raw.Exec(`UPDATE nodes SET expires = expires + 1`); err != nil {
						return err
					}
				}
			}
		})
		d.refusesToOpen("stop all nodes of the first release once")
		close(stop)
		d.OK(renewing.Wait())
		d.Equal(d.value(`SELECT max(version_id) || ' ' || (SELECT node FROM rooms) FROM goose_db_version`), "1 released")

		d.Equal(len(d.State(d.start(), town).Characters), 1)
		d.passes(errorOf(raw.Exec(enter)), "not-null") // should it have been only frozen
	})
}

func TestNodesThatStartTogetherShareOneSchema(t *testing.T) {
	on(t, func(d *database) {
		if d.port == direct {
			d.load(format1)
		}
		var all errgroup.Group
		for range 3 {
			all.Go(func() error {
				s, err := d.open()
				if err != nil {
					return err
				}
				defer s.Close()
				if _, err := s.Resources(d.Context(), []byte(`{"items":{"1":{},"2":{}}}`)); err != nil {
					return err
				}
				return s.Register(d.Context(), storagetest.Profile())
			})
		}
		d.OK(all.Wait())
		d.Equal(len(must(d.start().Roster(d.Context())).Nodes), 4)
		d.Equal(d.value(`SELECT count(*) FROM goose_db_version`), fmt.Sprint(1+len(migrationFiles))) // the first row is format 0
	}, "postgres", "session pooler", "transaction pooler")
}

func TestANewerFormatIsRefusedAndLeftAsItIs(t *testing.T) {
	onBoth(t, func(d *database) {
		d.OK(must(d.open()).Close())
		d.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
		d.refusesToOpen("format 999, from a newer tilewire")
		if d.dir == "" {
			return
		}
		for _, mode := range []string{"WAL", "DELETE"} {
			d.exec(`PRAGMA journal_mode = ` + mode)
			before := must(os.ReadFile(d.file()))
			d.refusesToOpen("format 999")
			d.Equal(bytes.Equal(must(os.ReadFile(d.file())), before), true)
		}
	})
}

// The lock belongs to an open file, so this process stands for a second one.
func TestAFolderServesOneStoreAtATime(t *testing.T) {
	on(t, func(d *database) {
		first := must(d.open())
		d.OK(first.Register(d.Context(), storagetest.Profile()))
		d.Play(first, "ada", "town")
		d.OK(first.Register(d.Context(), storagetest.Profile("table")))
		deleted := d.Put(first, "deleted", *storagetest.Deletion().Named)
		d.Put(first, "asleep", *storagetest.Part(time.Hour).Named)
		d.Put(first, "awake", storage.NamedSave{})
		d.refusesToOpen("another tilewire is using it")
		d.OK(first.Close())
		second := d.startWithTables()
		d.Equal(len(d.State(second, town).Characters), 1) // though the first did not leave
		d.Equal(d.Due(second), []string{"awake"})
		d.Equal(d.Put(second, "deleted", storage.NamedSave{}).Epoch > deleted.Epoch, true)
	}, "sqlite")
}

func TestALostFileGetsAWarning(t *testing.T) {
	t.Parallel()
	defer storagetest.FailOnPanic(t)
	used := func(d *database) { d.OK(must(d.open()).Close()) }
	for _, c := range []struct {
		prepare func(*database)
		warning string
	}{
		{func(*database) {}, ""},
		{used, ""},
		{func(d *database) { d.OK(os.WriteFile(d.file(), nil, 0o600)) }, "file is empty"},
		{func(d *database) { d.exec(`CREATE TABLE other (id); DROP TABLE other`) }, "none of the game's tables"},
		{func(d *database) { used(d); d.OK(os.Remove(d.file())) }, "file is missing"},
		{func(d *database) { d.OK(os.WriteFile(d.file()+"-wal", []byte("commits"), 0o600)) }, "kept in tilewire.db-wal."},
	} {
		d := newDatabase(t, 0, "")
		c.prepare(d)
		core, logs := observer.New(zap.WarnLevel)
		d.log = zap.New(core)
		d.Play(d.start(), "ada", "town")
		if warnings := min(len(c.warning), 1); logs.Len() != warnings || logs.FilterMessageSnippet(c.warning).Len() != warnings {
			t.Errorf("got the warnings %v, want %q", logs.All(), c.warning)
		}
		if strings.HasPrefix(c.warning, "kept") {
			d.Equal(string(must(os.ReadFile(must(filepath.Glob(d.file() + "-wal.*"))[0]))), "commits")
		}
	}
}

func TestResourcesOutliveTheirFile(t *testing.T) {
	onBoth(t, func(d *database) {
		s := d.start()
		must(s.Resources(d.Context(), []byte(`{"items":{"1":{"name":"Sword"},"2":{"name":"Épée \"\u0000","icon":7}},"medals":{"1":{"kills":3}}}`)))
		got := must(s.Resources(d.Context(), []byte(`{"items":{"1":{"name":"Sabre"}},"medals":null}`)))
		d.Equal(string(got), `{"items":{"1":{"name":"Sabre"},"2":{"name":"Épée \"\u0000","icon":7}},"medals":{"1":{"kills":3}}}`)

		d.exec(`UPDATE resources SET record = '{' WHERE id = 2`)
		d.Blames(errorOf(s.Resources(d.Context(), []byte(`{"items":{}}`))), "resources kind=items id=2", 0)
	})
}
