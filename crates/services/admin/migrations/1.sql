CREATE TABLE admin_staff (
    id            BIGINT  PRIMARY KEY,
    login         TEXT    NOT NULL UNIQUE,
    password_hash TEXT    NOT NULL,
    token_epoch   BIGINT  NOT NULL DEFAULT 0,
    role_id       BIGINT  NOT NULL,
    disabled      BOOLEAN NOT NULL DEFAULT FALSE
);

-- The owner's role has no row.
CREATE TABLE admin_roles (
    id          BIGINT PRIMARY KEY,
    name        TEXT   NOT NULL,
    -- A JSON list.
    permissions TEXT   NOT NULL
);

CREATE TABLE admin_log (
    id         BIGINT PRIMARY KEY,
    staff      TEXT   NOT NULL,
    method     TEXT   NOT NULL,
    path       TEXT   NOT NULL,
    detail     TEXT   NOT NULL,
    status     BIGINT,
    created_at BIGINT NOT NULL,
    once       TEXT
);
CREATE INDEX admin_log_by_staff ON admin_log (staff, id);
CREATE UNIQUE INDEX admin_log_once ON admin_log (once) WHERE once IS NOT NULL;

-- Only the settings that staff have changed. A value is JSON.
CREATE TABLE admin_settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- The projection that order lists read, at the highest version seen of each order.
CREATE TABLE admin_orders (
    order_no       BIGINT PRIMARY KEY,
    member_id      BIGINT NOT NULL,
    buyer          TEXT   NOT NULL,
    receiver_name  TEXT   NOT NULL,
    receiver_phone TEXT   NOT NULL,
    tracking_no    TEXT,
    status         TEXT   NOT NULL,
    version        BIGINT NOT NULL,
    units          BIGINT NOT NULL,
    payable        BIGINT NOT NULL,
    refunded       BIGINT NOT NULL,
    created_at     BIGINT NOT NULL,
    paid_at        BIGINT,
    -- JSON: for each line, its product's id and the units not refunded.
    sold           TEXT   NOT NULL
);
CREATE INDEX admin_orders_by_status ON admin_orders (status, order_no);
CREATE INDEX admin_orders_by_member ON admin_orders (member_id, order_no);
CREATE INDEX admin_orders_by_parcel ON admin_orders (tracking_no) WHERE tracking_no IS NOT NULL;

-- The logins, receivers and phones in each member's orders. A repeat buyer adds no row, so search costs a sale little.
CREATE TABLE admin_search_terms (
    term      TEXT   NOT NULL,
    member_id BIGINT NOT NULL,
    PRIMARY KEY (term, member_id)
) WITHOUT ROWID;

-- Sums of admin_orders, kept in the transaction that changes it.
CREATE TABLE admin_status_counts (
    status TEXT   PRIMARY KEY,
    orders BIGINT NOT NULL
);

-- By the quarter of an hour of payment, since a day begins at one in every time zone.
CREATE TABLE admin_sales (
    quarter  BIGINT PRIMARY KEY,
    orders   BIGINT NOT NULL,
    paid     BIGINT NOT NULL,
    refunded BIGINT NOT NULL
);
