"""The formats of cortex.db, oldest first. Append new ones; a released one never changes."""

_FIRST_FORMAT = """
CREATE TABLE meta (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

-- Which project owns a default wing name, so that namesakes stay apart.
CREATE TABLE wings (key INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, project TEXT NOT NULL UNIQUE);

CREATE TABLE sources (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL UNIQUE,
    is_folder INTEGER NOT NULL,
    mode TEXT NOT NULL,                    -- watched, once or retired
    wing TEXT,                             -- NULL: each file goes to its project's wing
    layer TEXT NOT NULL,
    identity TEXT,                         -- device and inode, to tell an empty mount point
    missing INTEGER NOT NULL DEFAULT 0,
    scan_due INTEGER NOT NULL DEFAULT 1,   -- a first scan is unfinished
    scanned_at INTEGER
);

-- A file, or (with no path) a text that was added by hand.
CREATE TABLE documents (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER REFERENCES sources ON DELETE CASCADE,
    path TEXT UNIQUE,
    length INTEGER NOT NULL DEFAULT 0,
    fingerprint TEXT,                      -- of the file's stat and of how it was read
    content_hash TEXT,
    skip_reason TEXT
);
CREATE INDEX documents_by_source ON documents (source);

-- A drawer's key, document and text never change. Long columns come last, so filters skip them.
CREATE TABLE drawers (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    position INTEGER NOT NULL,
    first_line INTEGER NOT NULL,
    last_line INTEGER NOT NULL,
    wing TEXT NOT NULL,
    room TEXT NOT NULL,
    layer TEXT NOT NULL,
    kind TEXT NOT NULL,
    timestamp INTEGER NOT NULL,
    importance REAL NOT NULL,
    pinned INTEGER NOT NULL DEFAULT 0,
    stale INTEGER NOT NULL DEFAULT 0,
    accesses INTEGER NOT NULL DEFAULT 0,
    accessed_at INTEGER,
    tags TEXT NOT NULL,                    -- a JSON array
    vector_hash TEXT NOT NULL,             -- of plain: the key into the embedding cache
    heading TEXT NOT NULL,
    text TEXT NOT NULL,
    plain TEXT NOT NULL,                   -- heading and text without markup: what the model reads
    extra_words TEXT NOT NULL              -- further spellings for the keyword index
);
CREATE INDEX drawers_by_document ON drawers (document, position);
CREATE INDEX drawers_by_wing ON drawers (wing, room);
CREATE INDEX drawers_by_time ON drawers (timestamp);
CREATE INDEX stale_drawers ON drawers (key) WHERE stale;

CREATE VIRTUAL TABLE keywords USING fts5 (
    plain, extra_words, content = drawers, content_rowid = key, columnsize = 0,
    tokenize = 'porter unicode61 remove_diacritics 2'
);
CREATE VIRTUAL TABLE keyword_occurrences USING fts5vocab (keywords, instance);

-- Drawers on which the vector index may disagree with the store. Removals go first, then the newest.
CREATE TABLE index_queue (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer INTEGER NOT NULL UNIQUE,
    source INTEGER,
    priority INTEGER NOT NULL
);
CREATE INDEX index_queue_by_priority ON index_queue (priority);

CREATE TRIGGER drawer_added AFTER INSERT ON drawers BEGIN
    INSERT INTO keywords (rowid, plain, extra_words) VALUES (new.key, new.plain, new.extra_words);
    REPLACE INTO index_queue (drawer, source, priority)
    VALUES (new.key, (SELECT source FROM documents WHERE key = new.document), new.timestamp);
END;
CREATE TRIGGER drawer_removed AFTER DELETE ON drawers BEGIN
    INSERT INTO keywords (keywords, rowid, plain, extra_words)
    VALUES ('delete', old.key, old.plain, old.extra_words);
    DELETE FROM index_queue WHERE drawer = old.key;
    INSERT INTO index_queue (drawer, priority) VALUES (old.key, 1 << 62);
END;
CREATE TRIGGER drawer_reworded AFTER UPDATE OF plain, extra_words ON drawers
WHEN old.plain != new.plain OR old.extra_words != new.extra_words BEGIN
    INSERT INTO keywords (keywords, rowid, plain, extra_words)
    VALUES ('delete', old.key, old.plain, old.extra_words);
    INSERT INTO keywords (rowid, plain, extra_words) VALUES (new.key, new.plain, new.extra_words);
END;
CREATE TRIGGER drawer_vector_changed AFTER UPDATE OF vector_hash ON drawers
WHEN old.vector_hash != new.vector_hash BEGIN
    REPLACE INTO index_queue (drawer, source, priority)
    VALUES (new.key, (SELECT source FROM documents WHERE key = new.document), new.timestamp);
END;

-- Forgotten text that its file still holds. Enough to recognise the text, not to recover it.
CREATE TABLE tombstones (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    wing TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    length INTEGER NOT NULL,
    opening INTEGER NOT NULL
);
CREATE INDEX tombstones_by_path ON tombstones (path);
CREATE INDEX tombstones_by_wing ON tombstones (wing, path);

CREATE TABLE pauses (key INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL UNIQUE);

CREATE TABLE operations (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    timestamp INTEGER NOT NULL,
    kind TEXT NOT NULL,
    summary TEXT NOT NULL,
    undoes TEXT,
    undone INTEGER NOT NULL DEFAULT 0
);

-- A row as it was before and after an operation, as JSON. NULL: the row did not exist.
CREATE TABLE changes (
    key INTEGER PRIMARY KEY,
    operation INTEGER NOT NULL REFERENCES operations ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    row_key INTEGER NOT NULL,
    before TEXT,
    after TEXT
);
CREATE INDEX changes_by_operation ON changes (operation);

CREATE TABLE job_runs (
    key INTEGER PRIMARY KEY,
    schedule TEXT NOT NULL,
    job TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    finished_at INTEGER NOT NULL,
    ok INTEGER NOT NULL,
    detail TEXT NOT NULL
);
CREATE INDEX job_runs_by_schedule ON job_runs (schedule, started_at)
"""

