-- The database of a study, at format 3. Columns of JSON hold the dataclasses that they name.

CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);  -- see facts.py

CREATE TABLE forms (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    origin TEXT NOT NULL
        CHECK (origin IN ('generated', 'picture', 'winner', 'edited', 'atlas', 'retired')),
    starred INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE contents (
    form TEXT PRIMARY KEY REFERENCES forms (id),
    recipe TEXT,  -- with the cage's key in place of the cage
    input BLOB NOT NULL,  -- the picture at an eighth of its size, a byte a pixel
    maps BLOB  -- likewise, five bytes a pixel, in zlib
);

CREATE TABLE imports (
    number INTEGER PRIMARY KEY,
    file TEXT NOT NULL,
    time TEXT NOT NULL,
    has_ids INTEGER NOT NULL,  -- every row named its own id
    skipped TEXT NOT NULL,  -- JSON: the numbers of the earlier votes that the file held too
    reverted TEXT  -- when it was taken back
);
CREATE TABLE votes (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL,
    left TEXT NOT NULL REFERENCES forms (id),
    right TEXT NOT NULL REFERENCES forms (id),
    winner TEXT NOT NULL CHECK (winner IN ('left', 'right', 'tie')),
    voter TEXT NOT NULL,  -- as it was spelt
    time TEXT NOT NULL,
    source TEXT NOT NULL,
    response_ms INTEGER,
    voter_key TEXT NOT NULL,  -- the same for all spellings of one name
    import INTEGER NOT NULL DEFAULT 0,  -- 0 for a vote that no file brought
    job INTEGER REFERENCES jobs,  -- with `round`, set on the blind test's page
    round TEXT,
    UNIQUE (id, import)  -- a file that was taken back may come again with the same ids
);
CREATE INDEX votes_by_voter ON votes (voter_key, import);
CREATE INDEX blind_votes ON votes (number) WHERE source = 'blind';
CREATE TABLE retractions (vote INTEGER PRIMARY KEY REFERENCES votes, time TEXT NOT NULL);
-- A vote outlasts the import that brought it for as long as a later import holds it too.
CREATE VIEW unreverted_votes AS
    SELECT * FROM votes WHERE import NOT IN (SELECT number FROM imports WHERE reverted IS NOT NULL)
    OR number IN (SELECT value FROM imports, json_each(skipped) WHERE reverted IS NULL);
CREATE VIEW standing_votes AS
    SELECT * FROM unreverted_votes WHERE number NOT IN (SELECT vote FROM retractions);
CREATE TRIGGER votes_stay BEFORE DELETE ON votes BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER votes_keep BEFORE UPDATE ON votes BEGIN SELECT RAISE(ABORT, 'append-only'); END;
CREATE TRIGGER votes_revive AFTER INSERT ON votes BEGIN  -- see atlases.py
    UPDATE forms SET origin = 'atlas' WHERE id IN (new.left, new.right) AND origin = 'retired'; END;
CREATE TABLE asked (left TEXT, right TEXT, source TEXT NOT NULL, PRIMARY KEY (left, right));

CREATE TABLE judges (number INTEGER PRIMARY KEY, summary TEXT NOT NULL);  -- judges.Training
CREATE TABLE scores (
    judge INTEGER REFERENCES judges,
    form TEXT REFERENCES forms (id),
    score REAL NOT NULL,
    uncertainty REAL NOT NULL,
    outside INTEGER NOT NULL,
    PRIMARY KEY (judge, form)
) WITHOUT ROWID;

CREATE TABLE jobs (
    number INTEGER PRIMARY KEY,
    judge INTEGER NOT NULL REFERENCES judges,
    finished INTEGER NOT NULL DEFAULT 0,
    progress TEXT NOT NULL,  -- jobs.JobProgress
    plan TEXT NOT NULL,  -- plans.Plan
    state BLOB,  -- see statefile.py; dropped when the job finishes
    stop_requested INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE winners (
    job INTEGER REFERENCES jobs,
    place INTEGER,
    form TEXT NOT NULL REFERENCES forms (id),
    start TEXT REFERENCES forms (id),
    PRIMARY KEY (job, place)
);
CREATE TABLE atlas (
    job INTEGER REFERENCES jobs,
    place INTEGER,
    form TEXT NOT NULL,  -- in `forms` only once it has been drawn
    recipe TEXT NOT NULL,
    start TEXT NOT NULL,
    PRIMARY KEY (job, place)
);
