-- Sign-in services, reset links, AI actions and nightly backups.

-- An IANA name. Reminders ring in it.
ALTER TABLE users ADD COLUMN time_zone TEXT;
ALTER TABLE users ADD COLUMN last_active_at BIGINT;
ALTER TABLE users ADD COLUMN reset_token_hash TEXT;
ALTER TABLE users ADD COLUMN reset_expires_at BIGINT;
CREATE UNIQUE INDEX users_by_reset_token ON users (reset_token_hash);
CREATE INDEX users_rescued ON users (id) WHERE must_change_password = 1;

ALTER TABLE site ADD COLUMN password_login_enabled BIGINT NOT NULL DEFAULT 1;

CREATE TABLE sign_in_providers (
    id TEXT PRIMARY KEY,
    template TEXT NOT NULL,
    display_name TEXT NOT NULL,
    issuer_url TEXT NOT NULL,
    resolved_issuer TEXT,
    back_channel_url TEXT,
    client_id TEXT,
    encrypted_secret TEXT,
    enabled BIGINT NOT NULL DEFAULT 0,
    auto_create BIGINT NOT NULL DEFAULT 0,
    sort_order BIGINT NOT NULL DEFAULT 0,
    icon_kind TEXT NOT NULL DEFAULT 'template',
    icon BYTEA,
    icon_version BIGINT NOT NULL DEFAULT 0,
    revision BIGINT NOT NULL DEFAULT 0,
    created_at BIGINT NOT NULL
);

-- An identity belongs to an issuer, so it outlives the provider that it was linked through.
CREATE TABLE identities (
    id TEXT PRIMARY KEY,
    user_id TEXT NOT NULL REFERENCES users (id) ON DELETE CASCADE,
    issuer TEXT NOT NULL,
    subject TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    last_login_at BIGINT,
    UNIQUE (issuer, subject),
    UNIQUE (user_id, issuer)
);

CREATE TABLE ai_providers (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    protocol TEXT NOT NULL,
    base_url TEXT NOT NULL,
    encrypted_key TEXT,
    enabled BIGINT NOT NULL DEFAULT 1,
    created_at BIGINT NOT NULL
);

CREATE TABLE ai_models (
    id TEXT PRIMARY KEY,
    provider_id TEXT NOT NULL REFERENCES ai_providers (id) ON DELETE CASCADE,
    model_id TEXT NOT NULL,
    display_name TEXT NOT NULL,
    purpose TEXT NOT NULL,
    is_default BIGINT NOT NULL,
    enabled BIGINT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (provider_id, model_id)
);

CREATE TABLE ai_actions (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    system_prompt TEXT NOT NULL,
    user_template TEXT NOT NULL,
    model_id TEXT REFERENCES ai_models (id) ON DELETE SET NULL,
    apply_mode TEXT NOT NULL,
    sort_order BIGINT NOT NULL,
    enabled BIGINT NOT NULL DEFAULT 1,
    builtin BIGINT NOT NULL DEFAULT 0,
    kind TEXT NOT NULL DEFAULT 'quick'
);

INSERT INTO ai_actions (id, name, apply_mode, sort_order, builtin, kind, user_template, system_prompt)
VALUES
    ('00000000-0000-4000-8000-000000000001', 'Rewrite', 'direct', 10, 1, 'quick', '{{text}}',
     'Rewrite the Markdown you are given so that it reads clearly. Keep its language, meaning, links and formatting. Reply with the new text alone.'),
    ('00000000-0000-4000-8000-000000000002', 'Translate', 'direct', 20, 1, 'quick', '{{text}}',
     'Translate the Markdown you are given: into English if it is Chinese, and otherwise into Traditional Chinese. Keep its formatting, and leave code and link targets as they are. Reply with the translation alone.'),
    ('00000000-0000-4000-8000-000000000003', 'Summarize', 'preview', 30, 1, 'quick', '{{text}}',
     'Summarize the Markdown you are given, briefly and in its own language. Reply with the summary alone, as Markdown.'),
    ('00000000-0000-4000-8000-000000000004', 'Continue writing', 'preview', 40, 1, 'quick', '{{text}}',
     'Repeat the Markdown you are given exactly, then carry on from where it ends for a paragraph or so, in the same language and style. Reply with that text alone.'),
    ('00000000-0000-4000-8000-000000000005', 'Instruct', 'preview', 50, 1, 'instruct', '{{instruction}}
{{text}}',
     'You edit Markdown notes. Keep the language and formatting of the text unless you are told otherwise.');

ALTER TABLE site ADD COLUMN backups_kept BIGINT NOT NULL DEFAULT 0;
ALTER TABLE site ADD COLUMN backup_failure TEXT;
ALTER TABLE site ADD COLUMN restored_at BIGINT;