_TYPED_MEMORIES = """
-- These tables name drawers by id: an edit puts new drawers under the old id.
-- For the passages of a row of memories or facts, that row's id. They come and go together.
ALTER TABLE drawers ADD part_of TEXT;

-- A typed memory, word for word. Its drawers hold its kind, place and tags. A plain note has no row until edited.
CREATE TABLE memories (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer TEXT NOT NULL UNIQUE,
    document INTEGER NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
    status TEXT,
    category TEXT,
    mentions INTEGER NOT NULL,
    accepted INTEGER NOT NULL,             -- the user said it, or agreed to it
    updated_at INTEGER NOT NULL,
    speaker TEXT,                          -- with conversation and passage: where it was extracted from
    conversation TEXT,
    passage TEXT,
    title TEXT NOT NULL,
    content TEXT NOT NULL,
    sections TEXT NOT NULL                 -- a JSON object, from label to body
);

CREATE TABLE facts (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer TEXT NOT NULL UNIQUE,
    document INTEGER NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
    subject TEXT NOT NULL,
    predicate TEXT NOT NULL,
    object TEXT NOT NULL,
    subject_key TEXT NOT NULL,             -- these three in one letter case
    predicate_key TEXT NOT NULL,
    object_key TEXT NOT NULL,
    valid_from INTEGER,                    -- NULL: no start was given
    valid_to INTEGER,
    learned_at INTEGER NOT NULL,
    invalidated_at INTEGER
);
CREATE INDEX facts_by_subject ON facts (subject_key, predicate_key);
CREATE INDEX facts_by_object ON facts (object_key);

-- A link counts while both of its ends are there, so it returns with a passage or an undone forget.
CREATE TABLE links (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    from_id TEXT NOT NULL,
    type TEXT NOT NULL,
    to_id TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    UNIQUE (from_id, type, to_id)
);
CREATE INDEX links_by_target ON links (to_id, type);

-- A file as it was when a memory named it.
CREATE TABLE named_files (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    name TEXT NOT NULL,                    -- as the memory has it
    path TEXT NOT NULL,
    checkout TEXT,                         -- the linked worktree that held it, and its main checkout
    project TEXT,
    size INTEGER NOT NULL,
    modified TEXT NOT NULL,
    content_hash TEXT
);
CREATE INDEX named_files_by_document ON named_files (document);

-- Hashes of the statements that extraction has taken in, so that each counts once and none returns once forgotten.
CREATE TABLE heard (mark TEXT PRIMARY KEY) WITHOUT ROWID
"""

