-- Forms that were posted to the board, so that a repeat gets the first answer and does nothing.
-- A row names no org and no person: its key is a keyed digest of the request, and its answer is
-- encrypted under another, so only the same request opens it.
CREATE TABLE submissions (
    key bytea PRIMARY KEY,
    -- NULL while the form is being handled, and for good if that failed midway.
    sealed_answer bytea,
    -- An answer that has not come by then never will.
    due_at timestamptz NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON submissions (expires_at);
