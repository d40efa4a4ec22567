package rooms

import "github.com/tilewire/tilewire/internal/recording"

// RecordTo does for a game under roomtest what --record does.
func RecordTo(g *Game, folder *recording.Folder) { wiredGame{g}.Record(folder) }

// LimitRooms is --max-rooms.
func LimitRooms(g *Game, most int) { g.settings.MaxRooms = most }
