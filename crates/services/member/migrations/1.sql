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
    -- When some of the points may next expire.
    points_due_at BIGINT,
    created_at    BIGINT  NOT NULL
);

CREATE INDEX members_with_points_due ON members (points_due_at) WHERE points_due_at IS NOT NULL;

CREATE TABLE member_levels (
    id          BIGINT PRIMARY KEY,
    name        TEXT   NOT NULL,
    growth      BIGINT NOT NULL UNIQUE,
    percent_off BIGINT NOT NULL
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
    expires_at BIGINT,
    reason     TEXT,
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
    order_no        BIGINT PRIMARY KEY,
    member_id       BIGINT NOT NULL,
    -- A hold is version 0.
    version         BIGINT NOT NULL,
    held            BIGINT NOT NULL DEFAULT 0,
    spent           BIGINT NOT NULL DEFAULT 0,
    returned        BIGINT NOT NULL DEFAULT 0,
    earned          BIGINT NOT NULL DEFAULT 0,
    reversed        BIGINT NOT NULL DEFAULT 0,
    growth          BIGINT NOT NULL DEFAULT 0,
    growth_reversed BIGINT NOT NULL DEFAULT 0,
    -- Of the points earned.
    expires_at      BIGINT
);
CREATE INDEX member_orders_held ON member_orders (order_no) WHERE version = 0;

-- One-time links for a new password. Only the token's digest is kept.
CREATE TABLE member_resets (
    id          BIGINT PRIMARY KEY,
    digest      BYTEA  NOT NULL UNIQUE,
    member_id   BIGINT NOT NULL,
    token_epoch BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL
);

-- The changes of orders that have had their mail.
CREATE TABLE member_mails (
    id       BIGINT PRIMARY KEY,
    order_no BIGINT NOT NULL,
    version  BIGINT NOT NULL,
    UNIQUE (order_no, version)
);
