CREATE TABLE records_books (
    id         BIGINT PRIMARY KEY,
    name       TEXT   NOT NULL UNIQUE,
    -- The last position that readers may see. Its row is held to commit, so positions are in commit order.
    head       BIGINT NOT NULL DEFAULT 0,
    updated_at BIGINT,
    -- Not null from the start of a long write until it is published: rows beyond the head may then exist.
    staged     BIGINT,
    to_stage   BIGINT
);
INSERT INTO records_books (id, name) VALUES (1, 'shop');

-- One row for each move of a head. A cursor is signed with the stamp of the move that covers it,
-- and a book that is restored from a backup makes other stamps as it grows again.
CREATE TABLE records_commits (
    book_id BIGINT NOT NULL,
    head    BIGINT NOT NULL,
    stamp   BIGINT NOT NULL,
    PRIMARY KEY (book_id, head)
) WITHOUT ROWID;

-- In this table and the next, a row is one version. It holds from its `position` until `ended`, the position
-- of the next version, and is deleted once the head has passed that.
CREATE TABLE records_orders (
    book_id      BIGINT NOT NULL,
    position     BIGINT NOT NULL,
    ended        BIGINT,
    order_id     BIGINT NOT NULL,
    number       TEXT   NOT NULL,
    customer     TEXT   NOT NULL,
    status       TEXT   NOT NULL,
    total_count  BIGINT NOT NULL,
    revision     BIGINT NOT NULL,
    -- The version of the shop's order; 0 in other books.
    shop_version BIGINT NOT NULL,
    updated_at   BIGINT NOT NULL,
    PRIMARY KEY (book_id, position)
);
CREATE INDEX records_orders_by_number ON records_orders (number, book_id);
CREATE INDEX records_orders_emptied ON records_orders (book_id, position) WHERE total_count = 0;
CREATE INDEX records_orders_ended ON records_orders (book_id, ended) WHERE ended IS NOT NULL;

-- The feed: a record, or the note that it was removed.
CREATE TABLE records_entries (
    book_id   BIGINT NOT NULL,
    position  BIGINT NOT NULL,
    ended     BIGINT,
    order_id  BIGINT NOT NULL,
    record_id BIGINT NOT NULL,
    removed   BIGINT NOT NULL,
    body      TEXT   NOT NULL,
    PRIMARY KEY (book_id, position)
);
CREATE INDEX records_entries_by_id ON records_entries (record_id, book_id);
CREATE INDEX records_entries_by_order ON records_entries (order_id, removed, record_id);
CREATE INDEX records_entries_ended ON records_entries (book_id, ended) WHERE ended IS NOT NULL;

-- The IDs given to a shop order's lines. They count from 1, so that any ERP's integers can hold them.
CREATE TABLE records_shop_ids (
    order_no BIGINT PRIMARY KEY,
    first_id BIGINT NOT NULL,
    last_id  BIGINT NOT NULL UNIQUE
);

CREATE TABLE records_keys (
    id           BIGINT PRIMARY KEY,
    digest       BYTEA  NOT NULL UNIQUE,
    name         TEXT   NOT NULL,
    book         TEXT,
    write        BIGINT NOT NULL,
    permissions  TEXT   NOT NULL,
    hint         TEXT   NOT NULL,
    cursor       TEXT   NOT NULL DEFAULT '0',
    confirmed_at BIGINT,
    created_at   BIGINT NOT NULL,
    revoked_at   BIGINT
);
