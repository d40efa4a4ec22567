package packets

import "strings"

// keys holds the dictionary in the forms that the tick's path needs, so that
// it looks nothing up by path.
type keys struct {
	handshake struct {
		id                                                            []byte
		tickRate, medals, abilities, monsters, items, sections, slots key
	}
	game struct {
		id, mapInitID                                     []byte
		tick, removed, segments, entities, events, player key
	}
	mapInit struct{ name, width, height, segmentSize, self, tick, segments, tileSize, tilesets, origin, appearance key }
	segment struct{ x, y, static, dynamic key }
	static  struct{ layers, blocked, decorations, decorationLayers key }
	event   struct{ kind, source, target, damage, isCritical, text, resource key }
	player  struct {
		sequence, token, inventory, equipment, entities, removed, refused, medals, closed key
		balances, vars, channels, messages, events                                        key
	}

	eventKinds map[string][]byte // name to JSON
	inputs     map[string]string // text to name
}

func newKeys(values map[string]value) (k keys) {
	for path, into := range map[string]*key{
		"handshakeResources.tickRate": &k.handshake.tickRate, "handshakeResources.medals": &k.handshake.medals,
		"handshakeResources.abilities": &k.handshake.abilities, "handshakeResources.monsters": &k.handshake.monsters,
		"handshakeResources.items": &k.handshake.items, "handshakeResources.sections": &k.handshake.sections,
		"handshakeResources.slots": &k.handshake.slots,

		"game.tick": &k.game.tick, "game.removed": &k.game.removed, "game.segments": &k.game.segments,
		"game.entities": &k.game.entities, "game.events": &k.game.events, "game.playerSpecificData": &k.game.player,

		"mapInit.map": &k.mapInit.name, "mapInit.width": &k.mapInit.width, "mapInit.height": &k.mapInit.height,
		"mapInit.segmentSize": &k.mapInit.segmentSize, "mapInit.self": &k.mapInit.self, "mapInit.tick": &k.mapInit.tick,
		"mapInit.segments": &k.mapInit.segments, "mapInit.tileSize": &k.mapInit.tileSize,
		"mapInit.tilesets": &k.mapInit.tilesets, "mapInit.origin": &k.mapInit.origin, "mapInit.appearance": &k.mapInit.appearance,

		"segment.x": &k.segment.x, "segment.y": &k.segment.y, "segment.static": &k.segment.static, "segment.dynamic": &k.segment.dynamic,

		"static.layers": &k.static.layers, "static.blocked": &k.static.blocked, "static.decorations": &k.static.decorations,
		"static.decorationLayers": &k.static.decorationLayers,

		"event.kind": &k.event.kind, "event.source": &k.event.source, "event.target": &k.event.target,
		"event.damage": &k.event.damage, "event.isCritical": &k.event.isCritical, "event.text": &k.event.text,
		"event.resource": &k.event.resource,

		"player.sequence": &k.player.sequence, "player.token": &k.player.token, "player.inventory": &k.player.inventory,
		"player.equipment": &k.player.equipment, "player.entities": &k.player.entities, "player.removed": &k.player.removed,
		"player.refused": &k.player.refused, "player.medals": &k.player.medals, "player.closed": &k.player.closed,
		"player.balances": &k.player.balances, "player.vars": &k.player.vars, "player.channels": &k.player.channels,
		"player.messages": &k.player.messages, "player.events": &k.player.events,
	} {
		*into = key(appendText(nil, values[path].text)) + ":"
	}
	k.handshake.id = values[handshakeEvent].json()
	k.game.id = values[gameEvent].json()
	k.game.mapInitID = values[mapInitEvent].json()

	k.eventKinds, k.inputs = map[string][]byte{}, map[string]string{}
	for path, v := range values {
		switch group, name, _ := strings.Cut(path, "."); group {
		case "eventKind":
			k.eventKinds[name] = v.json()
		case "input":
			k.inputs[v.text] = name
		}
	}
	return k
}
