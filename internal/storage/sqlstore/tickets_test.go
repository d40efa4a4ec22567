package sqlstore

import (
	"fmt"
	"testing"

	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/internal/storage/storagetest"
)

func (d *database) book(s storage.Store, b storage.Booking) storage.RoomID {
	d.Helper()
	room, _, err := s.Book(d.Context(), b)
	d.OK(err)
	return room
}

func TestABookingIsRepeatedIfItsOnlyNodeDrainsMeanwhile(t *testing.T) {
	on(t, func(d *database) {
		s := d.start()
		d.OK(s.Register(d.Context(), storagetest.HostProfile(1)))
		d.exec(`CREATE TRIGGER drain AFTER INSERT ON tickets BEGIN UPDATE nodes SET draining = TRUE; END`)
		_, _, err := s.Book(d.Context(), storagetest.Booking("a", ""))
		d.passes(err, "lost its node")
		_, _, err = s.Book(d.Context(), storagetest.Booking("a", ""))
		d.Is(err, storage.ErrNoNode)
	}, "sqlite")
}

func TestABookingWaitsForNoSave(t *testing.T) {
	onPostgres(t, func(d *database) {
		s := d.start()
		d.OK(s.Register(d.Context(), storagetest.HostProfile(2)))
		room := d.book(s, storagetest.Booking("a", ""))
		d.hold(`UPDATE rooms SET serial = 1`)
		d.Equal(d.book(s, storagetest.Booking("b", "")), room)
	})
}

// BenchmarkBook times one booking beside 5,000 tickets in 100 rooms.
func BenchmarkBook(b *testing.B) {
	for _, kind := range []string{"sqlite", "postgres"} {
		for name, group := range map[string]string{"arena": "", "known group": "g7", "new group": "new"} {
			b.Run(kind+"/"+name, func(b *testing.B) {
				d := newDatabase(b, kinds[kind], "")
				s := d.start()
				d.OK(s.Register(b.Context(), storagetest.HostProfile(100)))
				for i := range 100 {
					must(s.Assign(b.Context(), storage.RoomID{Name: "copy", Instance: i + 1}))
				}
				d.exec(`WITH RECURSIVE ids (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM ids WHERE n < 5000)
					INSERT INTO tickets (id, node, map, instance, group_name) SELECT 't' || n, id, 'copy', 1 + n % 100, 'g' || (n % 500) FROM ids, nodes`)
				for i := 0; b.Loop(); i++ {
					ticket := fmt.Sprint(i)
					d.book(s, storage.Booking{Ticket: ticket, Name: "copy", Group: group, RoomSize: 60})
					b.StopTimer()
					d.OK(s.Return(b.Context(), []string{ticket}))
					b.StartTimer()
				}
			})
		}
	}
}
