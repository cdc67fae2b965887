-- The sandbox provider's own books. The shop learns of them only as it would of a real provider's.
CREATE TABLE sandbox_trades (
    payment_no BIGINT  PRIMARY KEY,
    amount     BIGINT  NOT NULL,
    subject    TEXT    NOT NULL,
    return_url TEXT    NOT NULL,
    expires_at BIGINT  NOT NULL,
    closed     BOOLEAN NOT NULL DEFAULT FALSE,
    paid       BIGINT  NOT NULL DEFAULT 0,
    refunded   BIGINT  NOT NULL DEFAULT 0,
    CHECK (refunded <= paid)
);

CREATE TABLE sandbox_refunds (
    refund_no  BIGINT PRIMARY KEY,
    payment_no BIGINT NOT NULL,
    amount     BIGINT NOT NULL
);
