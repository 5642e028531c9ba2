-- What must end when a person leaves or a token is revoked, and a lane of jobs for each webhook.

-- Whoever made a token can make more with it, so each of these names the whole chain behind it: the
-- people in made_by, and the tokens in made_with.
ALTER TABLE credentials
    ADD made_by bigint[] NOT NULL DEFAULT '{}', ADD made_with bigint[] NOT NULL DEFAULT '{}',
    -- With revoked_at, on a service account's token that an admin can switch on again.
    ADD paused_reason text;
ALTER TABLE webhooks
    ADD made_by bigint[] NOT NULL DEFAULT '{}', ADD made_with bigint[] NOT NULL DEFAULT '{}';
ALTER TABLE invitations
    ADD made_by bigint[] NOT NULL DEFAULT '{}', ADD made_with bigint[] NOT NULL DEFAULT '{}';

-- People who have lost the project, and whose items are yet to be handed on. Whoever enters the
-- project next does that, as for a lapsed claim.
ALTER TABLE heads ADD departed bigint[];

-- A removed service account is swept a little later, so that its calls under way still have their
-- session, and end in a refusal.
ALTER TABLE people ADD removed_at timestamptz;
CREATE INDEX ON people (removed_at) WHERE removed_at IS NOT NULL;

-- NULL for the lane of the job's org.
ALTER TABLE jobs ADD lane bigint;

-- Whether the transaction's credential may still change the project. It is volatile, so that under
-- the project's lock it sees what was committed while the call waited. Whatever takes that right
-- away holds the same lock, so a claim is either freed by it or refused here.
CREATE FUNCTION may_write(org bigint, project bigint) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    RETURN EXISTS (
        SELECT FROM credentials c JOIN members m ON m.org_id = org AND m.person_id = c.person_id
        WHERE c.id = (SELECT current_credential()) AND c.revoked_at IS NULL AND org <> ALL (c.barred_orgs)
          AND (m.role <> 'member' OR (
              SELECT pm.role = 'editor' FROM project_members pm
              WHERE pm.org_id = org AND pm.project_id = project AND pm.person_id = m.person_id)));
END
$$;

CREATE OR REPLACE FUNCTION end_credential_claims() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    only_orgs bigint[] := CASE WHEN NEW.revoked_at IS NULL THEN NEW.barred_orgs END;
    org_before bigint := current_org();
    person_before bigint := current_person();
    reached record;
BEGIN
    IF NEW.kind = 'login' OR NEW.scope = 'read' OR OLD.revoked_at IS NOT NULL OR only_orgs = '{}' THEN
        RETURN NULL;
    END IF;
    -- A session's first claim in a project commits with its seat, so the seats don't yet show it.
    PERFORM set_config('crewlist.person', NEW.person_id::text, true);
    FOR reached IN
        SELECT r.org_id, array_agg(r.id) AS projects FROM reachable(OLD) r
        WHERE only_orgs IS NULL OR r.org_id = ANY (only_orgs) GROUP BY 1 ORDER BY 1
    LOOP
        PERFORM switch_org(reached.org_id);
        PERFORM FROM heads WHERE org_id = reached.org_id AND project_id = ANY (reached.projects)
        ORDER BY project_id FOR NO KEY UPDATE;
    END LOOP;
    PERFORM switch_org(org_before), set_config('crewlist.person', coalesce(person_before::text, ''), true);

    PERFORM close_sessions(
        ARRAY(SELECT id FROM sessions WHERE credential_id = NEW.id AND lease_until > clock()), only_orgs);
    RETURN NULL;
END
$$;

-- Ends a person's claims in the projects that they may no longer change, and notes them as departed
-- from those that they no longer see. It runs at commit, so a membership that is taken away and
-- given again in one transaction costs nothing.
CREATE OR REPLACE FUNCTION end_member_claims() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    before bigint := switch_org(OLD.org_id);
    -- NULL for a row of members. A plain member's projects each have a row of their own.
    only_project bigint := to_jsonb(OLD) ->> 'project_id';
    lost record;
BEGIN
    FOR lost IN
        SELECT h.project_id, pm.role IS NULL AS is_out_of_sight FROM heads h
        LEFT JOIN project_members pm
            ON pm.org_id = h.org_id AND pm.project_id = h.project_id AND pm.person_id = OLD.person_id
        WHERE h.org_id = OLD.org_id AND h.project_id = coalesce(only_project, h.project_id)
          AND OLD.role <> 'member' AND pm.role IS DISTINCT FROM 'editor'
          AND NOT EXISTS (
              SELECT FROM members m
              WHERE m.org_id = h.org_id AND m.person_id = OLD.person_id AND m.role <> 'member')
        ORDER BY 1
    LOOP
        PERFORM void_claims(OLD.org_id, lost.project_id, NULL, OLD.person_id, NULL);
        UPDATE heads SET departed = departed || OLD.person_id, next_lapse = clock()
        WHERE org_id = OLD.org_id AND project_id = lost.project_id AND lost.is_out_of_sight;
    END LOOP;
    PERFORM switch_org(before);
    RETURN NULL;
END
$$;

