package client_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/tilewire/tilewire/client"
)

// A node serves the client by itself. This is for a page that another Go server hosts.
func Example() {
	script := client.Script()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /tilewire.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		w.Write(script)
	})

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/tilewire.js", nil))
	firstLine, _, _ := strings.Cut(response.Body.String(), "\n")
	fmt.Println(firstLine)
	// Output: // tilewire-client, MIT licence
}