_TRANSCRIPTS = """
ALTER TABLE drawers ADD page INTEGER;
ALTER TABLE drawers ADD speaker TEXT;      -- with conversation: for a turn of a transcript
ALTER TABLE drawers ADD conversation TEXT;
-- In a long file, the stretch that ranks as a document of its own. Below 0, and it never changes.
ALTER TABLE drawers ADD chapter INTEGER;
CREATE INDEX drawers_by_chapter ON drawers (chapter) WHERE chapter NOT NULL;
CREATE INDEX drawers_by_layer ON drawers (layer, document, chapter);
CREATE INDEX turns_by_time ON drawers (timestamp, vector_hash) WHERE speaker NOT NULL;

-- 1: a transcript, whose content_hash says how far it was read. 2: one that repeats turns of another.
ALTER TABLE documents ADD transcript INTEGER NOT NULL DEFAULT 0;
CREATE INDEX tombstones_by_text ON tombstones (text_hash);

-- When a project was paused. What was said then is never read.
CREATE TABLE silences (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    since INTEGER NOT NULL,
    until INTEGER
)
"""

_PATTERNS = """
-- An error that is tracked. While only one source has taught it, its document belongs to that source.
CREATE TABLE patterns (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer TEXT NOT NULL UNIQUE,
    document INTEGER NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
    told INTEGER NOT NULL,                 -- by evolve; so an undo cannot take the ground from under a later one
    dismissed INTEGER NOT NULL,
    promoted_at INTEGER,
    promoted_to TEXT,
    seen INTEGER NOT NULL,                 -- the key of the last occurrence before the promotion
    transcript TEXT,                       -- the file that it was learned from
    command TEXT NOT NULL,
    cause TEXT,
    files TEXT NOT NULL,                   -- one a line
    error TEXT NOT NULL                    -- its messages, one a line
);

-- A fix, with the very error that it was given for: which values it depends on is read from the two.
CREATE TABLE fixes (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer TEXT NOT NULL,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    learned INTEGER NOT NULL,
    edited TEXT NOT NULL,                  -- the names of the files that it changed, one a line
    error TEXT NOT NULL,
    site TEXT NOT NULL,
    cause TEXT,
    text TEXT NOT NULL
);
CREATE INDEX fixes_by_document ON fixes (document);

-- One failure, as hashes. It outlives its pattern, so that a remine does not bring a forgotten one back.
CREATE TABLE occurrences (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    mark TEXT NOT NULL UNIQUE,             -- of its conversation and step
    fork_mark TEXT UNIQUE,                 -- of its lineage and step
    transcript INTEGER REFERENCES documents ON DELETE CASCADE,
    pattern TEXT,                          -- NULL until a fix is known, or evolve tells of it
    signature TEXT NOT NULL,
    conversation TEXT,
    lineage TEXT,
    timestamp INTEGER NOT NULL,
    ending TEXT,                           -- cured or flaky
    helped TEXT,                           -- with failed: the hash of a fix
    failed TEXT
);
CREATE INDEX occurrences_by_pattern ON occurrences (pattern, signature);
CREATE INDEX occurrences_by_conversation ON occurrences (conversation);
CREATE INDEX occurrences_by_transcript ON occurrences (transcript);

-- A change to an instruction file. Undo and rollback make the file follow these rows.
CREATE TABLE file_edits (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    drawer TEXT,
    path TEXT NOT NULL,
    kind TEXT NOT NULL,                    -- created, promoted, demoted, moved or pointed
    line INTEGER NOT NULL,
    above TEXT NOT NULL,                   -- with below: hashes of the lines around moved text
    below TEXT NOT NULL,
    text TEXT NOT NULL
);

-- Failures that wait for their fix, by conversation. Working state: no backup holds it.
CREATE TABLE trails (name TEXT PRIMARY KEY, updated_at INTEGER NOT NULL, state TEXT NOT NULL) WITHOUT ROWID
"""

