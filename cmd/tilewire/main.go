// Tilewire runs a game folder, or the demo game, for Socket.IO clients.
package main

import "github.com/tilewire/tilewire"

func main() { tilewire.Main(tilewire.Game{}) }
