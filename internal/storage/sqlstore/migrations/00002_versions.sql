-- Nodes with different content run side by side, and a login's number is unique among all characters.

-- These are the rows of nodes that have ended. The new columns have no default, so a node of format 1 cannot list itself again.
DELETE FROM nodes;
ALTER TABLE nodes ADD COLUMN protocol TEXT NOT NULL;
-- Higher for a newer fingerprint.
ALTER TABLE nodes ADD COLUMN generation BIGINT NOT NULL;
ALTER TABLE nodes ADD COLUMN solitary BOOLEAN NOT NULL;
ALTER TABLE nodes ADD COLUMN reachable BOOLEAN NOT NULL;

-- The names whose rooms each node can run.
CREATE TABLE offers (
    map      TEXT NOT NULL,
    node     TEXT NOT NULL REFERENCES nodes ON DELETE CASCADE,
    entrance BOOLEAN NOT NULL,
    PRIMARY KEY (map, node)
);
CREATE INDEX offers_by_node ON offers (node);

-- PostgreSQL only:
CREATE SEQUENCE login_numbers;
SELECT setval('login_numbers', greatest(max(logins), 1)) FROM characters;
