-- Locked by every change to a cart. The count spares a full cart from being counted.
CREATE TABLE carts (
    member_id BIGINT PRIMARY KEY,
    lines     BIGINT NOT NULL
);

CREATE TABLE cart_items (
    member_id BIGINT NOT NULL,
    sku_id    BIGINT NOT NULL,
    id        BIGINT NOT NULL,
    quantity  BIGINT NOT NULL CHECK (quantity > 0),
    PRIMARY KEY (member_id, sku_id)
) WITHOUT ROWID;

-- The lines that a checkout took, in case it fails.
CREATE TABLE cart_holds (
    order_no  BIGINT  PRIMARY KEY,
    member_id BIGINT  NOT NULL,
    -- A JSON list.
    items     TEXT    NOT NULL,
    released  BOOLEAN NOT NULL
);

-- The guest carts that have joined a member's.
CREATE TABLE cart_merges (
    id        BIGINT PRIMARY KEY,
    member_id BIGINT NOT NULL,
    key       TEXT   NOT NULL,
    UNIQUE (member_id, key)
);
