// Package client holds the JavaScript client, for the server to serve.
package client

import (
	"embed"
	"regexp"
)

//go:embed src/*.js
var source embed.FS

// modules are in an order in which each follows those that it imports. Their
// top-level names must differ, as they share the script's one scope.
var modules = []string{
	"emitter", "backoff", "home", "diagnosis", "websocket", "versions", "credentials", "dialer", "link", "packed", "playout", "motion", "map", "mirror",
	"ground", "walker", "easing", "prediction", "steering", "holdings", "inputs", "client",
}

var moduleSyntax = regexp.MustCompile(`(?m)^import .*\n|^export \{.*\n|^export `)

// Script returns the client as a classic script that defines the global tilewire.
func Script() []byte {
	script := []byte("// tilewire-client, MIT licence\nglobalThis.tilewire = (() => {\n\"use strict\";\n")
	for _, name := range modules {
		module, err := source.ReadFile("src/" + name + ".js")
		if err != nil {
			panic(err) // The list above is wrong.
		}
		script = append(script, '\n')
		script = append(script, moduleSyntax.ReplaceAll(module, nil)...)
	}
	return append(script, "\nreturn { connect, unpack };\n})();\n"...)
}
