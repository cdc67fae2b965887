CREATE TABLE admin_staff (
    id            BIGINT PRIMARY KEY,
    login         TEXT   NOT NULL UNIQUE,
    password_hash TEXT   NOT NULL,
    token_epoch   BIGINT NOT NULL DEFAULT 0
);

-- Only the settings that staff have changed. A value is JSON.
CREATE TABLE admin_settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- The projection that order lists read, at the highest version seen of each order.
CREATE TABLE admin_orders (
    order_no      BIGINT PRIMARY KEY,
    member_id     BIGINT NOT NULL,
    buyer         TEXT   NOT NULL,
    receiver_name TEXT   NOT NULL,
    status        TEXT   NOT NULL,
    version       BIGINT NOT NULL,
    units         BIGINT NOT NULL,
    payable       BIGINT NOT NULL,
    refunded      BIGINT NOT NULL,
    created_at    BIGINT NOT NULL
);
CREATE INDEX admin_orders_by_status ON admin_orders (status, order_no);
