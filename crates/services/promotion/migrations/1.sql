-- Offers, freight templates, campaigns and the home page: few rows, each read whole.
CREATE TABLE promotion_rules (
    id        BIGINT PRIMARY KEY,
    kind      TEXT   NOT NULL,
    starts_at BIGINT NOT NULL,
    ends_at   BIGINT NOT NULL,
    -- JSON, as the API shows it.
    content   TEXT   NOT NULL
);
CREATE INDEX promotion_rules_in_force ON promotion_rules (kind, ends_at);

CREATE TABLE promotion_coupons (
    id            BIGINT  PRIMARY KEY,
    name          TEXT    NOT NULL,
    amount        BIGINT  NOT NULL,
    percent_off   BIGINT  NOT NULL,
    cap           BIGINT  NOT NULL,
    min_spend     BIGINT  NOT NULL,
    -- JSON.
    scope         TEXT,
    -- Days in the shop's zone, as YYYY-MM-DD, so that they compare as text and never drift.
    valid_from    TEXT,
    valid_through TEXT,
    total         BIGINT  NOT NULL,
    per_member    BIGINT  NOT NULL,
    unlisted      BOOLEAN NOT NULL,
    claimed       BIGINT  NOT NULL DEFAULT 0,
    used          BIGINT  NOT NULL DEFAULT 0
);

CREATE TABLE promotion_member_coupons (
    member_id BIGINT  NOT NULL,
    id        BIGINT  NOT NULL,
    coupon_id BIGINT  NOT NULL,
    -- Counts the member's claims of this coupon.
    nth       BIGINT  NOT NULL,
    -- The order that holds it or, once `paid`, has used it.
    order_no  BIGINT,
    paid      BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (member_id, id)
) WITHOUT ROWID;
CREATE UNIQUE INDEX promotion_member_coupons_by_coupon ON promotion_member_coupons (member_id, coupon_id, nth);
CREATE INDEX promotion_member_coupons_free ON promotion_member_coupons (member_id, order_no, id) WHERE order_no IS NULL;

CREATE TABLE promotion_flash_sales (
    id         BIGINT PRIMARY KEY,
    sku_id     BIGINT NOT NULL,
    price      BIGINT NOT NULL,
    quota      BIGINT NOT NULL,
    per_member BIGINT NOT NULL,
    starts_at  BIGINT NOT NULL,
    ends_at    BIGINT NOT NULL,
    taken      BIGINT NOT NULL DEFAULT 0,
    CHECK (taken >= 0 AND taken <= quota)
);
CREATE INDEX promotion_flash_sales_by_sku ON promotion_flash_sales (sku_id, ends_at);
CREATE INDEX promotion_flash_sales_by_end ON promotion_flash_sales (ends_at);

CREATE TABLE promotion_flash_members (
    sale_id   BIGINT NOT NULL,
    member_id BIGINT NOT NULL,
    taken     BIGINT NOT NULL,
    PRIMARY KEY (sale_id, member_id)
) WITHOUT ROWID;

-- What each order has of coupons and quota, as of the highest version seen. A hold is version 0.
CREATE TABLE promotion_claims (
    order_no BIGINT PRIMARY KEY,
    version  BIGINT NOT NULL,
    -- JSON.
    claim    TEXT   NOT NULL
);
CREATE INDEX promotion_claims_held ON promotion_claims (order_no) WHERE version = 0;

-- The first evaluation of each order's cards.
CREATE TABLE promotion_order_cards (
    order_no  BIGINT PRIMARY KEY,
    member_id BIGINT NOT NULL,
    -- A JSON list.
    cards     TEXT   NOT NULL
);

CREATE TABLE promotion_card_counts (
    campaign_id BIGINT PRIMARY KEY,
    views       BIGINT NOT NULL,
    clicks      BIGINT NOT NULL
);

CREATE INDEX promotion_coupons_listed ON promotion_coupons (id) WHERE NOT unlisted;
