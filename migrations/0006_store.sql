-- Where the last server to start kept its files, so that a command does not use another place.
CREATE TABLE store (
    id BIGINT PRIMARY KEY CHECK (id = 1),
    -- Empty for the data folder.
    url TEXT NOT NULL
);
