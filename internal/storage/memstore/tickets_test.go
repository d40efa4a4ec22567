package memstore

import (
	"fmt"
	"testing"

	"github.com/tilewire/tilewire/internal/storage/storagetest"
)

func TestTicketsAndGroupsLeaveNothingBehind(t *testing.T) {
	db := New()
	w := storagetest.NewWorld(t, storagetest.Database{Node: db.Store})
	host, gate := w.Host(0), w.Start()
	for i := range 100 {
		b := storagetest.Booking(fmt.Sprint(i), fmt.Sprint(i/2))
		for range 2 {
			_, _, err := gate.Book(t.Context(), b)
			w.OK(err)
		}
		if i > 0 {
			w.OK(host.Return(t.Context(), []string{fmt.Sprint(i - 1)}))
		}
	}
	w.Equal([]int{len(db.tickets), len(db.groups), len(db.rooms)}, []int{1, 1, 2})
	w.OK(gate.Leave(t.Context()))
	w.Equal([]int{len(db.tickets), len(db.groups)}, []int{0, 0})
}
