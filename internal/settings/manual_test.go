package settings

import (
	"fmt"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/tilewire/tilewire/internal/inspect"
	"github.com/tilewire/tilewire/internal/metrics"
	"github.com/tilewire/tilewire/server"
)

func manual(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/settings.md")
	must(t, err)
	return string(page)
}

func TestTheManualListsEverySettingAsDeclared(t *testing.T) {
	var want []string
	var group string
	for _, s := range declare(new(Serve)) {
		if s.Group.Title != group {
			group = s.Group.Title
			want = append(want, "### "+group)
		}
		shown, help := "", s.Help
		if s.HasDefault || s.IsBool() {
			shown = "`" + strings.Trim(s.defaultInTOML(), `"`) + "`"
		}
		if s.Tag.Has("min") && s.Tag.Has("max") {
			help += fmt.Sprintf(" From %s to %s.", s.Tag.Get("min"), s.Tag.Get("max"))
		}
		kinds := "all"
		if s.Tag.Has("for") {
			kinds = strings.ReplaceAll(s.Tag.Get("for"), " ", ", ")
		}
		want = append(want, fmt.Sprintf("| `%s` | %s | %s | %s |", s.Name, kinds, shown, help))
	}
	_, reference, _ := strings.Cut(manual(t), "\n## Reference\n")
	got := regexp.MustCompile("(?m)^### .*|^\\| `([^|]*\\|){4}").FindAllString(reference, -1)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("docs/settings.md (-declared +written):\n%s", diff)
	}
}

func TestTheManualNamesMetricsThatExist(t *testing.T) {
	m := metrics.New()
	m.Watch(func() server.Stats { return server.Stats{} }, func() inspect.Answer { return inspect.Answer{} })
	scrape := httptest.NewRecorder()
	promhttp.HandlerFor(m.Registry, promhttp.HandlerOpts{}).ServeHTTP(scrape, httptest.NewRequest("", "/", nil))

	named := regexp.MustCompile("`(tilewire_[^`]+)`").FindAllStringSubmatch(manual(t), -1)
	if len(named) == 0 {
		t.Fatal("it names none")
	}
	for _, series := range named {
		if !strings.Contains(scrape.Body.String(), "\n"+series[1]+" ") {
			t.Errorf("there is no series %s", series[1])
		}
	}
}

func TestTheManualsFileReads(t *testing.T) {
	sample := regexp.MustCompile("(?s)```toml\n(.*?)```").FindStringSubmatch(manual(t))[1]
	s, err := given{flags: "--game game", file: sample}.load(t)
	must(t, err)
	if s.RoomSize != 50 {
		t.Errorf("room-size is %d", s.RoomSize)
	}
}
