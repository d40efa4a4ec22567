-- Named rooms. They have tables of their own, so however many there are, they cost the other rooms nothing,
-- and running nodes of formats 2 and 3 go on without seeing them.

CREATE TABLE named_rooms (
    name       TEXT PRIMARY KEY, -- its type, "/" and its key
    type       TEXT NOT NULL,
    born       BIGINT NOT NULL,  -- from room_numbers, as each epoch is
    node       TEXT REFERENCES nodes ON DELETE SET NULL,
    opened     BOOLEAN NOT NULL DEFAULT FALSE, -- since it got that owner
    due        BIGINT NOT NULL DEFAULT 0,      -- 0 unless it was put to sleep
    epoch      BIGINT NOT NULL DEFAULT 0,
    serial     BIGINT NOT NULL DEFAULT 0,      -- of the epoch's latest save
    is_public  BOOLEAN NOT NULL DEFAULT FALSE,
    locked     BOOLEAN NOT NULL DEFAULT FALSE,
    players    BIGINT NOT NULL DEFAULT 0,
    size       BIGINT NOT NULL DEFAULT 0,      -- 0 for no limit
    labels     TEXT NOT NULL DEFAULT '{}',     -- a JSON object of strings
    checkpoint TEXT
);
CREATE INDEX named_rooms_by_node ON named_rooms (node, opened) WHERE node IS NOT NULL;
CREATE INDEX named_rooms_asleep ON named_rooms (type, due) WHERE node IS NULL;
CREATE INDEX named_rooms_public ON named_rooms (type, born) WHERE is_public;
CREATE INDEX named_rooms_joinable ON named_rooms (type) WHERE is_public AND NOT locked AND (size = 0 OR players < size);

CREATE TABLE named_seats (
    room   TEXT NOT NULL REFERENCES named_rooms ON DELETE CASCADE,
    player TEXT NOT NULL,
    taken  BIGINT NOT NULL, -- from room_numbers
    PRIMARY KEY (room, player)
);
CREATE INDEX named_seats_by_player ON named_seats (player);

-- With a foreign key, a reservation would wait for a save that deletes its room, and then fail.
CREATE TABLE reservations (
    room    TEXT NOT NULL,
    player  TEXT NOT NULL,
    id      BIGINT NOT NULL UNIQUE, -- random, and new at each renewal
    expires BIGINT NOT NULL,
    PRIMARY KEY (room, player)
);
CREATE INDEX reservations_by_end ON reservations (expires);

-- SQLite only:
CREATE TABLE room_numbers (last_value BIGINT NOT NULL);
INSERT INTO room_numbers (last_value) VALUES (0);

CREATE TABLE letters (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    type TEXT NOT NULL,
    room TEXT NOT NULL, -- the receiver, which need not exist
    body TEXT NOT NULL
);
CREATE INDEX letters_by_room ON letters (type, room, id);

-- PostgreSQL only:
CREATE SEQUENCE room_numbers;

CREATE TABLE letters (
    id   BIGINT NOT NULL DEFAULT nextval('room_numbers'),
    type TEXT NOT NULL,
    room TEXT NOT NULL, -- the receiver, which need not exist
    body TEXT NOT NULL,
    PRIMARY KEY (type, room, id)
);

-- With space in its page for a row's next version, a save writes to no index.
ALTER TABLE named_rooms SET (fillfactor = 70);
