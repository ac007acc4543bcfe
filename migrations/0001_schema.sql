-- One schema for both engines. Ids are lowercase UUIDs, times are milliseconds since 1970,
-- flags are 0 or 1, and each `_key` column is folded in Rust so that the engines agree.

CREATE TABLE plans (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    quota_bytes BIGINT,
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL
);

-- A single row. Locking it serialises site-wide changes.
CREATE TABLE site (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    secret_check TEXT NOT NULL,
    web_socket_blocked_at BIGINT,
    user_plan_id TEXT NOT NULL REFERENCES plans (id),
    group_plan_id TEXT NOT NULL REFERENCES plans (id),
    registration_enabled BIGINT NOT NULL DEFAULT 0,
    auto_versions_enabled BIGINT NOT NULL DEFAULT 1,
    auto_wait_minutes BIGINT NOT NULL DEFAULT 5,
    keep_all_days BIGINT NOT NULL DEFAULT 7,
    daily_until_days BIGINT NOT NULL DEFAULT 30,
    retention_days BIGINT DEFAULT 7
);

-- One for each person and each group, with the same id. Locking it serialises changes to the
-- space's slugs, folders, members and quota.
CREATE TABLE spaces (
    id TEXT PRIMARY KEY,
    plan_id TEXT NOT NULL REFERENCES plans (id),
    auto_versions BIGINT NOT NULL DEFAULT 1,
    -- Those that its threads can have, as JSON. Null for the usual four.
    statuses TEXT
);

CREATE TABLE users (
    id TEXT PRIMARY KEY REFERENCES spaces (id),
    email TEXT NOT NULL UNIQUE,
    handle TEXT NOT NULL UNIQUE,
    display_name TEXT NOT NULL,
    password_hash TEXT,
    is_admin BIGINT NOT NULL,
    must_change_password BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL,
    last_login_at BIGINT,
    disabled_at BIGINT
);

CREATE TABLE handle_changes (
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    changed_at BIGINT NOT NULL
);

