-- The search index: for each note, the hashes of the short runs of characters in it.

CREATE TABLE search_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    note_id TEXT NOT NULL UNIQUE REFERENCES notes (id) ON DELETE CASCADE,
    -- Changes since the note's grams were stored. Above 0, searches read the note itself.
    changes BIGINT NOT NULL,
    changed_at BIGINT NOT NULL
);
CREATE INDEX search_entries_behind ON search_entries (changed_at, note_id) WHERE changes > 0;

CREATE VIRTUAL TABLE search_grams
USING fts5 (grams, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii');

CREATE TRIGGER search_entries_deleted AFTER DELETE ON search_entries
BEGIN
    DELETE FROM search_grams WHERE rowid = old.id;
END;
