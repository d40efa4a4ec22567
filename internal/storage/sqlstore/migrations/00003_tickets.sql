-- Connections that have no character get tickets. Nodes of format 2 may be running, and go on.

-- This comes first so that nodes is locked before offers, as it is by a node that registers.
CREATE TABLE tickets (
    id         TEXT PRIMARY KEY,
    node       TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE, -- which booked it
    map        TEXT NOT NULL,
    instance   BIGINT NOT NULL,
    group_name TEXT NOT NULL -- empty for none
);
CREATE INDEX tickets_by_node ON tickets (node);
CREATE INDEX tickets_by_room ON tickets (map, instance);
CREATE INDEX tickets_by_group ON tickets (group_name, map) WHERE group_name <> '';

-- The most rooms of the map that the node may own, or 0 for any number.
ALTER TABLE offers ADD COLUMN room_limit BIGINT NOT NULL DEFAULT 0;
