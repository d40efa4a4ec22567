package node

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.uber.org/zap"
)

// Summary is a line for the operator: what the node runs, and where it stores.
func (n *Node) Summary() string {
	if n.database == nil {
		return fmt.Sprintf("it runs %s, and stores nothing", n.gameName())
	}
	return fmt.Sprintf("it runs %s, and stores in %s", n.gameName(), n.database.Where())
}

func (n *Node) gameName() string {
	switch s := n.settings; {
	case s.Hosted():
		command := s.Command[:min(2, len(s.Command))] // further arguments may be secrets, as may a NAME=value
		if strings.Contains(command[len(command)-1], "=") {
			command = command[:1]
		}
		return fmt.Sprintf("a hosted game (%s)", strings.Join(command, " "))
	case s.RoomTypes:
		return fmt.Sprintf("room types (%s)", strings.Join(n.roomTypeNames(), ", "))
	case s.Game != "":
		folder, _ := filepath.Abs(s.Game) // it did not fail when the game was loaded
		return fmt.Sprintf("a tile world (%s)", folder)
	case n.program.Files != nil:
		return "a tile world (the one in this program)"
	}
	return "a tile world (the demo)"
}

// noticeOtherGame warns of a database that only another tile world has used, as when the demo has run in the same folder.
func (n *Node) noticeOtherGame() error {
	const mostShown = 5
	stored, err := n.database.StoredMaps(n.stopping)
	isOwn := func(name string) bool { return n.game.Load().Maps[name] != nil }
	if len(stored) > 0 && !slices.ContainsFunc(stored, isOwn) {
		n.log.Warn("the database seems to be another game's: none of its rooms is on a map of this one, which inherits its characters and items; "+
			"give each game its own --data or --database",
			zap.String("database", n.database.Where()), zap.Strings("its maps", stored[:min(mostShown, len(stored))]))
	}
	return err
}
