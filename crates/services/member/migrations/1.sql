CREATE TABLE members (
    id            BIGINT  PRIMARY KEY,
    login         TEXT    NOT NULL UNIQUE,
    password_hash TEXT    NOT NULL,
    token_epoch   BIGINT  NOT NULL DEFAULT 0,
    disabled      BOOLEAN NOT NULL DEFAULT FALSE,
    -- The sums of member_ledger, kept in the transaction that adds to it.
    points        BIGINT  NOT NULL DEFAULT 0,
    growth        BIGINT  NOT NULL DEFAULT 0,
    points_held   BIGINT  NOT NULL DEFAULT 0,
    created_at    BIGINT  NOT NULL
);

CREATE TABLE member_addresses (
    member_id BIGINT NOT NULL,
    id        BIGINT NOT NULL,
    name      TEXT   NOT NULL,
    phone     TEXT   NOT NULL,
    province  TEXT   NOT NULL,
    city      TEXT   NOT NULL,
    district  TEXT   NOT NULL,
    street    TEXT   NOT NULL,
    PRIMARY KEY (member_id, id)
) WITHOUT ROWID;

-- Append-only.
CREATE TABLE member_ledger (
    member_id  BIGINT NOT NULL,
    id         BIGINT NOT NULL,
    cause      TEXT   NOT NULL,
    points     BIGINT NOT NULL,
    growth     BIGINT NOT NULL,
    order_no   BIGINT,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (member_id, id)
) WITHOUT ROWID;

-- The days (YYYYMMDD) on which a member's visit has been rewarded.
CREATE TABLE member_visits (
    day       BIGINT NOT NULL,
    member_id BIGINT NOT NULL,
    PRIMARY KEY (day, member_id)
) WITHOUT ROWID;

-- What the ledger holds for each order, as of the highest version seen.
CREATE TABLE member_orders (
    order_no  BIGINT PRIMARY KEY,
    member_id BIGINT NOT NULL,
    version   BIGINT NOT NULL,
    earned    BIGINT NOT NULL DEFAULT 0,
    growth    BIGINT NOT NULL DEFAULT 0
);
