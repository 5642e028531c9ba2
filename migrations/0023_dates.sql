-- Starts, due dates and repeats; parked sections; items that went to another project; calendar feeds.

ALTER TABLE sections ADD is_parked boolean NOT NULL DEFAULT false;

-- These follow lists::Item, and crates/store/src/project/columns.rs says how.
ALTER TABLE items
    ADD schedule jsonb,
    ADD in_parked_section boolean,
    ADD moved_to jsonb,
    ADD starts jsonb,
    ADD due_soon date,
    ADD due date,
    ADD start_day date,
    ADD alarm timestamptz;

DROP INDEX items_offered;
CREATE INDEX items_offered ON items (org_id, project_id, assignee, urgency, due_soon, place) WHERE offered;
CREATE INDEX items_due ON items (org_id, project_id, due) WHERE due IS NOT NULL;
CREATE INDEX items_starting ON items (org_id, project_id, start_day) WHERE start_day IS NOT NULL;
CREATE INDEX items_alarm ON items (org_id, project_id, alarm) WHERE alarm IS NOT NULL;

CREATE TABLE calendar_feeds (
    person_id bigint PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    -- It has no secret of its own, so the feed's opens nothing else.
    credential_id bigint NOT NULL UNIQUE REFERENCES credentials ON DELETE CASCADE,
    digest bytea NOT NULL UNIQUE
);

-- The last event before a moment, found by walking back over those since. An imported history has
-- times of its own, in no order with the rest.
CREATE FUNCTION last_event_before(org bigint, project bigint, moment timestamptz)
RETURNS bigint LANGUAGE plpgsql STABLE SET enable_sort = off AS $$
BEGIN
    RETURN coalesce((
        SELECT seq FROM events
        WHERE org_id = org AND project_id = project AND at < moment AND body #>> '{actor,is}' <> 'imported'
        ORDER BY seq DESC LIMIT 1), 0);
END
$$;

-- Of what was stored as free text, only ISO dates gain a meaning, by UTC. The server works out what
-- is soon due when it finds the alarm.
CREATE FUNCTION iso_day(typed text) RETURNS date LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE WHEN typed ~ '^(19|2[0-9])[0-9]{2}-[0-9]{2}-[0-9]{2}$' THEN typed::date END;
EXCEPTION WHEN data_exception THEN
    RETURN NULL;
END
$$;

DO $$
DECLARE
    org bigint;
BEGIN
    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        WITH days AS (
            SELECT project_id, id, iso_day(fields ->> 'due') AS due, iso_day(fields ->> 'start') AS start
            FROM items WHERE org_id = org AND fields ?| '{due,start}'
        ), moments AS (
            SELECT *, (due - 3)::timestamp AT TIME ZONE 'UTC' AS soon_at,
                   (SELECT at FROM timezone('UTC', due + time '09:00') at WHERE at > clock()) AS tell_at,
                   (SELECT at FROM timezone('UTC', start::timestamp) at WHERE at > clock()) AS start_at
            FROM days
        )
        UPDATE items i SET
            schedule = jsonb_build_object(
                'start', CASE WHEN start_at IS NOT NULL
                              THEN jsonb_build_object('on', jsonb_build_object('at', start_at, 'day', m.start)) END,
                'due', CASE WHEN m.due IS NOT NULL
                            THEN jsonb_build_object('day', m.due, 'soon_at', soon_at, 'tell_at', tell_at) END),
            due = CASE WHEN state = 'open' THEN m.due END,
            start_day = CASE WHEN state = 'open' AND start_at IS NOT NULL THEN m.start END,
            alarm = least(soon_at, start_at)
        FROM moments m
        WHERE (i.org_id, i.project_id, i.id) = (org, m.project_id, m.id) AND (m.due IS NOT NULL OR start_at IS NOT NULL);

        WITH RECURSIVE held (project_id, id, start) AS (
            SELECT project_id, id, schedule -> 'start' FROM items WHERE org_id = org AND schedule ->> 'start' IS NOT NULL
            UNION ALL
            SELECT held.project_id, subtask.id, held.start
            FROM held, subtasks_of(org, held.project_id, held.id, NULL) subtask
        )
        UPDATE items i SET starts = latest.start, ready = false, offered = false, waiting = state = 'open'
        FROM (SELECT DISTINCT ON (project_id, id) * FROM held ORDER BY project_id, id, start #>> '{on,day}' DESC) latest
        WHERE (i.org_id, i.project_id, i.id) = (org, latest.project_id, latest.id);

        UPDATE heads h SET next_lapse = least(next_lapse, first.alarm), stamp = new_id(), trail = '{}'
        FROM (SELECT project_id, min(alarm) AS alarm FROM items WHERE org_id = org AND alarm IS NOT NULL GROUP BY 1) first
        WHERE h.org_id = org AND h.project_id = first.project_id;
    END LOOP;
END
$$;

DROP FUNCTION iso_day;
