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

	"github.com/tilewire/tilewire/internal/host"
	"github.com/tilewire/tilewire/server"
	"github.com/tilewire/tilewire/world"
)

func watching(stats server.Stats, status host.Answer) *Metrics {
	m := New()
	m.Watch(func() server.Stats { return stats }, func() host.Answer { return status })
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
			for _, label := range series.GetLabel() {
				key, shape = key+"/"+label.GetValue(), shape+" by `"+label.GetName()+"`"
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
	}, host.Answer{Connected: 17, Rooms: []host.RoomStatus{{Players: 8}, {Players: 10}, {Stalled: true}}})
	m.Ticked(time.Second, false)
	m.Ticked(3*time.Second, true)
	m.Sent(host.PacketMapInit, 19)
	m.Refused(world.Cooldown)
	m.Saved(5 * time.Second)
	m.FellBehind()
	m.FellBehind()
	m.JoinTimedOut()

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
		"save_delay_seconds": 5, "fell_behind_total": 2, "join_timeouts_total": 1,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestEachLimitHasASeriesFromTheStart(t *testing.T) {
	values, _ := scrape(t, watching(server.Stats{}, host.Answer{}))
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
		m.Refused(world.Refusal(fmt.Sprint("no such spell: ", i)))
	}
	m.Refused(world.Full)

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
	listed := map[string]string{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(tilewire_\\w+)` \\| ([^|]+) \\|").FindAllStringSubmatch(string(manual), -1) {
		listed[row[1]] = row[2]
	}
	values, shapes := scrape(t, watching(server.Stats{}, host.Answer{}))
	maps.DeleteFunc(shapes, func(name, _ string) bool { return !strings.HasPrefix(name, "tilewire_") })
	if diff := cmp.Diff(shapes, listed); diff != "" {
		t.Errorf("-served +listed:\n%s", diff)
	}
	for key := range values {
		name, label, labelled := strings.Cut(key, "/")
		if labelled && shapes["tilewire_"+name] != "" && !strings.Contains(string(manual), "`"+label+"`") {
			t.Errorf("the manual lacks %q of %s", label, name)
		}
	}
}
