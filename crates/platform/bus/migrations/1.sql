-- Messages that have not been delivered yet. A row is written in the transaction that caused it
-- and deleted once every consumer group, or the broker, has it.
CREATE TABLE bus_outbox (
    topic   TEXT   NOT NULL,
    due_at  BIGINT NOT NULL,
    id      TEXT   NOT NULL,
    key     TEXT   NOT NULL,
    payload BYTEA  NOT NULL,
    origin  TEXT   NOT NULL DEFAULT '',
    PRIMARY KEY (topic, due_at, id)
) WITHOUT ROWID;

-- Messages that one consumer group did not acknowledge. Without a retry_at, it is a dead letter.
CREATE TABLE bus_parked (
    id             BIGINT PRIMARY KEY,
    service        TEXT   NOT NULL,
    consumer_group TEXT   NOT NULL,
    topic          TEXT   NOT NULL,
    message_id     TEXT   NOT NULL,
    message_key    TEXT   NOT NULL,
    payload        BYTEA  NOT NULL,
    origin         TEXT   NOT NULL,
    attempts       BIGINT NOT NULL,
    error          TEXT   NOT NULL,
    failed_at      BIGINT NOT NULL,
    retry_at       BIGINT
);
CREATE INDEX bus_parked_retries ON bus_parked (service, retry_at) WHERE retry_at IS NOT NULL;
CREATE INDEX bus_parked_dead ON bus_parked (service, id) WHERE retry_at IS NULL;

CREATE TABLE bus_sweep_failures (
    service   TEXT   NOT NULL,
    sweep     TEXT   NOT NULL,
    item_id   BIGINT NOT NULL,
    attempts  BIGINT NOT NULL,
    error     TEXT   NOT NULL,
    failed_at BIGINT NOT NULL,
    PRIMARY KEY (service, sweep, item_id)
) WITHOUT ROWID;

CREATE TABLE bus_leases (
    name       TEXT   NOT NULL,
    id         BIGINT NOT NULL,
    holder     BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (name, id)
) WITHOUT ROWID;
