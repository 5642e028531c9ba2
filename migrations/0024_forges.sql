-- Forges, what they tell of pull requests and issues, and the criteria in notes.

ALTER TABLE heads ADD has_forge boolean NOT NULL DEFAULT false;

-- These follow lists::Item, and crates/store/src/project/columns.rs says how.
ALTER TABLE items ADD had_criteria boolean, ADD had_pulls boolean, ADD issue jsonb, ADD unaccepted boolean;
CREATE INDEX items_unaccepted ON items (org_id, project_id, list, place) WHERE unaccepted;

-- Each is a lists::Link.
CREATE TABLE task_pulls (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    item integer NOT NULL,
    repository text COLLATE "C" NOT NULL,
    number bigint NOT NULL,
    link jsonb NOT NULL,
    -- It is open, or its checks may yet change.
    is_unsettled boolean NOT NULL,
    PRIMARY KEY (org_id, project_id, item, repository, number),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON task_pulls (org_id, project_id, repository, number);
CREATE INDEX ON task_pulls (org_id, project_id, repository) WHERE is_unsettled;
CALL protect('task_pulls');

CREATE TABLE forges (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    id bigint NOT NULL DEFAULT new_id(),
    kind text NOT NULL CHECK (kind IN ('github', 'gitea')),
    url text NOT NULL,
    -- Whose it is on the forge: the token's user, or where the App is installed.
    account text NOT NULL,
    -- A forges::Keys, encrypted with the server's secret key. NULL until GitHub has made the App.
    sealed_keys bytea,
    -- Set once GitHub has confirmed it.
    installation bigint,
    may_write boolean NOT NULL,
    -- NULL while it is switched on.
    disabled_reason text,
    delivered_at timestamptz,
    -- By the forge's rate limit: nothing is asked before the first, and only what a delivery calls for
    -- before the second.
    paused_until timestamptz,
    sparing_until timestamptz,
    created_at timestamptz NOT NULL DEFAULT clock(),
    made_by bigint[] NOT NULL DEFAULT '{}',
    made_with bigint[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (org_id, id)
);
CALL protect('forges');

CREATE TABLE repositories (
    org_id bigint NOT NULL,
    id bigint NOT NULL DEFAULT new_id(),
    forge_id bigint NOT NULL,
    project_id bigint NOT NULL,
    -- The forge's own id for it.
    remote_id bigint NOT NULL,
    -- That id with the forge's host, by which tasks know it.
    identity text COLLATE "C" NOT NULL,
    name text NOT NULL,
    url text NOT NULL,
    issue_label text,
    labelled_at timestamptz NOT NULL DEFAULT clock(),
    -- By the forge's clock: what changed before these has been listed.
    pulls_listed_at timestamptz,
    issues_listed_at timestamptz,
    reconcile_at timestamptz NOT NULL DEFAULT clock(),
    -- Names the one job that reads it, so that no older reading is saved over a newer one.
    job bigint,
    -- When it needs a job at the latest.
    due_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, identity),
    FOREIGN KEY (org_id, forge_id) REFERENCES forges ON DELETE CASCADE,
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CREATE INDEX ON repositories (org_id, project_id);
CREATE INDEX ON repositories (due_at);
CALL protect('repositories');
CREATE POLICY sweep ON repositories USING ((SELECT sweeping()));

-- What is to be read again from the forge. Many deliveries about one thing are one row.
CREATE TABLE refreshes (
    org_id bigint NOT NULL,
    repository_id bigint NOT NULL,
    -- A forges::Refresh.
    subject text COLLATE "C" NOT NULL,
    -- Asked for by a reconciliation, and so behind all else.
    is_slow boolean NOT NULL,
    -- Rises when it is asked for again, since a reading that is under way may be too early for that.
    version bigint NOT NULL DEFAULT 0,
    due_at timestamptz NOT NULL DEFAULT clock(),
    attempts integer NOT NULL DEFAULT 0,
    failure text,
    failing_since timestamptz,
    PRIMARY KEY (org_id, repository_id, subject),
    FOREIGN KEY (org_id, repository_id) REFERENCES repositories ON DELETE CASCADE
);
CREATE INDEX ON refreshes (org_id, repository_id, is_slow, due_at);
CREATE INDEX ON refreshes (org_id, repository_id, failing_since) WHERE failing_since IS NOT NULL;
CALL protect('refreshes');

-- Enough of each pull request to find it by its commit or its branches.
CREATE TABLE known_pulls (
    org_id bigint NOT NULL,
    repository_id bigint NOT NULL,
    number bigint NOT NULL,
    head text COLLATE "C",
    branch text COLLATE "C",
    -- Set once it is merged.
    merged_into text COLLATE "C",
    -- When it was merged, if it has landed and is from no fork.
    landed_at timestamptz,
    reverts bigint,
    -- The tasks whose ticks gave it, each with when the work on it began.
    given jsonb NOT NULL DEFAULT '{}',
    PRIMARY KEY (org_id, repository_id, number),
    FOREIGN KEY (org_id, repository_id) REFERENCES repositories ON DELETE CASCADE
);
CREATE INDEX ON known_pulls (org_id, repository_id, head);
CREATE INDEX ON known_pulls (org_id, repository_id, branch);
CREATE INDEX ON known_pulls (org_id, repository_id, merged_into) WHERE landed_at IS NULL;
CREATE INDEX ON known_pulls (org_id, repository_id, reverts) WHERE reverts IS NOT NULL;
CALL protect('known_pulls');

-- The issues that have been seen with the label.
CREATE TABLE known_issues (
    org_id bigint NOT NULL,
    repository_id bigint NOT NULL,
    number bigint NOT NULL,
    is_open boolean NOT NULL,
    read_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (org_id, repository_id, number),
    FOREIGN KEY (org_id, repository_id) REFERENCES repositories ON DELETE CASCADE
);
CREATE INDEX ON known_issues (org_id, repository_id, read_at) WHERE is_open;
CALL protect('known_issues');

-- As before, with has_forge.
CREATE OR REPLACE FUNCTION project_since(
    org bigint, project bigint, known bigint, known_event bigint, reader integer, subject integer
) RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    since json;
    changed bigint[];
    flags json;
BEGIN
    SELECT h.trail[known_at:], json_build_object(
        'stamp', h.stamp, 'last_event', h.last_event, 'key_seed', h.key_seed, 'keys_used', h.keys_used,
        'lists', h.lists, 'gate', h.gate, 'has_instructions', h.instructions_at IS NOT NULL,
        'has_forge', h.has_forge, 'follows', known_at IS NOT NULL, 'seat', seat,
        'items', ARRAY(
            SELECT i FROM items i WHERE org_id = org AND project_id = project
              AND id = ANY (h.trail[known_at:] || subject::bigint)),
        -- Under row-level security, `greatest` bounds an index scan only from a subquery.
        'events', ARRAY(
            SELECT body FROM events
            WHERE org_id = org AND project_id = project AND seq > (SELECT greatest(
                h.last_event - 128, CASE WHEN known_at IS NULL THEN coalesce(seat.cursor, h.last_event) ELSE known_event END))
            ORDER BY seq))
    INTO changed, since
    FROM heads h CROSS JOIN array_position(h.trail, known) known_at
    LEFT JOIN seats seat ON seat.org_id = org AND seat.project_id = project AND seat.session_id = reader
    WHERE h.org_id = org AND h.project_id = project;

    IF changed IS NULL OR -1 = ANY (changed) THEN
        flags := json_build_object(
            'has_unheard_decisions', (
                SELECT seq FROM decisions WHERE org_id = org AND project_id = project AND heard_by IS NULL
                ORDER BY seq LIMIT 1) IS NOT NULL,
            'has_doubts', coalesce(
                (SELECT item FROM ticks WHERE org_id = org AND project_id = project AND lost ORDER BY at LIMIT 1),
                (SELECT id FROM items
                 WHERE org_id = org AND project_id = project AND done IS NOT NULL AND open_subtasks > 0
                 ORDER BY list, place LIMIT 1)) IS NOT NULL,
            'has_reports', (
                SELECT at FROM reports WHERE org_id = org AND project_id = project
                ORDER BY counts_for, at LIMIT 1) IS NOT NULL);
    END IF;
    RETURN CASE WHEN since IS NOT NULL THEN json_build_array(since, flags) END;
END
$$;

DO $$
DECLARE
    org bigint;
BEGIN
    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        UPDATE items SET had_criteria = true
        WHERE org_id = org AND (project_id, id) IN (
            SELECT project_id, item FROM notes
            WHERE org_id = org AND summary || ' ' || body ~* 'done when|acceptance criteria|definition of done');
        UPDATE heads SET stamp = new_id(), trail = '{}' WHERE org_id = org;
    END LOOP;
    PERFORM switch_org(NULL);
END
$$;
