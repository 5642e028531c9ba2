-- What it takes to undo people's changes, and what notes said before they were edited.

-- Kept for a week. A migration that changes the form of step or of ticks empties this table.
CREATE TABLE undo_steps (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    person_id bigint NOT NULL,
    -- The change's first event.
    seq bigint NOT NULL,
    at timestamptz NOT NULL,
    -- A lists::UndoStep. It is only ever read whole.
    step text NOT NULL,
    -- The items whose text it may hold, so that erasing a note finds it.
    items integer[] NOT NULL,
    -- The rows of ticks that the change found, since opening work again drops its evidence.
    ticks jsonb,
    PRIMARY KEY (org_id, project_id, person_id, seq),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON undo_steps (at);
CALL protect('undo_steps');
CREATE POLICY sweep ON undo_steps USING ((SELECT sweeping()));

CREATE TABLE note_versions (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    item integer NOT NULL,
    number integer NOT NULL,
    -- The last event of the change that replaced it.
    seq bigint NOT NULL,
    replaced_at timestamptz NOT NULL,
    summary text NOT NULL,
    body text NOT NULL,
    PRIMARY KEY (org_id, project_id, item, number, seq),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CALL protect('note_versions');
