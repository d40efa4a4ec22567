package metrics

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/storage"
	"github.com/tilewire/tilewire/server"
)

func watching(stats server.Stats, status inspect.Answer, roomTypes ...string) *Metrics {
	m := New()
	m.Watch(func() server.Stats { return stats }, func() inspect.Answer { return status }, roomTypes...)
	return m
}

// scrape returns each series' value, or a histogram's sum, by "name" or "name/label". It also describes each metric as the manual must.
func scrape(t *testing.T, m *Metrics) (values map[string]float64, shapes map[string]string) {
	families, err := m.Registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	values, shapes = map[string]float64{}, map[string]string{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			key, shape := strings.TrimPrefix(family.GetName(), "tilewire_"), strings.ToLower(family.GetType().String())
			for i, label := range series.GetLabel() {
				key, shape = key+"/"+label.GetValue(), shape+[]string{" by `", " and `"}[min(i, 1)]+label.GetName()+"`"
			}
			values[key] = series.GetCounter().GetValue() + series.GetGauge().GetValue() + series.GetHistogram().GetSampleSum()
			shapes[family.GetName()] = shape
		}
	}
	return values, shapes
}

func TestEachFigureReachesItsMetric(t *testing.T) {
	m := watching(server.Stats{
		Connections: 11, BacklogBytes: 12, Panics: 13, RedisDropped: 14,
		Disconnects: map[server.Reason]uint64{server.PingTimeout: 15}, Refusals: map[string]uint64{"Backlog": 16},
	}, inspect.Answer{
		Connected: 17, Rooms: []inspect.RoomStatus{{Players: 8}, {Players: 10}, {Stalled: true}},
		Health: inspect.Health{BusFailing: true, CutOff: true, UnsavedRooms: 2},
	})
	m.Ticked(time.Second, false)
	m.Ticked(3*time.Second, true)
	m.Sent(inspect.PacketMapInit, 19)
	m.Refused("cooldown")
	m.Saved(5 * time.Second)
	for event := range inspect.Events {
		for range 20 + event {
			m.Count(event)
		}
	}

	got, _ := scrape(t, m)
	if got["go_goroutines"] == 0 {
		t.Error("the Go runtime's metrics are missing")
	}
	maps.DeleteFunc(got, func(name string, value float64) bool {
		return value == 0 || strings.HasPrefix(name, "go_") || strings.HasPrefix(name, "process_")
	})
	if diff := cmp.Diff(map[string]float64{
		"connections": 11, "backlog_bytes": 12, "handler_panics_total": 13, "redis_dropped_total": 14,
		"disconnects_total/ping timeout": 15, "limit_reached_total/Backlog": 16,
		"players": 17, "characters": 18, "rooms": 3, "stalled_rooms": 1,
		"tick_seconds": 4, "tick_overruns_total": 1, "sent_bytes_total/map_init": 19, "refused_inputs_total/cooldown": 1,
		"save_delay_seconds": 5, "service_failing/redis": 1, "cut_off": 1, "unsaved_rooms": 2,
		"fell_behind_total": 20, "join_timeouts_total": 21, "rule_panics_total": 22, "message_losses_total": 23,
		"refused_characters_total": 24, "room_failures_total": 25, "clock_steps_total": 26, "max_rooms_reached_total": 27, "refused_guests_total": 33,
		"commands_sent_total": 28, "commands_handled_total": 29, "rule_faults_total": 30, "call_failures_total": 31, "publish_drops_total": 32,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestRoomTypesAreCountedByTheirCensusAndNotByTheRoomsListed(t *testing.T) {
	got, _ := scrape(t, watching(server.Stats{}, inspect.Answer{
		Rooms:  []inspect.RoomStatus{{Room: storage.RoomID{Name: "table", Key: "a"}, Players: 2}},
		Census: &inspect.Census{Types: map[string]inspect.Count{"table": {Rooms: 500, Players: 900, Stalled: 3}, "lobby": {Rooms: 1, Players: 7}}},
	}, "table", "lobby", "queue"))
	for name, want := range map[string]float64{
		"rooms": 501, "characters": 907, "stalled_rooms": 3, "type_rooms/table": 500, "type_players/lobby": 7, "type_rooms/queue": 0,
	} {
		if value, found := got[name]; !found || value != want {
			t.Errorf("%s is %v, want %v", name, value, want)
		}
	}
}

func TestOnlyAHostedGameHasCopiesAndEvents(t *testing.T) {
	hostedSeries := func(status inspect.Answer) map[string]float64 {
		values, _ := scrape(t, watching(server.Stats{}, status))
		maps.DeleteFunc(values, func(name string, _ float64) bool {
			return !strings.HasPrefix(name, "copy_") && !strings.HasPrefix(name, "event_")
		})
		return values
	}
	if got := hostedSeries(inspect.Answer{Rooms: []inspect.RoomStatus{{Players: 8}}}); len(got) > 0 {
		t.Errorf("a tile world has %v", got)
	}
	got := hostedSeries(inspect.Answer{
		Rooms: []inspect.RoomStatus{
			{Room: storage.RoomID{Instance: 1}, Players: 2, Process: &inspect.Process{State: inspect.Running, CPUSeconds: 3.5, MemoryBytes: 4, LoopDelayMicros: 5000, Restarts: 6}},
			{Room: storage.RoomID{Instance: 2}, Process: &inspect.Process{State: inspect.Hung}},
			{Room: storage.RoomID{Instance: 3}, Stalled: true},
		},
		Traffic: []inspect.Traffic{{Event: "move", Up: true, Messages: 7, Bytes: 8}, {Event: "move", Messages: 9, Bytes: 10}},
	})
	if diff := cmp.Diff(map[string]float64{
		"copy_up/1": 1, "copy_hung/1": 0, "copy_players/1": 2, "copy_cpu_seconds_total/1": 3.5,
		"copy_memory_bytes/1": 4, "copy_loop_delay_seconds/1": 0.005, "copy_restarts_total/1": 6,
		"copy_up/2": 0, "copy_hung/2": 1, "copy_players/2": 0, "copy_cpu_seconds_total/2": 0,
		"copy_memory_bytes/2": 0, "copy_loop_delay_seconds/2": 0, "copy_restarts_total/2": 0,
		"event_messages_total/in/move": 7, "event_bytes_total/in/move": 8, "event_messages_total/out/move": 9, "event_bytes_total/out/move": 10,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEachLimitHasASeriesFromTheStart(t *testing.T) {
	values, _ := scrape(t, watching(server.Stats{}, inspect.Answer{}))
	for limit := range reflect.TypeFor[server.Limits]().Fields() {
		// SendBuffer refuses nothing: it moves lag into the backlog.
		if _, found := values["limit_reached_total/"+limit.Name]; !found && limit.Name != "SendBuffer" {
			t.Errorf("Limits.%s has no series", limit.Name)
		}
	}
}

func TestAGamesOwnReasonsAreBounded(t *testing.T) {
	m := New()
	m.Refused("not text: \xff")
	for i := range 10 * maxReasons {
		m.Refused(fmt.Sprint("no such spell: ", i))
	}
	m.Refused("full")

	values, _ := scrape(t, m)
	var series, total float64
	for name, value := range values {
		if strings.HasPrefix(name, "refused_inputs_total/") {
			series, total = series+1, total+value
		}
	}
	if series != maxReasons+1 || total != 10*maxReasons+2 || values["refused_inputs_total/full"] != 1 {
		t.Errorf("%v series count %v refusals, %v of them as full", series, total, values["refused_inputs_total/full"])
	}
}

func TestTheManualListsEveryMetricAndLabel(t *testing.T) {
	manual, err := os.ReadFile("../../docs/operations.md")
	if err != nil {
		t.Fatal(err)
	}
	limits, err := os.ReadFile("../../docs/settings.md") // it has each limit's label beside its setting
	if err != nil {
		t.Fatal(err)
	}
	listed := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(tilewire_\\w+)` \\| ([^|]+) \\|").FindAllStringSubmatch(string(manual), -1) {
		listed[row[1]] = row[2]
	}
	values, shapes := scrape(t, watching(server.Stats{}, inspect.Answer{
		Rooms:   []inspect.RoomStatus{{Room: storage.RoomID{Instance: 1}, Process: new(inspect.Process)}},
		Traffic: []inspect.Traffic{{Event: "(other)"}, {Event: "(ack)", Up: true}},
	}, "type"))
	maps.DeleteFunc(shapes, func(name, _ string) bool { return !strings.HasPrefix(name, "tilewire_") })
	if diff := cmp.Diff(shapes, listed); diff != "" {
		t.Errorf("-served +listed:\n%s", diff)
	}
	for key := range values {
		parts := strings.Split(key, "/")
		for _, label := range parts[1:] {
			named := strings.Contains(string(manual), "`"+label+"`") || strings.Contains(string(limits), `{limit="`+label+`"}`)
			if shapes["tilewire_"+parts[0]] != "" && !named {
				t.Errorf("the manual lacks %q of %s", label, parts[0])
			}
		}
	}
}
