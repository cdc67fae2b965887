-- An attempt to place an order, under the buyer's idempotency key. Placing sets `placed` and failing
-- deletes the row, each only while it is not placed, so exactly one of them happens.
CREATE TABLE order_checkouts (
    order_no        BIGINT  PRIMARY KEY,
    member_id       BIGINT  NOT NULL,
    idempotency_key TEXT    NOT NULL,
    fingerprint     BYTEA   NOT NULL,
    started_at      BIGINT  NOT NULL,
    placed          BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (member_id, idempotency_key)
);
CREATE INDEX order_checkouts_unfinished ON order_checkouts (order_no) WHERE NOT placed;

CREATE TABLE orders (
    order_no        BIGINT PRIMARY KEY,
    member_id       BIGINT NOT NULL,
    buyer           TEXT   NOT NULL,
    status          TEXT   NOT NULL,
    version         BIGINT NOT NULL,
    currency        TEXT   NOT NULL,
    goods           BIGINT NOT NULL,
    discount        BIGINT NOT NULL,
    points          BIGINT NOT NULL,
    freight         BIGINT NOT NULL,
    payable         BIGINT NOT NULL,
    refunded        BIGINT NOT NULL DEFAULT 0,
    points_earned   BIGINT NOT NULL DEFAULT 0,
    growth_earned   BIGINT NOT NULL DEFAULT 0,
    -- An address, as JSON.
    receiver        TEXT   NOT NULL,
    note            TEXT   NOT NULL,
    carrier         TEXT,
    tracking_no     TEXT,
    created_at      BIGINT NOT NULL,
    updated_at      BIGINT NOT NULL,
    expires_at      BIGINT NOT NULL,
    paid_at         BIGINT,
    shipped_at      BIGINT,
    auto_receipt_at BIGINT,
    completed_at    BIGINT,
    closed_at       BIGINT,
    -- The shipment that has claimed the order, or has shipped it.
    shipment_id     BIGINT,
    claimed_until   BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX orders_by_member ON orders (member_id, order_no);
CREATE INDEX orders_unpaid ON orders (order_no) WHERE status = 'unpaid';
CREATE INDEX orders_unpaid_by_member ON orders (member_id) WHERE status = 'unpaid';
CREATE INDEX orders_shipped ON orders (order_no, auto_receipt_at) WHERE status = 'shipped';

CREATE TABLE order_lines (
    order_no   BIGINT NOT NULL,
    id         BIGINT NOT NULL,
    sku_id     BIGINT NOT NULL,
    product_id BIGINT NOT NULL,
    sku_code   TEXT   NOT NULL,
    name       TEXT   NOT NULL,
    -- A JSON list of names and values.
    options    TEXT   NOT NULL,
    image_id   BIGINT,
    quantity   BIGINT NOT NULL,
    unit_price BIGINT NOT NULL,
    payable    BIGINT NOT NULL,
    PRIMARY KEY (order_no, id)
) WITHOUT ROWID;

CREATE TABLE order_history (
    order_no   BIGINT NOT NULL,
    version    BIGINT NOT NULL,
    event      TEXT   NOT NULL,
    status     TEXT   NOT NULL,
    actor      TEXT   NOT NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (order_no, version)
) WITHOUT ROWID;

CREATE TABLE order_payments (
    payment_no   BIGINT PRIMARY KEY,
    order_no     BIGINT NOT NULL,
    method       TEXT   NOT NULL,
    amount       BIGINT NOT NULL,
    status       TEXT   NOT NULL,
    trade_no     TEXT,
    created_at   BIGINT NOT NULL,
    expires_at   BIGINT NOT NULL,
    paid_at      BIGINT,
    -- Since when the provider has not answered our attempts to close it.
    silent_since BIGINT
);
CREATE INDEX order_payments_by_order ON order_payments (order_no, payment_no);
CREATE INDEX order_payments_pending ON order_payments (payment_no) WHERE status = 'pending';

CREATE TABLE order_payment_mismatches (
    id              BIGINT PRIMARY KEY,
    method          TEXT   NOT NULL,
    payment_no      TEXT   NOT NULL,
    order_no        BIGINT,
    reason          TEXT   NOT NULL,
    expected_amount BIGINT,
    reported_amount BIGINT NOT NULL,
    created_at      BIGINT NOT NULL,
    UNIQUE (method, payment_no, reason, reported_amount)
);

CREATE TABLE order_refunds (
    id         BIGINT PRIMARY KEY,
    refund_no  BIGINT NOT NULL,
    order_no   BIGINT NOT NULL,
    payment_no BIGINT,
    amount     BIGINT NOT NULL,
    status     TEXT   NOT NULL,
    failure    TEXT,
    created_at BIGINT NOT NULL,
    settled_at BIGINT
);
CREATE INDEX order_refunds_by_order ON order_refunds (order_no, id);
CREATE INDEX order_refunds_by_status ON order_refunds (status, id);