CREATE TABLE sessions (
    token_hash TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

CREATE TABLE login_failures (
    subject_hash TEXT PRIMARY KEY,
    failures BIGINT NOT NULL,
    locked_until BIGINT NOT NULL
);

CREATE TABLE limits (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);

CREATE TABLE limit_changes (
    seq BIGINT PRIMARY KEY,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    old_value BIGINT,
    new_value BIGINT,
    old_effective BIGINT NOT NULL,
    new_effective BIGINT NOT NULL,
    actor_id TEXT REFERENCES users (id) ON DELETE SET NULL,
    changed_at BIGINT NOT NULL
);

CREATE TABLE user_groups (
    id TEXT PRIMARY KEY REFERENCES spaces (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL
);

CREATE TABLE roles (
    id TEXT PRIMARY KEY,
    group_id TEXT NOT NULL REFERENCES user_groups (id) ON DELETE CASCADE,
    builtin TEXT,
    name TEXT,
    name_key TEXT,
    -- One bit for each right.
    rights BIGINT NOT NULL,
    UNIQUE (group_id, name_key)
);

CREATE TABLE members (
    group_id TEXT NOT NULL REFERENCES user_groups (id) ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    role_id TEXT NOT NULL REFERENCES roles (id) ON DELETE CASCADE,
    PRIMARY KEY (user_id, group_id)
);
CREATE INDEX members_by_group ON members (group_id);
CREATE INDEX members_by_role ON members (role_id);

CREATE TABLE invites (
    id TEXT PRIMARY KEY,
    token_hash TEXT NOT NULL UNIQUE,
    label TEXT,
    created_by TEXT REFERENCES users (id) ON DELETE SET NULL,
    created_at BIGINT NOT NULL,
    expires_at BIGINT NOT NULL,
    used_by TEXT REFERENCES users (id) ON DELETE SET NULL,
    used_at BIGINT,
    revoked_at BIGINT
);

CREATE TABLE invite_groups (
    invite_id TEXT NOT NULL REFERENCES invites (id) ON DELETE CASCADE,
    group_id TEXT NOT NULL REFERENCES user_groups (id) ON DELETE CASCADE,
    PRIMARY KEY (invite_id, group_id)
);

CREATE TABLE folders (
    id TEXT PRIMARY KEY,
    space_id TEXT NOT NULL REFERENCES spaces (id) ON DELETE CASCADE,
    -- 1 for a person's folders in "Shared with me".
    for_shared BIGINT NOT NULL,
    parent_id TEXT REFERENCES folders (id) ON DELETE SET NULL,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    revision BIGINT NOT NULL DEFAULT 1,
    kind TEXT NOT NULL DEFAULT 'folder',
    -- For threads.
    is_inbox BIGINT NOT NULL DEFAULT 0,
    status_id TEXT,
    description TEXT NOT NULL DEFAULT '',
    archived_at BIGINT,
    -- Set when the folder is deleted: its path then, as a JSON array. The row stays, hidden,
    -- for as long as the trash keeps things.
    deleted_path TEXT,
    trashed_at BIGINT,
    -- The folder whose deletion took it along, which may be itself.
    trashed_with TEXT
);
CREATE UNIQUE INDEX one_inbox ON folders (space_id) WHERE is_inbox = 1;
CREATE INDEX folders_by_space ON folders (space_id);
CREATE INDEX folders_by_parent ON folders (parent_id);

CREATE TABLE notes (
    id TEXT PRIMARY KEY,
    space_id TEXT NOT NULL REFERENCES spaces (id),
    folder_id TEXT REFERENCES folders (id) ON DELETE SET NULL,
    title TEXT NOT NULL,
    -- 1 while the title follows the first line. The link key is then empty.
    untitled BIGINT NOT NULL DEFAULT 0,
    link_key TEXT NOT NULL,
    search_key TEXT NOT NULL,
    slug TEXT NOT NULL,
    slug_is_custom BIGINT NOT NULL DEFAULT 0,
    prev_slug TEXT,
    public_token TEXT UNIQUE,
    public_slug TEXT,
    public_width TEXT NOT NULL DEFAULT 'standard',
    created_at BIGINT NOT NULL,
    updated_at BIGINT NOT NULL,
    edited_at BIGINT,
    edited_by TEXT REFERENCES users (id) ON DELETE SET NULL,
    edited_label TEXT,
    -- The later of updated_at and edited_at.
    touched_at BIGINT NOT NULL,
    trashed_at BIGINT,
    trashed_by TEXT REFERENCES users (id) ON DELETE SET NULL,
    trashed_with TEXT,
    revision BIGINT NOT NULL DEFAULT 1,
    pinned_at BIGINT,
    done_at BIGINT,
    created_by TEXT REFERENCES users (id) ON DELETE SET NULL,
    -- The connection that made it, which may be gone, and its label then.
    added_by TEXT,
    added_label TEXT,
    request_id TEXT,
    request_part TEXT,
    UNIQUE (space_id, slug),
    UNIQUE (space_id, public_slug)
);
CREATE INDEX notes_by_touch ON notes (space_id, touched_at, id) WHERE trashed_at IS NULL;
CREATE INDEX notes_at_top ON notes (space_id, touched_at, id)
    WHERE trashed_at IS NULL AND folder_id IS NULL;
CREATE INDEX notes_by_folder ON notes (folder_id, touched_at, id) WHERE folder_id IS NOT NULL;
CREATE INDEX notes_in_timeline ON notes (folder_id, created_at, id) WHERE folder_id IS NOT NULL;
CREATE INDEX notes_by_request ON notes (request_id) WHERE request_id IS NOT NULL;
CREATE INDEX notes_to_search ON notes (space_id, updated_at, id, search_key, trashed_at)
    WHERE trashed_at IS NULL;
CREATE INDEX notes_by_link_key ON notes (link_key);
CREATE INDEX notes_by_prev_slug ON notes (space_id, prev_slug) WHERE prev_slug IS NOT NULL;
CREATE INDEX notes_in_trash ON notes (trashed_at) WHERE trashed_at IS NOT NULL;

-- Where a note was before it changed space. The old space may be gone.
CREATE TABLE forwards (
    space_id TEXT NOT NULL,
    slug TEXT NOT NULL,
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    expires_at BIGINT NOT NULL,
    PRIMARY KEY (space_id, slug)
);
CREATE INDEX forwards_by_note ON forwards (note_id);

CREATE TABLE shares (
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    role TEXT NOT NULL,
    -- Where the person it is shared with filed it.
    folder_id TEXT REFERENCES folders (id) ON DELETE SET NULL,
    created_at BIGINT NOT NULL,
    PRIMARY KEY (note_id, user_id)
);
CREATE INDEX shares_by_user ON shares (user_id);
CREATE INDEX shares_by_folder ON shares (folder_id) WHERE folder_id IS NOT NULL;

-- The head of a note's log. Every append locks this row, so it is kept narrow.
CREATE TABLE documents (
    note_id TEXT PRIMARY KEY REFERENCES notes (id) ON DELETE CASCADE,
    head_seq BIGINT NOT NULL DEFAULT 0,
    -- Links, search text and the last edit reflect the log up to here.
    derived_seq BIGINT NOT NULL DEFAULT 0,
    size_bytes BIGINT NOT NULL DEFAULT 0,
    -- The version that the text is based on.
    base_id TEXT,
    next_version BIGINT NOT NULL DEFAULT 1
);

-- A document is its snapshot, then its updates in order. Both are Yjs v1 updates.
CREATE TABLE snapshots (
    note_id TEXT PRIMARY KEY REFERENCES notes (id) ON DELETE CASCADE,
    seq BIGINT NOT NULL,
    data BYTEA NOT NULL
);

CREATE TABLE updates (
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    seq BIGINT NOT NULL,
    author_id TEXT NOT NULL,
    -- Set when the author wrote through a connection.
    agent_label TEXT,
    created_at BIGINT NOT NULL,
    data BYTEA NOT NULL,
    PRIMARY KEY (note_id, seq)
);

CREATE TABLE links (
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    link_key TEXT NOT NULL,
    -- The link binds among the notes that this person sees.
    author_id TEXT NOT NULL,
    target_id TEXT REFERENCES notes (id) ON DELETE SET NULL,
    -- A binding outlives its link, so that undo and cut-and-paste keep it.
    in_text BIGINT NOT NULL,
    PRIMARY KEY (note_id, link_key)
);
CREATE INDEX links_by_target ON links (target_id) WHERE target_id IS NOT NULL;
CREATE INDEX links_unbound ON links (link_key) WHERE target_id IS NULL;

-- A row is written before its file and deleted after it, so no file is ever unaccounted for.
-- One without a note is on its way in or out.
CREATE TABLE uploads (
    id TEXT PRIMARY KEY,
    note_id TEXT REFERENCES notes (id) ON DELETE SET NULL,
    -- Whose share of a group's storage it counts for.
    counted_for TEXT REFERENCES users (id) ON DELETE SET NULL,
    name TEXT NOT NULL,
    mime_type TEXT NOT NULL,
    bytes BIGINT NOT NULL DEFAULT 0,
    -- Until then, a row without a note is left alone.
    held_until BIGINT NOT NULL,
    -- Who may give a held image to the first note of theirs that shows it.
    held_for TEXT
);
CREATE INDEX uploads_by_note ON uploads (note_id);

CREATE TABLE versions (
    id TEXT PRIMARY KEY,
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    seq BIGINT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT,
    -- Set when the text was based on a version other than the newest, which may since be gone.
    base_id TEXT,
    base_seq BIGINT,
    created_at BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    markdown TEXT NOT NULL,
    UNIQUE (note_id, seq)
);

CREATE TABLE version_editors (
    version_id TEXT NOT NULL REFERENCES versions (id) ON DELETE CASCADE,
    user_id TEXT NOT NULL,
    -- Empty for the person themselves, here and in unversioned_edits.
    agent_label TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (version_id, user_id, agent_label)
);

-- Who has edited a note since its last version. A row here makes the note due for one.
CREATE TABLE unversioned_edits (
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    user_id TEXT NOT NULL,
    agent_label TEXT NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (note_id, user_id, agent_label)
);

-- The plain text from each heading to the next, so that an edit rewrites only its own part.
CREATE TABLE sections (
    note_id TEXT NOT NULL REFERENCES notes (id) ON DELETE CASCADE,
    section_id TEXT NOT NULL,
    -- Ascending through the note, with gaps for new sections.
    position BIGINT NOT NULL,
    fingerprint TEXT NOT NULL,
    search_key TEXT NOT NULL,
    heading TEXT NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (note_id, section_id)
);