_MAINTENANCE = """
-- Drawers with the same fold are one result in a search.
CREATE TABLE folds (
    key INTEGER PRIMARY KEY REFERENCES drawers ON DELETE CASCADE,
    drawer TEXT NOT NULL,
    fold INTEGER NOT NULL                  -- a hash of wing and wording
);
CREATE INDEX folds_by_fold ON folds (fold);

-- A drawer that decay has lowered. It counts until the next access.
CREATE TABLE fades (
    key INTEGER PRIMARY KEY REFERENCES drawers ON DELETE CASCADE,
    drawer TEXT NOT NULL,
    faded_at INTEGER NOT NULL
);

ALTER TABLE links ADD strength REAL;       -- from 0 to 1 if the DMN made it, and else NULL
-- Links of the DMN that somebody took away.
CREATE TABLE unlinked (key INTEGER PRIMARY KEY AUTOINCREMENT, from_id TEXT NOT NULL, to_id TEXT NOT NULL);
CREATE INDEX unlinked_by_origin ON unlinked (from_id);

CREATE TABLE runs (
    key INTEGER PRIMARY KEY,
    name TEXT NOT NULL,                    -- a schedule or a job
    trigger TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    finished_at INTEGER                    -- NULL while it runs, and if it was cut short
);
ALTER TABLE job_runs ADD run INTEGER;
ALTER TABLE job_runs ADD changed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE job_runs ADD seconds REAL NOT NULL DEFAULT 0;
ALTER TABLE job_runs ADD operations TEXT NOT NULL DEFAULT '';
INSERT INTO runs SELECT min(key), schedule, 'schedule', started_at, max(finished_at)
FROM job_runs GROUP BY schedule, started_at;
UPDATE job_runs SET run = (SELECT key FROM runs WHERE name = schedule AND runs.started_at = job_runs.started_at);
DROP INDEX job_runs_by_schedule;
CREATE INDEX occurrences_by_signature ON occurrences (signature, pattern);
CREATE INDEX job_runs_by_run ON job_runs (run);

-- Working state of the nightly jobs, by drawer key. No backup holds it.
CREATE TABLE examined (key INTEGER PRIMARY KEY, jobs INTEGER NOT NULL);
CREATE TABLE sketches (key INTEGER PRIMARY KEY, wording INTEGER NOT NULL, buckets BLOB);
CREATE INDEX sketches_by_wording ON sketches (wording);
CREATE TABLE contradictions (first INTEGER, second INTEGER, PRIMARY KEY (first, second)) WITHOUT ROWID;

CREATE TRIGGER examined_drawer_removed AFTER DELETE ON drawers BEGIN
    DELETE FROM examined WHERE key = old.key;
    DELETE FROM sketches WHERE key = old.key;
END;
CREATE TRIGGER examined_drawer_changed AFTER UPDATE OF wing, layer, kind, vector_hash ON drawers
WHEN (old.wing, old.layer, old.kind, old.vector_hash) != (new.wing, new.layer, new.kind, new.vector_hash) BEGIN
    DELETE FROM examined WHERE key = old.key;
    DELETE FROM sketches WHERE key = old.key;
END;

-- Rows that changed since the backup that is named. No backup holds these either.
CREATE TABLE unsaved (table_name TEXT, row_key INTEGER, PRIMARY KEY (table_name, row_key)) WITHOUT ROWID;
CREATE TABLE unsaved_since (backup TEXT NOT NULL, base_checksum TEXT NOT NULL)
""" + "".join(
    f""";
CREATE TRIGGER unsaved_{table}_{event.lower()} AFTER {event} ON {table} WHEN EXISTS (SELECT 1 FROM unsaved_since) BEGIN
    INSERT INTO unsaved VALUES ('{table}', {side}.key) ON CONFLICT (table_name, row_key) DO NOTHING;
END"""
    for table in ("changes", "documents", "drawers", "folds", "links", "occurrences")
    for event, side in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
)

_METADATA = """
-- A JSON object that a program keeps with a memory or a link. It is not searched.
ALTER TABLE memories ADD metadata TEXT NOT NULL DEFAULT '{}';
ALTER TABLE links ADD metadata TEXT NOT NULL DEFAULT '{}'
"""

_AUTHORS = """
-- Who gave the fix, which decides where it is offered.
ALTER TABLE fixes ADD author TEXT NOT NULL DEFAULT 'unknown';
UPDATE fixes SET author = 'agent' WHERE learned;

-- When the rules changed by which this text was masked and cut. Its hash may no longer find it.
ALTER TABLE tombstones ADD outdated_at INTEGER;
UPDATE tombstones SET outdated_at = strftime('%s', 'now');

-- The id of a forgotten drawer that came from no file, or the hash of a forgotten statement.
CREATE TABLE forgotten (key INTEGER PRIMARY KEY AUTOINCREMENT, mark TEXT NOT NULL);
CREATE INDEX forgotten_by_mark ON forgotten (mark);
INSERT INTO forgotten (mark)
SELECT json_extract(before, '$.id') FROM changes JOIN operations ON operations.key = operation
WHERE kind = 'forget' AND NOT undone AND table_name = 'drawers' AND after IS NULL
AND json_extract(before, '$.document') NOT IN (SELECT key FROM documents WHERE path NOT NULL);

-- What an earlier format holds is yet to be mended, and its turns were cut by other rules.
INSERT INTO meta SELECT 'unmended', '1' FROM meta WHERE name = 'created_at';
INSERT INTO meta SELECT 'last_uncut_turn', key FROM drawers WHERE speaker NOT NULL ORDER BY key DESC LIMIT 1
"""

