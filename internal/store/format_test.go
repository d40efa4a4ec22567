package store

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tilewire/tilewire/world"
)

func (d *database) refusesToOpen(because string) {
	d.Helper()
	s, err := d.open()
	if err == nil {
		s.Close()
	}
	if err == nil || !strings.Contains(err.Error(), because) {
		d.Fatalf("got the error %v, want one with %q", err, because)
	}
}

func TestANewerFormatIsRefusedAndLeftAsItIs(t *testing.T) {
	onBoth(t, func(d *database) {
		d.ok(must(d.open()).Close())
		d.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`)
		d.refusesToOpen("format 999, from a newer tilewire")
		if d.dir == "" {
			return
		}
		for _, mode := range []string{"WAL", "DELETE"} {
			d.exec(`PRAGMA journal_mode = ` + mode)
			file := filepath.Join(d.dir, "tilewire.db")
			before := must(os.ReadFile(file))
			d.refusesToOpen("format 999")
			d.equal(bytes.Equal(must(os.ReadFile(file)), before), true)
		}
	})
}

// The lock belongs to an open file, so this process stands for a second one.
func TestAFolderServesOneStoreAtATime(t *testing.T) {
	defer failOnPanic(t)
	d := newSQLite(t, t.TempDir())
	first := must(d.open())
	d.refusesToOpen("another tilewire is using it")
	d.ok(first.Close())
	d.ok(must(d.open()).Close())
}

func TestResourcesOutliveTheirFile(t *testing.T) {
	onBoth(t, func(d *database) {
		s := d.start()
		resources := func(text string) (r world.Resources) {
			d.ok(json.Unmarshal([]byte(text), &r))
			return r
		}
		must(s.Resources(d.Context(), resources(`{"items":{"1":{"name":"Sword"},"2":{"name":"Épée","icon":7}},"medals":{"1":{"kills":3}}}`)))
		got := must(s.Resources(d.Context(), resources(`{"items":{"1":{"name":"Sabre"}}}`)))
		d.equal(toJSON(got.Items), `{"1":{"name":"Sabre"},"2":{"name":"Épée","icon":7}}`)
		d.equal(toJSON(got.Medals), `{"1":{"kills":3}}`)
	})
}
