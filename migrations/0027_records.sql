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
    -- For an imported row: the org that it is from, and the time of that export. Else empty and NULL.
    source text NOT NULL,
    exported_at timestamptz,
    PRIMARY KEY (org_id, project_id, day, person_id, agent, source)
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

-- Where an org's import put the usage and figures of each exported project, by the id that it had.
CREATE TABLE imported_records (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    origin text NOT NULL,
    project_id bigint NOT NULL,
    -- The org that it is from, and the time of the latest export that had it.
    source text NOT NULL,
    exported_at timestamptz NOT NULL,
    PRIMARY KEY (org_id, origin)
);
CALL protect('imported_records');

-- People who have gained the project, and may have items waiting under their name. As for `departed`.
ALTER TABLE heads ADD arrived bigint[];

CREATE FUNCTION note_arrival() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    before bigint := switch_org(NEW.org_id);
    -- NULL for a row of members.
    only_project bigint := to_jsonb(NEW) ->> 'project_id';
    gained bigint;
BEGIN
    FOR gained IN
        SELECT h.project_id FROM heads h
        WHERE h.org_id = NEW.org_id AND h.project_id = coalesce(only_project, h.project_id)
          AND EXISTS (SELECT FROM items i WHERE i.org_id = h.org_id AND i.project_id = h.project_id
                      AND i.assigned AND i.fields ? 'for')
        ORDER BY 1
    LOOP
        UPDATE heads SET arrived = arrived || NEW.person_id, next_lapse = clock()
        WHERE org_id = NEW.org_id AND project_id = gained;
    END LOOP;
    PERFORM switch_org(before);
    RETURN NULL;
END
$$;

CREATE CONSTRAINT TRIGGER arrival AFTER INSERT OR UPDATE OF role ON members DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.role <> 'member') EXECUTE FUNCTION note_arrival();
CREATE CONSTRAINT TRIGGER arrival AFTER INSERT OR UPDATE OF role ON project_members DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION note_arrival();
