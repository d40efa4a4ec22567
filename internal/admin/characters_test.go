package admin_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tilewire/tilewire"
	"github.com/tilewire/tilewire/internal/testkit"
	"github.com/tilewire/tilewire/rooms"
	"github.com/tilewire/tilewire/world"
)

// request is call with a body. It returns the status and the reply as one text.
func (n *node) request(request, body string) string {
	method, path, _ := strings.Cut(request, " ")
	r := must(http.NewRequest(method, n.adminURL+path, strings.NewReader(body)))
	r.Header.Set("Authorization", "Bearer "+token)
	response := must(http.DefaultClient.Do(r))
	defer response.Body.Close()
	return strings.TrimSpace(fmt.Sprintf("%d %s", response.StatusCode, must(io.ReadAll(response.Body))))
}

func TestTheAdminAPIAnswersEachRequest(t *testing.T) {
	t.Parallel()
	realms := make(chan world.Realm, 1)
	n := start(t, tilewire.Game{Realm: func(realm world.Realm) { realms <- realm }, Rules: func(r *world.Rules) {
		world.Command[int]("rain").Handle(r, func(*world.World, *world.Entity, int) world.Refusal { return world.OK })
	}})
	ada := n.join(map[string]string{"name": "Ada <b>"})
	found := must((<-realms).Find(t.Context(), "ada <B>"))
	if len(found) != 1 {
		t.Fatalf("the game's realm finds %v", found)
	}
	id := fmt.Sprint(found[0].Character)
	listed := `200 {"characters":[{"character":` + id + `,"name":"Ada \u003cb\u003e","online":true,"map":"` + ada.Map + `","instance":1}]}`
	const commands, ban, grant = "POST /v1/characters/ID/commands", "PUT /v1/characters/ID/ban", `{"name":"grant","value":{"goods":[{"item":1,"count":1}]},"key":"k"}`

	for _, step := range [][3]string{
		{"GET /v1/characters?name=ADA+%3CB%3E", "", listed},
		{"GET /v1/characters?search=ad", "", listed},
		{"GET /v1/characters?search=ID", "", listed},
		{"GET /v1/characters?search=%25", "", `200 {"characters":[]}`},
		{"GET /v1/characters?name=%00%ff", "", `200 {"characters":[]}`},
		{"GET /v1/characters?account=%00%ff", "", `200 {"characters":[]}`},
		{"GET /v1/characters", "", `400 {"error":"give one of`},
		{"GET /v1/characters?name=a&search=b", "", `400 {"error":"give one of`},
		{"GET /v1/characters/ID", "", `200 {"character":` + id},
		{"GET /v1/characters/0", "", `400 {"error":"the id must be`},
		{"GET /v1/characters/9223372036854775807", "", `404 {"error":"there is no such`},

		{commands, grant, "202"},
		{commands, "\uFEFF" + grant + "\r\n", "202"},
		{commands, `{"name":"mute","value":{},"key":"k"}`, `409 {"error":"the key was used`},
		{commands, `{"name":"mute","value":{},"kye":"k"}`, `400 {"error":"the body must be one JSON object: json: unknown field \"kye\"`},
		{commands, grant + grant, `400 {"error":"the body must be one JSON object: more follows`},
		{commands, "", `400 {"error":"the body must be`},
		{commands, `{"name":"steal"}`, `400 {"error":"bad command: the rules have no command \"steal\"`},
		{commands, `{"name":"grant","value":{"goods":[{"item":9999,"count":1}]}}`, `400 {"error":"bad command: `},
		{commands, strings.Repeat(" ", 1<<20) + grant, `413 {"error":`},
		{"POST /v1/rooms/" + ada.Map + "/2/commands", `{"name":"rain","value":1}`, "202"},
		{"POST /v1/rooms/" + ada.Map + "/0/commands", `{"name":"rain","value":1}`, `400 {"error":"the instance must be`},
		{"POST /v1/rooms/" + ada.Map + "/9223372036854775807/commands", `{"name":"rain","value":1}`, "404"},
		{"POST /v1/rooms/atlantis/1/commands", `{"name":"rain","value":1}`, "404"},
		{"POST /v1/rooms/%00/1/commands", `{"name":"rain","value":1}`, "404"},

		{ban, `{"seconds":-1}`, `400 {"error":"bad command: a ban lasts`},
		{ban, `{"hours":1}`, `400 {"error":"bad command: a ban has`},
		{ban, `{"reason":"\u0000"}`, `400 {"error":"bad command: a ban's reason`},
		{"PUT /v1/characters/99999/ban", `{}`, "404"},
		{"DELETE /v1/characters/99999/ban", "", "404"},
		{"DELETE /v1/characters/99999", "", "404"},
	} {
		if got := n.request(strings.Replace(step[0], "ID", id, 1), step[1]); !strings.HasPrefix(got, step[2]) {
			t.Errorf("%s with %.100s: got %s, want %s", step[0], step[1], got, step[2])
		}
	}
	n.awaitMetrics("tilewire_commands_handled_total 2")

	character := "/v1/characters/" + id
	stored := func(path string) string {
		_, body := n.call("GET " + character)
		return gjson.Get(body, path).Raw
	}
	testkit.Expect(t, "a ban", []string{n.request("PUT "+character+"/ban", `{"seconds":60,"reason":"spam"}`), stored("ban.reason")}, `[204 "spam"]`)
	testkit.Expect(t, "what was granted", stored("items"), `[{"slot":1,"item":1,"count":1}]`)
	for err := error(nil); err == nil; {
		_, err = ada.Read()
	}
	testkit.Expect(t, "lifting it", []string{ada.Closed, n.request("DELETE "+character+"/ban", ""), stored("ban")}, "[banned 204 ]")
	unguarded, _ := send("DELETE "+character, n.adminURL, "another token")
	testkit.Expect(t, "deleting her", []any{unguarded, n.request("DELETE "+character, ""), stored("character")}, "[401 204 ]")
}

func TestAnotherKindOfGameSaysThatTheAdminAPIIsForATileWorld(t *testing.T) {
	t.Parallel()
	n := start(t, tilewire.Game{Rooms: func(g *rooms.Game) error {
		rooms.Define(g, rooms.Type[struct{}]{Name: "table"})
		return nil
	}})
	for _, request := range []string{"GET /v1/characters?name=a", "POST /v1/characters/1/commands", "PUT /v1/characters/1/ban", "DELETE /v1/characters/1"} {
		if got := n.request(request, "{}"); !strings.HasPrefix(got, `404 {"error":"the admin API under /v1 is for a tile world`) {
			t.Errorf("%s: got %s", request, got)
		}
	}
}
