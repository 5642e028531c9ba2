-- Runners, the runs that they make of tasks, and what those cost.

ALTER TABLE credentials
    DROP CONSTRAINT credentials_kind_check,
    ADD CONSTRAINT credentials_kind_check CHECK (kind IN ('login', 'token', 'grant', 'channel', 'run'));

UPDATE channels SET kinds = kinds || 'run'::text WHERE 'lost_work' = ANY (kinds);

-- One row for each project that has had a run.
CREATE TABLE run_heads (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    last_run bigint NOT NULL,
    -- The runs are in step with the log up to this event.
    reviewed bigint NOT NULL,
    PRIMARY KEY (org_id, project_id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CALL protect('run_heads');
CREATE POLICY sweep ON run_heads FOR SELECT USING ((SELECT sweeping()));

CREATE TABLE runners (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    -- From a digest of its person and of a key that only its computer has.
    id bigint NOT NULL,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    -- A lists::run::Profile.
    profile jsonb NOT NULL,
    heard_at timestamptz NOT NULL,
    present_until timestamptz NOT NULL,
    PRIMARY KEY (org_id, project_id, id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CREATE INDEX ON runners (person_id);
CALL protect('runners');

CREATE TABLE runs (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    id bigint NOT NULL,
    -- A lists::run::Run. It changes only under the project's lock.
    body jsonb NOT NULL,
    -- These two change without that lock. The first is a lists::run::Progress.
    progress jsonb NOT NULL DEFAULT '{}',
    -- Until then its process may exist. The runner ends one that it can't renew this for.
    alive_until timestamptz,
    -- The rest repeat the body for queries.
    item integer NOT NULL,
    state text COLLATE "C" NOT NULL,
    is_live boolean NOT NULL,
    person_id bigint NOT NULL,
    runner_id bigint,
    session_id integer,
    credential_id bigint,
    asked integer[],
    PRIMARY KEY (org_id, project_id, id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 70);
CREATE INDEX ON runs (org_id, project_id, item, id);
CREATE UNIQUE INDEX ON runs (org_id, project_id, item) WHERE is_live;
CREATE INDEX ON runs (org_id, project_id, state, id);
CREATE INDEX ON runs (org_id, project_id, id) WHERE asked IS NOT NULL;
CREATE INDEX ON runs (credential_id) WHERE credential_id IS NOT NULL;
CREATE INDEX ON runs (alive_until) WHERE state = 'working';
CALL protect('runs');
CREATE POLICY sweep ON runs FOR SELECT USING ((SELECT sweeping()));

-- What was used in each month, in UTC. A run that spans two counts in both.
CREATE TABLE run_months (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    month date NOT NULL,
    seconds bigint NOT NULL,
    tokens bigint NOT NULL,
    microdollars bigint,
    PRIMARY KEY (org_id, project_id, month),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CALL protect('run_months');
