package admin

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"

	"github.com/tilewire/tilewire/internal/realm"
	"github.com/tilewire/tilewire/world"
)

// maxBody has room for a command's 64 KiB, however its sender has spaced and escaped them.
const maxBody = 1 << 20

// realmAPI is the admin API of a tile world. Unlike the dashboard's requests, it is promised.
type realmAPI struct{ realm *realm.Realm }

func (a realmAPI) route(mux *http.ServeMux) {
	mux.Handle("GET /v1/characters", endpoint(http.StatusOK, a.find))
	mux.Handle("GET /v1/characters/{id}", onCharacter(http.StatusOK, func(r *http.Request, id int64) (any, error) {
		return a.realm.Export(r.Context(), id)
	}))
	mux.Handle("DELETE /v1/characters/{id}", onCharacter(http.StatusNoContent, func(r *http.Request, id int64) (any, error) {
		return nil, a.realm.Delete(r.Context(), id)
	}))
	mux.Handle("POST /v1/characters/{id}/commands", onCharacter(http.StatusAccepted, func(r *http.Request, id int64) (any, error) {
		return nil, a.send(r, world.Address{Character: id})
	}))
	mux.Handle("POST /v1/rooms/{map}/{instance}/commands", endpoint(http.StatusAccepted, a.sendToRoom))
	mux.Handle("PUT /v1/characters/{id}/ban", onCharacter(http.StatusNoContent, a.ban))
	mux.Handle("DELETE /v1/characters/{id}/ban", onCharacter(http.StatusNoContent, func(r *http.Request, id int64) (any, error) {
		return nil, a.realm.Unban(r.Context(), id)
	}))
}

// refuseRealmAPI answers in its place for the other kinds of game.
func refuseRealmAPI(mux *http.ServeMux) {
	for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete} {
		mux.Handle(method+" /v1/", endpoint(http.StatusNotFound, func(*http.Request) (any, error) {
			return nil, refusal{http.StatusNotFound, "the admin API under /v1 is for a tile world, and this server runs another kind of game"}
		}))
	}
}

func (a realmAPI) find(r *http.Request) (any, error) {
	var found []world.Presence
	var err error
	switch ctx, query := r.Context(), r.URL.Query(); {
	case len(r.URL.RawQuery) > maxQuery:
		err = refusal{http.StatusBadRequest, "the query is longer than any name"}
	case len(query) == 1 && query.Has("name"):
		found, err = a.realm.Find(ctx, query.Get("name"))
	case len(query) == 1 && query.Has("search"):
		found, err = a.realm.Search(ctx, query.Get("search"))
	case len(query) == 1 && query.Has("account"):
		found = make([]world.Presence, 1)
		if found[0], err = a.realm.Account(ctx, query.Get("account")); errors.Is(err, world.ErrNotFound) {
			found, err = nil, nil
		}
	default:
		err = refusal{http.StatusBadRequest, "give one of name, search and account"}
	}
	return map[string]any{"characters": realm.Entries(found...)}, err
}

func (a realmAPI) sendToRoom(r *http.Request) (any, error) {
	instance, err := pathNumber(r, "instance")
	if err != nil {
		return nil, err
	}
	return nil, a.send(r, world.Address{Map: r.PathValue("map"), Instance: int(instance)})
}

func (a realmAPI) send(r *http.Request, to world.Address) error {
	var command struct {
		Name, Key string
		Value     json.RawMessage
	}
	if err := readJSON(r, &command); err != nil {
		return err
	}
	return a.realm.Send(r.Context(), to, command.Name, command.Value, command.Key)
}

func (a realmAPI) ban(r *http.Request, id int64) (any, error) {
	var ban json.RawMessage
	if err := readJSON(r, &ban); err != nil {
		return nil, err
	}
	return nil, a.realm.Send(r.Context(), world.Address{Character: id}, realm.BanCommand, ban, "")
}

func onCharacter(success int, call func(r *http.Request, id int64) (any, error)) http.HandlerFunc {
	return endpoint(success, func(r *http.Request) (any, error) {
		id, err := pathNumber(r, "id")
		if err != nil {
			return nil, err
		}
		return call(r, id)
	})
}

// endpoint answers with a call's result, if it has one, or with {"error": …}.
func endpoint(success int, call func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBody)
		switch result, err := call(r); {
		case err != nil:
			writeJSON(w, statusOf(err), map[string]string{"error": err.Error()})
		case result == nil:
			w.WriteHeader(success)
		default:
			writeJSON(w, success, result)
		}
	}
}

func statusOf(err error) int {
	refused, isRefusal := errors.AsType[refusal](err)
	switch {
	case isRefusal:
		return refused.status
	case errors.Is(err, world.ErrBadCommand):
		return http.StatusBadRequest
	case errors.Is(err, world.ErrNotFound):
		return http.StatusNotFound
	case errors.Is(err, world.ErrKeyUsed):
		return http.StatusConflict
	case errors.Is(err, world.ErrTooMany):
		return http.StatusTooManyRequests
	}
	return http.StatusServiceUnavailable
}

func pathNumber(r *http.Request, name string) (int64, error) {
	n, err := strconv.ParseInt(r.PathValue(name), 10, 64)
	if err != nil || n < 1 {
		return 0, refusal{http.StatusBadRequest, "the " + name + " must be a whole number, 1 or more"}
	}
	return n, nil
}

// readJSON refuses a field that it does not know, since a misspelt key would let a command take effect twice.
func readJSON(r *http.Request, into any) error {
	body, err := io.ReadAll(r.Body)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refusal{http.StatusRequestEntityTooLarge, fmt.Sprintf("the body may have %d bytes", maxBody)}
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(body, []byte("\uFEFF"))))
	decoder.DisallowUnknownFields()
	if err == nil {
		err = decoder.Decode(into)
	}
	if _, more := decoder.Token(); err == nil && !errors.Is(more, io.EOF) {
		err = errors.New("more follows it")
	}
	if err != nil {
		return refusal{http.StatusBadRequest, "the body must be one JSON object: " + err.Error()}
	}
	return nil
}
