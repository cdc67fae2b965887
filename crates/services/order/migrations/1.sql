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
    coupon_id       BIGINT,
    points_spent    BIGINT NOT NULL,
    points_returned BIGINT NOT NULL DEFAULT 0,
    points_reversed BIGINT NOT NULL DEFAULT 0,
    growth_reversed BIGINT NOT NULL DEFAULT 0,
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
    order_no           BIGINT NOT NULL,
    id                 BIGINT NOT NULL,
    sku_id             BIGINT NOT NULL,
    product_id         BIGINT NOT NULL,
    category_id        BIGINT,
    sku_code           TEXT   NOT NULL,
    name               TEXT   NOT NULL,
    -- A JSON list of names and values.
    options            TEXT   NOT NULL,
    image_id           BIGINT,
    quantity           BIGINT NOT NULL,
    list_price         BIGINT NOT NULL,
    unit_price         BIGINT NOT NULL,
    flash_sale_id      BIGINT,
    offer_discount     BIGINT NOT NULL,
    coupon_discount    BIGINT NOT NULL,
    points             BIGINT NOT NULL,
    points_spent       BIGINT NOT NULL,
    payable            BIGINT NOT NULL,
    refunded_quantity  BIGINT NOT NULL DEFAULT 0,
    refunded           BIGINT NOT NULL DEFAULT 0,
    restocked_quantity BIGINT NOT NULL DEFAULT 0,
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
    dismissed       BOOLEAN NOT NULL DEFAULT FALSE,
    UNIQUE (method, payment_no, reason, reported_amount)
);
CREATE INDEX order_payment_mismatches_open ON order_payment_mismatches (id) WHERE NOT dismissed;

CREATE TABLE order_refunds (
    id            BIGINT PRIMARY KEY,
    refund_no     BIGINT NOT NULL,
    order_no      BIGINT NOT NULL,
    payment_no    BIGINT,
    after_sale_no BIGINT,
    amount        BIGINT NOT NULL,
    status        TEXT   NOT NULL,
    failure       TEXT,
    offline_note  TEXT,
    created_at    BIGINT NOT NULL,
    settled_at    BIGINT
);
CREATE INDEX order_refunds_by_order ON order_refunds (order_no, id);
CREATE INDEX order_refunds_by_status ON order_refunds (status, id);

CREATE TABLE order_after_sales (
    after_sale_no      BIGINT PRIMARY KEY,
    order_no           BIGINT NOT NULL,
    member_id          BIGINT NOT NULL,
    kind               TEXT   NOT NULL,
    status             TEXT   NOT NULL,
    reason             TEXT   NOT NULL,
    -- Both are JSON, as the API shows them.
    lines              TEXT   NOT NULL,
    refund             TEXT   NOT NULL,
    return_carrier     TEXT,
    return_tracking_no TEXT,
    return_due_at      BIGINT,
    created_at         BIGINT NOT NULL,
    updated_at         BIGINT NOT NULL
);
CREATE INDEX order_after_sales_by_member ON order_after_sales (member_id, after_sale_no);
CREATE INDEX order_after_sales_by_status ON order_after_sales (status, after_sale_no);
CREATE INDEX order_after_sales_by_order ON order_after_sales (order_no, after_sale_no);

CREATE TABLE order_after_sale_log (
    after_sale_no BIGINT NOT NULL,
    position      BIGINT NOT NULL,
    -- So that a command that is delivered twice is carried out once.
    command_id    BIGINT,
    event         TEXT   NOT NULL,
    status        TEXT   NOT NULL,
    actor         TEXT   NOT NULL,
    note          TEXT   NOT NULL,
    created_at    BIGINT NOT NULL,
    PRIMARY KEY (after_sale_no, position)
) WITHOUT ROWID;

-- One row.
CREATE TABLE order_invoice_counter (
    last_no BIGINT NOT NULL
);
INSERT INTO order_invoice_counter (last_no) VALUES (1000000000);

CREATE TABLE order_invoices (
    invoice_no    BIGINT PRIMARY KEY,
    member_id     BIGINT NOT NULL,
    status        TEXT   NOT NULL,
    -- A JSON list.
    order_nos     TEXT   NOT NULL,
    title         TEXT   NOT NULL,
    tax_id        TEXT,
    seller_name   TEXT   NOT NULL,
    seller_tax_id TEXT   NOT NULL,
    currency      TEXT   NOT NULL,
    tax_percent   BIGINT NOT NULL,
    net           BIGINT NOT NULL,
    tax           BIGINT NOT NULL,
    total         BIGINT NOT NULL,
    created_at    BIGINT NOT NULL,
    voided_at     BIGINT,
    -- A JSON list.
    lines         TEXT   NOT NULL
);
CREATE INDEX order_invoices_by_member ON order_invoices (member_id, invoice_no);

-- The invoice that is in force for each order.
CREATE TABLE order_invoiced (
    order_no   BIGINT PRIMARY KEY,
    invoice_no BIGINT NOT NULL
);
CREATE INDEX order_invoiced_by_invoice ON order_invoiced (invoice_no);
