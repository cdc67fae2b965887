CREATE TABLE product_categories (
    id        BIGINT PRIMARY KEY,
    name      TEXT   NOT NULL,
    parent_id BIGINT
);

CREATE TABLE product_images (
    id           BIGINT PRIMARY KEY,
    content_type TEXT   NOT NULL,
    content      BYTEA  NOT NULL
);

-- Narrow, because search reads all of it.
CREATE TABLE products (
    id          BIGINT  PRIMARY KEY,
    name        TEXT    NOT NULL,
    category_id BIGINT,
    image_id    BIGINT,
    on_sale     BOOLEAN NOT NULL,
    -- The name and the SKU codes, in lower case.
    search_text TEXT    NOT NULL DEFAULT ''
);
CREATE INDEX products_by_category ON products (category_id, id) WHERE category_id IS NOT NULL;

CREATE TABLE product_details (
    product_id  BIGINT PRIMARY KEY,
    description TEXT   NOT NULL,
    -- A JSON list.
    image_ids   TEXT   NOT NULL
);

-- A deleted SKU keeps its row, since open orders still hold its stock.
CREATE TABLE product_skus (
    id           BIGINT  PRIMARY KEY,
    product_id   BIGINT  NOT NULL,
    code         TEXT    NOT NULL,
    -- A JSON list of names and values.
    options      TEXT    NOT NULL,
    price        BIGINT  NOT NULL,
    weight_grams BIGINT  NOT NULL,
    order_limit  BIGINT  NOT NULL,
    deleted      BOOLEAN NOT NULL DEFAULT FALSE,
    -- The sums of product_stock_ledger, kept in the transaction that adds to it.
    on_hand      BIGINT  NOT NULL DEFAULT 0,
    held         BIGINT  NOT NULL DEFAULT 0,
    CHECK (held >= 0 AND held <= on_hand)
);
CREATE UNIQUE INDEX product_skus_by_code ON product_skus (code) WHERE NOT deleted;
CREATE INDEX product_skus_by_product ON product_skus (product_id, id) WHERE NOT deleted;

-- Append-only. The figures are changes.
CREATE TABLE product_stock_ledger (
    sku_id     BIGINT NOT NULL,
    id         BIGINT NOT NULL,
    on_hand    BIGINT NOT NULL,
    held       BIGINT NOT NULL,
    reason     TEXT   NOT NULL,
    order_no   BIGINT,
    staff      TEXT,
    PRIMARY KEY (sku_id, id)
) WITHOUT ROWID;

-- What each order has of the stock, as of the highest version seen. A hold is version 0.
CREATE TABLE product_stock_claims (
    order_no BIGINT PRIMARY KEY,
    version  BIGINT NOT NULL,
    -- JSON: for each SKU id, the units held and the units sold.
    shares   TEXT   NOT NULL
);
CREATE INDEX product_stock_claims_held ON product_stock_claims (order_no) WHERE version = 0;