CREATE OR REPLACE FUNCTION queue_deliveries() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- A webhook that is being deleted is skipped, since its deleter may be waiting for this project.
    WITH listening AS (
        SELECT id FROM webhooks
        WHERE org_id = NEW.org_id AND disabled_reason IS NULL
          AND coalesce(project_id, NEW.project_id) = NEW.project_id
        FOR KEY SHARE SKIP LOCKED
    ), queued AS (
        INSERT INTO deliveries (org_id, webhook_id, project_id, seq)
        SELECT NEW.org_id, listening.id, NEW.project_id, e.seq
        FROM listening, events e
        WHERE e.org_id = NEW.org_id AND e.project_id = NEW.project_id
          AND e.seq > OLD.last_event AND e.seq <= NEW.last_event
          -- An imported history did not happen here.
          AND e.body -> 'actor' ->> 'is' <> 'imported'
        ORDER BY e.seq
        RETURNING id, webhook_id
    )
    INSERT INTO jobs (org_id, lane, kind, payload)
    SELECT NEW.org_id, webhook_id, 'webhook', to_jsonb(id) FROM queued;
    RETURN NULL;
END
$$;

-- The audit log tells who made what is stored. Row-level security holds the tables' owner too, so
-- it is read org by org.
DO $$
DECLARE
    org bigint;
BEGIN
    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        -- An entry gives a token's name and owner, and was written just after it.
        UPDATE credentials c
        SET made_by = array_remove(ARRAY[made.person_id], NULL),
            made_with = CASE made.credential_kind WHEN 'token' THEN ARRAY[made.credential_id] ELSE '{}' END
        FROM (
            SELECT DISTINCT ON (t.id) t.id, a.person_id, a.credential_id, a.credential_kind
            FROM audit_log a
            JOIN credentials t ON t.kind = 'token' AND t.name = a.target
             AND a.at BETWEEN t.created_at AND t.created_at + interval '1 minute'
            JOIN people owner ON owner.id = t.person_id
            WHERE a.org_id = org AND a.action = 'token.create' AND a.credential_id IS DISTINCT FROM t.id
              AND CASE WHEN owner.service_org = org THEN a.details ->> 'for' = owner.name
                       ELSE a.person_id = owner.id OR a.details ->> 'for' = owner.email END
            ORDER BY t.id, a.at) made
        WHERE c.id = made.id;
    END LOOP;

    LOOP
        UPDATE credentials c
        SET made_by = ARRAY(SELECT DISTINCT unnest(c.made_by || maker.made_by)),
            made_with = ARRAY(SELECT DISTINCT unnest(c.made_with || maker.made_with))
        FROM credentials heir, unnest(heir.made_with) AS earlier (id) JOIN credentials maker USING (id)
        WHERE heir.id = c.id AND NOT (heir.made_by @> maker.made_by AND heir.made_with @> maker.made_with);
        EXIT WHEN NOT FOUND;
    END LOOP;

    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        WITH entries AS (
            SELECT a.action, a.target, a.details ->> 'id' AS webhook,
                   a.person_id || coalesce(t.made_by, '{}') AS made_by,
                   array_remove(t.id || t.made_with, NULL) AS made_with,
                   a.target <> lag(a.target) OVER (PARTITION BY a.details ->> 'id' ORDER BY a.seq) AS moved
            FROM audit_log a LEFT JOIN credentials t ON t.id = a.credential_id AND t.kind = 'token'
            WHERE a.org_id = org AND a.action IN ('webhook.create', 'webhook.update', 'invitation.create')
        ), invited AS (
            UPDATE invitations i SET made_by = e.made_by, made_with = e.made_with FROM entries e
            WHERE i.org_id = org AND e.action = 'invitation.create' AND e.target = i.email
              AND e.made_by[1] = i.invited_by
        ), aimed AS (
            SELECT * FROM entries WHERE action = 'webhook.create' OR (action = 'webhook.update' AND moved)
        )
        UPDATE webhooks w
        SET made_by = ARRAY(SELECT DISTINCT unnest(e.made_by) FROM aimed e WHERE e.webhook = w.id::text),
            made_with = ARRAY(SELECT DISTINCT unnest(e.made_with) FROM aimed e WHERE e.webhook = w.id::text)
        WHERE w.org_id = org;

        UPDATE jobs j SET lane = d.webhook_id FROM deliveries d
        WHERE j.org_id = org AND j.kind = 'webhook' AND d.org_id = org AND j.payload = to_jsonb(d.id);

        UPDATE heads h SET departed = gone.people, next_lapse = clock()
        FROM (
            SELECT i.project_id, array_agg(i.person) AS people
            FROM (SELECT DISTINCT project_id, substr(assignee, 8)::bigint AS person FROM items
                  WHERE org_id = org AND assignee LIKE 'person:%') i
            WHERE NOT EXISTS (
                    SELECT FROM members m WHERE m.org_id = org AND m.person_id = i.person AND m.role <> 'member')
              AND NOT EXISTS (
                    SELECT FROM project_members m
                    WHERE m.org_id = org AND m.project_id = i.project_id AND m.person_id = i.person)
            GROUP BY 1) gone
        WHERE h.org_id = org AND h.project_id = gone.project_id;
    END LOOP;
    PERFORM switch_org(NULL);
END
$$;
