-- AUTOINCREMENT, so that a forgotten id never names another exchange.
CREATE TABLE exchanges (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    asked_at INTEGER NOT NULL, -- Unix milliseconds
    mode TEXT NOT NULL, -- ask, gate or each
    model TEXT NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cache_read_tokens INTEGER NOT NULL,
    cache_write_tokens INTEGER NOT NULL,
    cost_usd REAL NOT NULL,
    duration_ms INTEGER NOT NULL,
    workspace_root TEXT NOT NULL,
    worktree TEXT,
    branch TEXT,
    head TEXT,
    main_tip TEXT,
    terminal INTEGER NOT NULL, -- the session id
    profile TEXT,
    options TEXT NOT NULL, -- JSON
    parent_id INTEGER,
    nonce TEXT NOT NULL, -- also names its content in the pool and its rows in the cache
    scene TEXT NOT NULL,
    piped INTEGER NOT NULL,
    truncated INTEGER NOT NULL,
    cached INTEGER NOT NULL,
    question_masked INTEGER NOT NULL,
    answer_masked INTEGER NOT NULL,
    answer_is_json INTEGER NOT NULL,
    files TEXT NOT NULL, -- JSON
    verdict TEXT,
    error TEXT,
    question TEXT NOT NULL,
    answer TEXT NOT NULL,
    input TEXT -- only under history.keep-input
) STRICT;
CREATE INDEX by_time ON exchanges (asked_at);
CREATE INDEX by_workspace ON exchanges (workspace_root);
CREATE INDEX by_branch ON exchanges (workspace_root, branch) WHERE mode = 'ask' AND error IS NULL;
CREATE INDEX by_terminal ON exchanges (workspace_root, branch, terminal) WHERE mode = 'ask' AND error IS NULL;

CREATE VIRTUAL TABLE grams USING fts5 (question, answer, content = '', contentless_delete = 1, detail = column, tokenize = ascii);
CREATE TABLE indexed (up_to INTEGER NOT NULL) STRICT;
INSERT INTO indexed VALUES (0);

CREATE TABLE cache (
    key BLOB PRIMARY KEY,
    stored_at INTEGER NOT NULL,
    nonce TEXT NOT NULL,
    answer TEXT NOT NULL
) STRICT, WITHOUT ROWID;
