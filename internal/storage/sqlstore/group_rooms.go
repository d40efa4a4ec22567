package sqlstore

import "github.com/tilewire/tilewire/internal/storage"

// assignGroup locks rooms in the order of their names, as nodes that adopt an evicted one's rooms all want the same.
func (s *Store) assignGroup(rooms []storage.RoomID) group[storage.Owner] {
	names := column(rooms, storage.RoomID.String)
	return func(t *tx, settle func(int, storage.Owner)) {
		s.share(t, membership)
		t.exec(`INSERT INTO named_rooms (name, type, born, node) SELECT name, type, `+s.nextNumber(t)+`, best.id
			FROM (SELECT DISTINCT name, split_part(name, '/', 1) AS type FROM unnest($1::text[]) AS name) AS wanted, LATERAL `+namedTaker(`wanted.type`)+`
			WHERE COALESCE((SELECT node IS NULL FROM named_rooms WHERE name = wanted.name), TRUE) ORDER BY name `+takingOwnerless, names, s.node)
		var place int
		var owner storage.Owner
		t.each(`SELECT place, id, protocol FROM unnest($1::text[]) WITH ORDINALITY AS wanted (name, place),
				LATERAL (SELECT node FROM named_rooms WHERE name = wanted.name LIMIT 1) AS room JOIN nodes ON id = node`,
			with(names), with(&place, &owner.Node, &owner.Protocol), func() { settle(place, owner) })
	}
}

// openGroup leaves out a room that is locked, and one whose state is large. It finds rows as heldRooms does.
func (s *Store) openGroup(rooms []storage.RoomID) group[opened] {
	names := column(rooms, storage.RoomID.String)
	return func(t *tx, settle func(int, opened)) {
		const wanted = `unnest($1::text[]) WITH ORDINALITY AS wanted (name, place)`
		const isOwnAndSmall = `name = wanted.name AND ` + ownerOfRow + ` = $2 AND COALESCE(octet_length(checkpoint), 0) < $3`
		args, epochs := with(names, s.node, loneBytes), map[int]int64{}
		var place int
		var o opened
		t.each(`UPDATE named_rooms r `+s.startEpoch(t)+` FROM `+wanted+`, LATERAL (SELECT ctid AS address FROM named_rooms WHERE `+isOwnAndSmall+s.skipLocked+`) AS held
			WHERE r.ctid = address RETURNING place, epoch`, args, with(&place, &o.epoch), func() { epochs[place] = o.epoch })
		s.snapshot(t)
		s.preferIndexes(t)
		t.each(`SELECT place, epoch, checkpoint FROM `+wanted+`, LATERAL (SELECT epoch, checkpoint FROM named_rooms WHERE `+isOwnAndSmall+` LIMIT 1) AS room`,
			args, with(&place, &o.epoch, &o.checkpoint), func() {
				if epoch, started := epochs[place]; started && epoch == o.epoch {
					settle(place, o)
				}
			})
	}
}
