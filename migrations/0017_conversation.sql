-- Messages between people and agents, where each person left off, and their time zone.

ALTER TABLE people
    -- An IANA name. NULL for UTC.
    ADD time_zone text,
    -- Set in Settings, so a browser's zone does not replace it.
    ADD time_zone_chosen boolean NOT NULL DEFAULT false;

-- What people and sessions wrote to each other. The text is in the event. A message to all has a
-- row for each session, and a row outlives its session.
CREATE TABLE messages (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    session_id integer NOT NULL,
    seq bigint NOT NULL,
    at timestamptz NOT NULL,
    -- A lists::Agent.
    agent jsonb NOT NULL,
    person_id bigint NOT NULL,
    to_person boolean NOT NULL,
    -- The session has not heard it, or the person has not dealt with it.
    pending boolean NOT NULL DEFAULT true,
    PRIMARY KEY (org_id, project_id, session_id, seq),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX messages_unread ON messages (org_id, project_id, person_id, seq) WHERE to_person AND pending;
CREATE INDEX messages_by_time ON messages (org_id, project_id, at);
CALL protect('messages');

-- When each person last had a project in front of them.
CREATE TABLE visits (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    -- The event that the project was at then.
    seen_seq bigint NOT NULL,
    seen_at timestamptz NOT NULL,
    -- They had not gone, as far as their browser said.
    present boolean NOT NULL,
    -- The same two for the absence that they came back from. NULL if they missed nothing.
    left_seq bigint,
    left_at timestamptz,
    PRIMARY KEY (org_id, project_id, person_id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CREATE INDEX ON visits (person_id);
CALL protect('visits');

-- How many of the items, as they now stand, were added and were ticked in each quarter of an hour.
-- A day begins on a quarter in every time zone. It follows lists::WorkCount.
CREATE TABLE work_counts (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    quarter timestamptz NOT NULL,
    added bigint NOT NULL,
    done bigint NOT NULL,
    PRIMARY KEY (org_id, project_id, quarter),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CALL protect('work_counts');
DROP TABLE days;

CREATE OR REPLACE FUNCTION authorise(
    by_digest bytea, by_id bigint, wanted text, org_word text, project_word text, project bigint,
    OUT credential json, OUT found_projects json
) RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
    c credentials;
    ignored text;
BEGIN
    IF by_digest IS NOT NULL THEN
        SELECT * INTO c FROM credentials WHERE digest = by_digest;
    ELSE
        SELECT * INTO c FROM credentials WHERE id = by_id;
    END IF;
    IF NOT FOUND OR c.revoked_at IS NOT NULL OR c.expires_at <= clock() THEN
        RETURN;
    END IF;

    -- The time of use is worth neither a wait for a lock nor one for the disk.
    IF c.last_used_at IS NULL OR c.last_used_at < clock() - interval '5 minutes' THEN
        PERFORM set_config('synchronous_commit', 'off', true);
        UPDATE credentials SET last_used_at = clock()
        WHERE id = (SELECT id FROM credentials WHERE id = c.id FOR NO KEY UPDATE SKIP LOCKED);
    END IF;

    SELECT json_build_object(
        'id', c.id, 'kind', c.kind, 'name', c.name, 'scope', c.scope, 'expires_at', c.expires_at,
        'reach_orgs', c.reach_orgs, 'reach_projects', c.reach_projects, 'barred_orgs', c.barred_orgs,
        'person_id', p.id, 'person_name', p.name, 'email', p.email, 'is_operator', p.is_operator,
        'email_verified', p.email_verified_at IS NOT NULL, 'checked_at', clock(),
        'time_zone', p.time_zone, 'time_zone_chosen', p.time_zone_chosen
    ), set_config('crewlist.person', c.person_id::text, true)
    INTO credential, ignored FROM people p WHERE p.id = c.person_id;

    CASE wanted
    WHEN 'none' THEN
    WHEN 'path' THEN
        SELECT json_build_array(r) INTO found_projects FROM reachable(c) r
        WHERE r.org_slug = org_word AND r.slug = project_word;
    WHEN 'id' THEN
        SELECT json_build_array(r) INTO found_projects FROM reachable(c) r WHERE r.id = project;
    WHEN 'name' THEN
        SELECT json_agg(r ORDER BY r.org_slug, r.slug) INTO found_projects FROM reachable(c) r
        WHERE r.slug = project_word OR r.folded_name = project_word
           OR (r.org_slug = org_word
               AND substr(project_word, length(org_word) + 2) IN (r.slug, r.folded_name));
    WHEN 'all' THEN
        SELECT json_agg(r ORDER BY r.org_slug, r.slug) INTO found_projects FROM reachable(c) r;
    END CASE;
    RETURN NEXT;
END
$$;

-- Row-level security holds the tables' owner too, so what is stored is counted org by org.
DO $$
DECLARE
    org bigint;
BEGIN
    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        INSERT INTO work_counts (org_id, project_id, quarter, added, done)
        SELECT org, i.project_id, date_bin('15 minutes', work.at, 'epoch'), sum(work.added), sum(work.done)
        FROM items i, LATERAL (
            SELECT i.added_at, 1, 0
            UNION ALL
            SELECT (i.done ->> 'at')::timestamptz, 0, 1 WHERE i.done #>> '{by,is}' <> 'imported'
        ) work (at, added, done)
        WHERE i.org_id = org AND i.list <> 'Q' AND i.deleted_with IS NULL
        GROUP BY 2, 3;
    END LOOP;
    PERFORM switch_org(NULL);
END
$$;
