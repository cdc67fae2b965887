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

CREATE TABLE product_brands (
    id   BIGINT PRIMARY KEY,
    name TEXT   NOT NULL UNIQUE
);

-- One row, which every edit of the catalogue locks first, so revisions rise in commit order.
CREATE TABLE product_catalogue (
    revision   BIGINT  NOT NULL,
    -- The run of an import that has the catalogue to itself.
    run_id     BIGINT,
    -- Whether all of that run's steps are stored, so that it must be finished and not given up.
    is_decided BOOLEAN NOT NULL,
    -- When the sweep takes the run for dead.
    expires_at BIGINT  NOT NULL
);
INSERT INTO product_catalogue (revision, is_decided, expires_at) VALUES (0, FALSE, 0);

CREATE TABLE products (
    id          BIGINT  PRIMARY KEY,
    name        TEXT    NOT NULL,
    category_id BIGINT,
    brand_id    BIGINT,
    image_id    BIGINT,
    on_sale     BOOLEAN NOT NULL
);
CREATE INDEX products_by_category ON products (category_id) WHERE category_id IS NOT NULL;
CREATE INDEX products_by_brand ON products (brand_id) WHERE brand_id IS NOT NULL;

-- What search knows of each product. A deleted product keeps its row, so that every process learns of it.
CREATE TABLE product_listings (
    id          BIGINT  PRIMARY KEY,
    revision    BIGINT  NOT NULL,
    deleted     BOOLEAN NOT NULL,
    on_sale     BOOLEAN NOT NULL,
    category_id BIGINT,
    brand_id    BIGINT,
    -- The lowest of its SKUs' prices.
    price       BIGINT  NOT NULL,
    -- The name and the SKU codes, folded.
    words       TEXT    NOT NULL
);
CREATE INDEX product_listings_by_revision ON product_listings (revision);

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
    -- The id of its last row there, or 0.
    last_moved   BIGINT  NOT NULL DEFAULT 0,
    -- An index on the figures themselves would make PostgreSQL rewrite every index with each sale.
    is_low       BOOLEAN NOT NULL DEFAULT TRUE,
    CHECK (held >= 0 AND held <= on_hand)
);
CREATE UNIQUE INDEX product_skus_by_code ON product_skus (code) WHERE NOT deleted;
CREATE INDEX product_skus_by_product ON product_skus (product_id, id) WHERE NOT deleted;
CREATE INDEX product_skus_low ON product_skus (id) WHERE NOT deleted AND is_low;

-- Append-only. The figures are changes. Each row points to its SKU's row before, or to 0, so that the table
-- grows at one end. An index by SKU would cost every sale a write to a page of its own for each line.
CREATE TABLE product_stock_ledger (
    id          BIGINT PRIMARY KEY,
    previous_id BIGINT NOT NULL,
    sku_id      BIGINT NOT NULL,
    on_hand     BIGINT NOT NULL,
    held        BIGINT NOT NULL,
    reason      TEXT   NOT NULL,
    order_no    BIGINT,
    staff       TEXT
);

-- What each order has of the stock, as of the highest version seen. A hold is version 0.
CREATE TABLE product_stock_claims (
    order_no BIGINT PRIMARY KEY,
    version  BIGINT NOT NULL,
    -- JSON: for each SKU id, the units held and the units sold.
    claim    TEXT   NOT NULL
);
CREATE INDEX product_stock_claims_held ON product_stock_claims (order_no) WHERE version = 0;

CREATE TABLE product_imports (
    id     BIGINT PRIMARY KEY,
    -- The run that was decided, and its number of steps.
    run_id BIGINT,
    steps  BIGINT NOT NULL DEFAULT 0
);

-- An import's file, and a run's steps, in pieces that are quick to write.
CREATE TABLE product_import_pieces (
    id       BIGINT PRIMARY KEY,
    owner_id BIGINT NOT NULL,
    content  BYTEA  NOT NULL
);
CREATE INDEX product_import_pieces_by_owner ON product_import_pieces (owner_id, id);
