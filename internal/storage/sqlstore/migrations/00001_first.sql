-- One schema serves SQLite and PostgreSQL. Times are milliseconds since 1970 by the database's clock.

CREATE TABLE resources (
    kind   TEXT NOT NULL,
    id     BIGINT NOT NULL,
    record TEXT NOT NULL,
    PRIMARY KEY (kind, id)
);

-- A node owns its rooms for as long as its row exists.
CREATE TABLE nodes (
    id          TEXT PRIMARY KEY,
    address     TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    draining    BOOLEAN NOT NULL DEFAULT FALSE,
    expires     BIGINT NOT NULL
);

CREATE TABLE rooms (
    name       TEXT PRIMARY KEY,
    map        TEXT NOT NULL,
    instance   BIGINT NOT NULL,
    node       TEXT REFERENCES nodes ON DELETE SET NULL,
    epoch      BIGINT NOT NULL DEFAULT 0,
    serial     BIGINT NOT NULL DEFAULT 0, -- of the epoch's latest save
    checkpoint TEXT
);
CREATE INDEX rooms_by_map ON rooms (map);
CREATE INDEX rooms_by_node ON rooms (node);

CREATE TABLE characters (
    id           BIGINT PRIMARY KEY,
    identity     TEXT NOT NULL UNIQUE,  -- "guest:" and a token's SHA-256, or "account:" and its name
    logins       BIGINT NOT NULL,
    room         TEXT REFERENCES rooms, -- its seat
    seat_expires BIGINT,                -- until the room has taken it in
    place        TEXT NOT NULL,
    traits       TEXT NOT NULL,
    medals       TEXT NOT NULL
);
CREATE INDEX characters_by_room ON characters (room) WHERE room IS NOT NULL;
CREATE INDEX characters_arriving ON characters (seat_expires) WHERE seat_expires IS NOT NULL;

CREATE TABLE carried_items (
    character_id BIGINT NOT NULL REFERENCES characters ON DELETE CASCADE,
    worn         BOOLEAN NOT NULL,
    slot         BIGINT NOT NULL,
    item         BIGINT NOT NULL,
    count        BIGINT NOT NULL CHECK (count > 0),
    PRIMARY KEY (character_id, worn, slot)
);

CREATE TABLE ground_items (
    room   TEXT NOT NULL REFERENCES rooms,
    id     BIGINT NOT NULL,
    item   BIGINT NOT NULL,
    count  BIGINT NOT NULL CHECK (count > 0),
    detail TEXT NOT NULL,
    PRIMARY KEY (room, id)
);

-- Chests, placed items and monsters that have given what they had.
CREATE TABLE spent_origins (
    room         TEXT NOT NULL REFERENCES rooms,
    object       BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    until_micros BIGINT NOT NULL,
    PRIMARY KEY (room, object, number)
);