_GUARDS = """
-- A command that the agents of one wing may not run.
CREATE TABLE guards (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    wing TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    command TEXT NOT NULL,
    reason TEXT NOT NULL
);

-- Hashes of the alarming lines that passing runs print. Working state: no backup holds it.
CREATE TABLE routine_lines (wing TEXT, mark TEXT, seen_at INTEGER NOT NULL, PRIMARY KEY (wing, mark)) WITHOUT ROWID
"""

_REMARKS = """
-- When the user said a memory: a JSON array with one entry for each conversation, and no text.
ALTER TABLE memories ADD evidence TEXT NOT NULL DEFAULT '[]';
ALTER TABLE memories ADD is_cited INTEGER NOT NULL DEFAULT 0;    -- an agent worded it, after the turn in passage
ALTER TABLE memories ADD confirmed INTEGER NOT NULL DEFAULT 0;   -- the user accepted it in review
ALTER TABLE memories ADD everywhere INTEGER NOT NULL DEFAULT 0;  -- it is told in all projects
ALTER TABLE memories ADD promoted_at INTEGER;
ALTER TABLE memories ADD promoted_to TEXT;

-- What was heard from a source goes with it, so that mining it again learns again.
ALTER TABLE heard ADD source INTEGER REFERENCES sources ON DELETE CASCADE;

-- The id of something that is neither told unasked nor put up for review.
CREATE TABLE dismissals (key INTEGER PRIMARY KEY AUTOINCREMENT, item TEXT NOT NULL UNIQUE);

-- The orders and rules in typed turns, so that a repeat is noticed. Working state: no backup holds it.
CREATE TABLE remarks (
    key INTEGER PRIMARY KEY,
    source INTEGER REFERENCES sources ON DELETE CASCADE,
    turn TEXT NOT NULL,                    -- a hash of the turn's text
    wing TEXT NOT NULL,
    conversation TEXT NOT NULL,
    lineage TEXT NOT NULL,
    said_at INTEGER NOT NULL,
    branch TEXT,
    is_opening INTEGER NOT NULL,
    memory TEXT,                           -- the id of the memory that says it
    is_go_ahead INTEGER NOT NULL,
    along_with TEXT NOT NULL,
    terms TEXT NOT NULL,
    act TEXT NOT NULL,                     -- what the agent had just done
    text TEXT NOT NULL                     -- empty for a turn that has neither
);
CREATE INDEX memories_by_conversation ON memories (conversation) WHERE conversation NOT NULL;
CREATE INDEX remarks_by_wing ON remarks (wing);
CREATE INDEX remarks_by_conversation ON remarks (conversation);
CREATE INDEX remarks_by_turn ON remarks (turn);
CREATE INDEX remarks_by_memory ON remarks (memory) WHERE memory NOT NULL;

-- Contradictions are found by other rules, and the stored conversations are yet to be learned from.
DELETE FROM examined;
DELETE FROM sketches;
DELETE FROM contradictions;
INSERT INTO meta SELECT 'unlearned', '1' FROM meta WHERE name = 'created_at'
"""

