-- preparing -> shipped, or preparing -> cancelling -> cancelled. A cancelling shipment that turns out
-- to have moved its order becomes shipped.
CREATE TABLE shipments (
    id            BIGINT  PRIMARY KEY,
    order_no      BIGINT  NOT NULL,
    state         TEXT    NOT NULL,
    carrier       TEXT    NOT NULL,
    -- What buyers see: the carrier's code, or the company that staff typed.
    carrier_name  TEXT    NOT NULL,
    tracking_no   TEXT,
    -- The version of the order that the waybill was asked for.
    order_version BIGINT,
    staff         TEXT    NOT NULL,
    touched_at    BIGINT  NOT NULL,
    shipped_at    BIGINT,
    -- Whether the carrier is still asked for scans.
    tracked       BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX shipments_by_order ON shipments (order_no, id);
CREATE UNIQUE INDEX shipments_preparing ON shipments (order_no) WHERE state = 'preparing';
CREATE INDEX shipments_unfinished ON shipments (id) WHERE state IN ('preparing', 'cancelling');
CREATE INDEX shipments_tracked ON shipments (id) WHERE tracked;

CREATE TABLE shipment_events (
    shipment_id BIGINT NOT NULL,
    occurred_at BIGINT NOT NULL,
    state       TEXT   NOT NULL,
    description TEXT   NOT NULL,
    PRIMARY KEY (shipment_id, occurred_at, state, description)
) WITHOUT ROWID;
