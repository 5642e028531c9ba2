-- Webhooks that choose their events or carry the audit log, and figures that outlast their project.

ALTER TABLE webhooks
    -- It gets the org's audit entries, and no project's events.
    ADD audit_log boolean NOT NULL DEFAULT false,
    -- Empty for all.
    ADD types text[] NOT NULL DEFAULT '{}',
    ADD lists text[] NOT NULL DEFAULT '{}';

-- Without a project, seq is that of an audit entry.
ALTER TABLE deliveries ALTER project_id DROP NOT NULL;

CREATE INDEX audit_of_person ON audit_log (org_id, person_id, seq);

-- What usage and figures call a project that was deleted.
CREATE TABLE former_projects (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    id bigint NOT NULL,
    slug text NOT NULL,
    PRIMARY KEY (org_id, id)
);
CALL protect('former_projects');

ALTER TABLE usage
    DROP CONSTRAINT usage_org_id_project_id_fkey,
    ADD FOREIGN KEY (org_id) REFERENCES orgs ON DELETE CASCADE;

-- A reader of the log keeps these. The columns after person_name are those of lists::figures::Counts.
CREATE TABLE figures (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    project_id bigint NOT NULL,
    -- In UTC.
    day date NOT NULL,
    -- 0 for nobody, and below that for someone whom only an import has named.
    person_id bigint NOT NULL,
    -- Empty for what the person did by hand.
    agent text NOT NULL,
    person_name text NOT NULL,
    done bigint NOT NULL,
    reopened bigint NOT NULL,
    judged bigint NOT NULL,
    passed bigint NOT NULL,
    failed bigint NOT NULL,
    timed bigint NOT NULL,
    lead_seconds bigint NOT NULL,
    answers bigint NOT NULL,
    answer_seconds bigint NOT NULL,
    reviews bigint NOT NULL,
    review_seconds bigint NOT NULL,
    tokens bigint NOT NULL,
    priced_tokens bigint NOT NULL,
    microdollars bigint NOT NULL,
    PRIMARY KEY (org_id, project_id, day, person_id, agent)
) WITH (fillfactor = 80);
CALL protect('figures');

-- What that reader must remember of each item: a lists::figures::Trace.
CREATE TABLE traces (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    item integer NOT NULL,
    body jsonb NOT NULL,
    PRIMARY KEY (org_id, project_id, item),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CALL protect('traces');
