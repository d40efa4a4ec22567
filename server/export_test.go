package server

import (
	"log"
	"net/http"

	"github.com/tilewire/tilewire/internal/refusal"
)

// ErrorLogOf returns the log that ListenAndServe gives the web server of a *Server.
func ErrorLogOf(srv http.Handler) *log.Logger { return refusal.ErrorLog(srv.(*Server).edge.Log) }
