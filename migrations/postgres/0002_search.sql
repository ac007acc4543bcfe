-- The search index: for each note, the hashes of the short runs of characters in it.

CREATE TABLE search_entries (
    id BIGINT PRIMARY KEY GENERATED ALWAYS AS IDENTITY,
    note_id TEXT NOT NULL UNIQUE REFERENCES notes (id) ON DELETE CASCADE,
    -- Changes since the note's grams were stored. Above 0, searches read the note itself.
    changes BIGINT NOT NULL,
    changed_at BIGINT NOT NULL
);
CREATE INDEX search_entries_behind ON search_entries (changed_at, note_id) WHERE changes > 0;

CREATE TABLE search_grams (
    id BIGINT PRIMARY KEY REFERENCES search_entries (id) ON DELETE CASCADE,
    grams INTEGER [] NOT NULL
);
ALTER TABLE search_grams ALTER grams SET STORAGE EXTERNAL, ALTER grams SET STATISTICS 0;
CREATE INDEX search_grams_by_gram ON search_grams USING gin (grams);

-- A search reads the text of many sections, which is slow if each is stored apart from its row.
ALTER TABLE sections SET (toast_tuple_target = 8160);
