-- Each person's latest import, so that any server can tell how it is going.
CREATE TABLE imports (
    user_id TEXT PRIMARY KEY REFERENCES users (id) ON DELETE CASCADE,
    progress TEXT NOT NULL,
    -- Renewed while it runs, and 0 once it has finished.
    running_until BIGINT NOT NULL
);
