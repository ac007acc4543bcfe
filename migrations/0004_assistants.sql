-- Connections, their tokens and what they did; reminders and requests.

-- A personal token or an app. The row outlives its tokens, so that its work can be undone.
CREATE TABLE connections (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    -- Null for a personal token.
    client_id TEXT,
    name TEXT NOT NULL,
    -- Null while the label follows the name.
    agent_label TEXT,
    at_name TEXT NOT NULL,
    access TEXT NOT NULL,
    paused BIGINT NOT NULL DEFAULT 0,
    receives_requests BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    last_used_at BIGINT,
    expires_at BIGINT,
    revoked_at BIGINT,
    -- How many rows it has added to `activity`.
    deeds BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX connections_by_user ON connections (user_id);

CREATE TABLE tokens (
    token_hash TEXT PRIMARY KEY,
    connection_id TEXT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    -- For a transfer token: what it opens, as JSON.
    purpose TEXT,
    created_at BIGINT NOT NULL,
    expires_at BIGINT
);
CREATE INDEX tokens_by_connection ON tokens (connection_id);

CREATE TABLE oauth_clients (
    id TEXT PRIMARY KEY,
    metadata TEXT NOT NULL,
    -- Its registration, or its latest use in an authorisation.
    seen_at BIGINT NOT NULL
);

-- An authorisation on its way: first a request for consent, then a code.
CREATE TABLE oauth_flows (
    secret_hash TEXT PRIMARY KEY,
    flow TEXT NOT NULL,
    -- Set with the code.
    user_id TEXT REFERENCES users (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL
);

-- Writes made through the API, a row for each place that they changed.
CREATE TABLE edits (
    id TEXT PRIMARY KEY,
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    -- Ascending within the note.
    position BIGINT NOT NULL,
    op TEXT NOT NULL,
    section_id TEXT,
    author_id TEXT REFERENCES users (id) ON DELETE SET NULL,
    connection_id TEXT,
    agent_label TEXT,
    text_before TEXT NOT NULL,
    text_after TEXT NOT NULL,
    -- How to find text_after again, as JSON.
    place TEXT NOT NULL,
    -- The downloaded copy that it came from.
    base TEXT,
    created_at BIGINT NOT NULL,
    reverted_at BIGINT,
    revert_of TEXT REFERENCES edits (id) ON DELETE CASCADE,
    UNIQUE (note_id, position)
);
CREATE INDEX edits_by_original ON edits (revert_of) WHERE revert_of IS NOT NULL;

-- A note as someone read it, so that what they send back can be merged.
CREATE TABLE copies (
    base TEXT PRIMARY KEY,
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    title TEXT NOT NULL,
    markdown TEXT NOT NULL,
    used_at BIGINT NOT NULL,
    -- The fingerprint of the text that was sent back.
    sent TEXT,
    reverted BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX copies_by_note ON copies (note_id, user_id, used_at);

-- Proof of a write, committed with it. The owner is a connection, or else a person.
CREATE TABLE receipts (
    owner_id TEXT NOT NULL,
    operation_id TEXT NOT NULL,
    arguments_hash TEXT NOT NULL,
    receipt TEXT NOT NULL,
    -- What the caller was told, where that was more than the receipt.
    answer TEXT,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (owner_id, operation_id)
);

CREATE TABLE activity (
    id TEXT PRIMARY KEY,
    connection_id TEXT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    -- Ascending within the connection.
    position BIGINT NOT NULL,
    -- What was done, with what undoing it needs, as JSON.
    deed TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    undone_at BIGINT,
    UNIQUE (connection_id, position)
);

CREATE TABLE reminders (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    -- Whichever of the next two is set.
    target_id TEXT NOT NULL,
    note_id TEXT REFERENCES notes (id) ON DELETE CASCADE,
    thread_id TEXT REFERENCES folders (id) ON DELETE CASCADE,
    rule TEXT NOT NULL,
    -- A day rather than a moment, so that it follows the person's time zone.
    next_date TEXT NOT NULL,
    snoozed_until BIGINT,
    -- The connection that set it.
    added_by TEXT,
    PRIMARY KEY (user_id, target_id)
);
CREATE INDEX reminders_by_note ON reminders (note_id);
CREATE INDEX reminders_by_thread ON reminders (thread_id);

CREATE TABLE requests (
    id TEXT PRIMARY KEY,
    note_id TEXT NOT NULL UNIQUE REFERENCES notes (id) ON DELETE CASCADE,
    connection_id TEXT NOT NULL REFERENCES connections (id) ON DELETE CASCADE,
    state TEXT NOT NULL,
    message TEXT,
    claim_hash TEXT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);
CREATE INDEX requests_by_connection ON requests (connection_id, created_at);
