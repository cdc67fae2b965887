-- The defaults are those of a Suanpan as the source.
CREATE TABLE printing_sources (
    id                   BIGINT PRIMARY KEY,
    name                 TEXT   NOT NULL DEFAULT '',
    url                  TEXT   NOT NULL DEFAULT '',
    key                  TEXT   NOT NULL DEFAULT '',
    image_path           TEXT   NOT NULL DEFAULT '',
    feed_path            TEXT   NOT NULL DEFAULT '/api/v1/records',
    snapshot_path        TEXT   NOT NULL DEFAULT '/api/v1/records/by-order',
    auth_header          TEXT   NOT NULL DEFAULT 'Authorization',
    auth_scheme          TEXT   NOT NULL DEFAULT 'Bearer',
    cursor_parameter     TEXT   NOT NULL DEFAULT 'cursor',
    cursor_field         TEXT   NOT NULL DEFAULT 'next_cursor',
    first_cursor         TEXT   NOT NULL DEFAULT '0',
    limit_parameter      TEXT   NOT NULL DEFAULT 'limit',
    page_size            BIGINT NOT NULL DEFAULT 1000,
    keeps_cursor         BIGINT NOT NULL DEFAULT 0,
    timeout_seconds      BIGINT NOT NULL DEFAULT 20,
    poll_seconds         BIGINT NOT NULL DEFAULT 60,
    reconcile_seconds    BIGINT NOT NULL DEFAULT 3600,
    reconcile_per_second BIGINT NOT NULL DEFAULT 20,
    repair               BIGINT NOT NULL DEFAULT 0,
    cursor               TEXT,
    -- When the timetable last began each.
    poll_begun_at        BIGINT NOT NULL,
    reconcile_begun_at   BIGINT NOT NULL,
    synced_at            BIGINT,
    reconciled_at        BIGINT,
    last_error           TEXT,
    failed_at            BIGINT
);

-- Pages that have arrived and are not applied yet, from sources that will not send them again.
CREATE TABLE printing_pages (
    id        BIGINT PRIMARY KEY,
    source_id BIGINT NOT NULL,
    body      BYTEA  NOT NULL
);

CREATE TABLE printing_orders (
    id         BIGINT PRIMARY KEY,
    source_id  BIGINT NOT NULL,
    number     TEXT   NOT NULL,
    status     TEXT   NOT NULL,
    customer   TEXT   NOT NULL,
    header     TEXT   NOT NULL DEFAULT '{}',
    job_count  BIGINT NOT NULL,
    -- A snapshot has been applied. Nothing tells whether a feed page is older, so only a snapshot changes it again.
    pinned     BIGINT NOT NULL,
    -- The feed could not say what became of it. The poll ends by asking for its snapshot.
    doubtful   BIGINT NOT NULL,
    drifted    BIGINT NOT NULL DEFAULT 0,
    flagged    BIGINT NOT NULL DEFAULT 0,
    problem    TEXT,
    -- Active, with work left to do.
    is_open    BIGINT NOT NULL DEFAULT 1,
    -- When its snapshot was last asked for.
    checked_at BIGINT NOT NULL DEFAULT 0,
    updated_at BIGINT NOT NULL,
    UNIQUE (number, source_id)
);
CREATE INDEX printing_orders_by_source ON printing_orders (source_id, id);
CREATE INDEX printing_orders_doubtful ON printing_orders (source_id, checked_at) WHERE doubtful = 1;
CREATE INDEX printing_orders_to_check ON printing_orders (source_id, checked_at)
    WHERE (is_open = 1 OR drifted = 1 OR problem IS NOT NULL);
CREATE INDEX printing_orders_for_a_person ON printing_orders (id)
    WHERE (drifted = 1 OR flagged = 1 OR problem IS NOT NULL);

CREATE TABLE printing_jobs (
    record_id BIGINT NOT NULL,
    source_id BIGINT NOT NULL,
    order_id  BIGINT NOT NULL,
    -- Gone upstream, and kept because production had begun.
    withdrawn BIGINT NOT NULL DEFAULT 0,
    state     TEXT   NOT NULL DEFAULT 'pending',
    flag      TEXT,
    raw       TEXT   NOT NULL,
    PRIMARY KEY (record_id, source_id)
);
CREATE INDEX printing_jobs_by_order ON printing_jobs (order_id, record_id);
CREATE INDEX printing_jobs_flagged ON printing_jobs (order_id) WHERE flag IS NOT NULL;

-- One for each path, however many jobs share it.
CREATE TABLE printing_images (
    id           BIGINT PRIMARY KEY,
    source_id    BIGINT NOT NULL,
    path         TEXT   NOT NULL,
    -- The record that last asked for it.
    number       TEXT   NOT NULL,
    record_id    BIGINT NOT NULL,
    due_at       BIGINT,
    attempts     BIGINT NOT NULL DEFAULT 0,
    content_type TEXT,
    content      BYTEA,
    UNIQUE (path, source_id)
);
CREATE INDEX printing_images_due ON printing_images (source_id, due_at) WHERE due_at IS NOT NULL;

CREATE TABLE printing_failures (
    id        BIGINT PRIMARY KEY,
    source_id BIGINT NOT NULL,
    kind      TEXT   NOT NULL,
    -- What failed, such as `record 17`. Newer word of the same subject ends the failure.
    subject   TEXT   NOT NULL,
    status    TEXT   NOT NULL DEFAULT 'open',
    number    TEXT,
    record_id BIGINT,
    raw       TEXT   NOT NULL,
    reason    TEXT   NOT NULL,
    attempts  BIGINT NOT NULL DEFAULT 1,
    failed_at BIGINT NOT NULL
);
CREATE UNIQUE INDEX printing_failures_by_subject ON printing_failures (subject, source_id) WHERE status = 'open';
CREATE INDEX printing_failures_by_order ON printing_failures (number) WHERE status = 'open';
CREATE INDEX printing_failures_open ON printing_failures (id) WHERE status = 'open';

CREATE TABLE printing_resyncs (
    id         BIGINT PRIMARY KEY,
    order_id   BIGINT NOT NULL,
    actor      TEXT   NOT NULL,
    added      BIGINT NOT NULL,
    updated    BIGINT NOT NULL,
    removed    BIGINT NOT NULL,
    created_at BIGINT NOT NULL
);
CREATE INDEX printing_resyncs_by_order ON printing_resyncs (order_id, id);

CREATE INDEX printing_pages_by_source ON printing_pages (source_id, id);