_COMMITS = """
-- A wing has a row for each folder that its project was met in, with what tells that repository from others.
CREATE TABLE wing_folders (
    key INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    project TEXT NOT NULL,
    remotes TEXT NOT NULL DEFAULT '',      -- one a line. An import brings only a hash, after a #
    first_commit TEXT,
    git_stamp TEXT                         -- of its git folder: a move keeps it, and a copy does not
);
INSERT INTO wing_folders (key, name, project) SELECT key, name, project FROM wings;
DROP TABLE wings;
ALTER TABLE wing_folders RENAME TO wings;
CREATE INDEX wings_by_project ON wings (project);
CREATE INDEX wings_by_name ON wings (name);

-- What a wing was called before a rename or a merge. Hashes of what was heard or forgotten include that name.
CREATE TABLE former_wings (key INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, wing TEXT NOT NULL);

-- A folder whose commits are read. Each commit is a document.
CREATE TABLE histories (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    path TEXT NOT NULL UNIQUE,
    ignore_files TEXT NOT NULL DEFAULT '', -- one a line
    bookmark TEXT                          -- how it was read, and up to which tips. NULL while that is under way
);
ALTER TABLE documents ADD history INTEGER REFERENCES histories ON DELETE CASCADE;
CREATE INDEX documents_by_history ON documents (history) WHERE history NOT NULL;

-- A file that a commit changed, from the top of the checkout.
CREATE TABLE commit_files (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    drawer TEXT,                           -- NULL for a commit that is kept only for its renames
    timestamp INTEGER NOT NULL,
    path TEXT NOT NULL,
    renamed_from TEXT
);
CREATE INDEX commit_files_by_document ON commit_files (document);
CREATE INDEX commit_files_by_path ON commit_files (path, timestamp);
CREATE INDEX commit_files_by_former_path ON commit_files (renamed_from) WHERE renamed_from NOT NULL;

-- An edit of a file, or a `git commit`, in a conversation.
CREATE TABLE work_steps (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER REFERENCES sources ON DELETE CASCADE,
    mark TEXT NOT NULL UNIQUE,             -- the same in each fork
    drawer TEXT NOT NULL,                  -- a hash of the conversation, by which a purge names its rows
    conversation TEXT NOT NULL,
    wing TEXT NOT NULL,
    timestamp INTEGER NOT NULL,
    path TEXT,                             -- from the top of the checkout. NULL for a commit
    subject TEXT,                          -- with ended_at, for a commit: a hash of its first line
    ended_at INTEGER
);
CREATE INDEX work_steps_by_path ON work_steps (wing, path, timestamp);
CREATE INDEX work_steps_by_time ON work_steps (wing, timestamp);
CREATE INDEX work_steps_by_conversation ON work_steps (conversation);
CREATE INDEX turns_by_conversation ON drawers (conversation, timestamp) WHERE conversation NOT NULL;

ALTER TABLE links ADD conversation TEXT;   -- for a link of the DMN to what came of a conversation
CREATE INDEX links_by_conversation ON links (conversation) WHERE conversation NOT NULL;

-- A passage that was pinned or linked, and has left its file. One that is like it takes over its id.
CREATE TABLE absent_passages (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    source INTEGER REFERENCES sources ON DELETE CASCADE,
    drawer TEXT NOT NULL,
    path TEXT,                             -- NULL for a commit, which a rewrite gives another
    timestamp INTEGER NOT NULL,
    pinned INTEGER NOT NULL,
    sketch TEXT NOT NULL,                  -- short hashes of its words, in no order
    missed_since INTEGER                   -- the first night that it was not there
);
CREATE INDEX absent_passages_by_path ON absent_passages (path)
""" + "".join(
    f""";
CREATE TRIGGER unsaved_{table}_{event.lower()} AFTER {event} ON {table} WHEN EXISTS (SELECT 1 FROM unsaved_since) BEGIN
    INSERT INTO unsaved VALUES ('{table}', {side}.key) ON CONFLICT (table_name, row_key) DO NOTHING;
END"""
    for table in ("commit_files", "work_steps")
    for event, side in (("INSERT", "new"), ("UPDATE", "new"), ("DELETE", "old"))
)

_CHECKSUMS = """
-- A checksum of each row that matters. They are made when the store is opened, and no backup holds them.
CREATE TABLE checksums (
    table_name TEXT NOT NULL,
    row_key INTEGER NOT NULL,
    checksum INTEGER NOT NULL,
    PRIMARY KEY (table_name, row_key)
) WITHOUT ROWID;

-- What the clock said, a few times a day, so that a jump is not taken for time that has passed.
CREATE TABLE clock_readings (key INTEGER PRIMARY KEY, moment INTEGER NOT NULL);
INSERT INTO clock_readings (moment)
SELECT moment FROM (
    SELECT 0 + value AS moment FROM meta WHERE name = 'created_at'
    UNION ALL SELECT started_at FROM runs UNION ALL SELECT timestamp FROM operations)
ORDER BY moment DESC LIMIT 1;

-- Documents are read by other rules, and keywords are yet to be folded.
UPDATE tombstones SET outdated_at = strftime('%s', 'now') WHERE outdated_at IS NULL AND length
AND (path LIKE '%.pdf' OR path LIKE '%.do__' OR path LIKE '%htm' OR path LIKE '%html' OR path LIKE '%.ipynb');
INSERT INTO meta SELECT 'unfolded', '1' FROM meta WHERE name = 'created_at'
"""

MIGRATIONS = [
    *(_FIRST_FORMAT, _TYPED_MEMORIES, _TRANSCRIPTS, _PATTERNS, _MAINTENANCE, _METADATA),
    *(_AUTHORS, _GUARDS, _REMARKS, _COMMITS, _CHECKSUMS),
]
