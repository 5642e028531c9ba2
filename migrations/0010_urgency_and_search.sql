-- Urgency that reaches what an item waits for, and search terms that know where they stand.

-- These follow lists::Derived.
ALTER TABLE items
    ADD urgency smallint NOT NULL DEFAULT 2,
    ADD urgent_waiters integer NOT NULL DEFAULT 0,
    ADD high_waiters integer NOT NULL DEFAULT 0;
DROP INDEX items_offered;
CREATE INDEX items_offered ON items (org_id, project_id, assignee, urgency, place) WHERE offered;
CREATE INDEX items_done_too_soon ON items (org_id, project_id, list, place)
WHERE done IS NOT NULL AND open_subtasks > 0;

-- Terms are made by the server, which builds the outdated ones anew as it migrates.
TRUNCATE terms;
ALTER TABLE terms
    -- A lists::terms::Part.
    ADD part integer NOT NULL,
    DROP CONSTRAINT terms_pkey,
    ADD PRIMARY KEY (org_id, project_id, term, serial, part) INCLUDE (item);
ALTER TABLE heads ADD terms_outdated boolean NOT NULL DEFAULT true;
ALTER TABLE heads ALTER terms_outdated SET DEFAULT false;

-- Up to so many of an item's subtasks, in order. Where a table was never analysed, the planner takes
-- a project for one row, and would as soon read all of it and sort, once for each parent.
CREATE FUNCTION subtasks_of(org bigint, project bigint, item integer, most bigint)
RETURNS SETOF items LANGUAGE plpgsql STABLE ROWS 10 SET enable_sort = off AS $$
BEGIN
    RETURN QUERY SELECT * FROM items
    WHERE org_id = org AND project_id = project AND parent = item ORDER BY place LIMIT most;
END
$$;

CREATE INDEX events_messages ON events (org_id, project_id, seq) WHERE verb = 'messaged';

-- Counts what a session has not heard in these projects: every message, and the changes among the
-- next 1,000 events.
CREATE OR REPLACE FUNCTION unread(
    session integer, orgs bigint[], projects bigint[],
    OUT org bigint, OUT project bigint, OUT messages bigint, OUT changes bigint
) RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
    heard bigint;
BEGIN
    FOR org, project IN SELECT * FROM unnest(orgs, projects) LOOP
        PERFORM switch_org(org);
        SELECT s.cursor INTO heard FROM seats s
        WHERE s.org_id = org AND s.project_id = project AND s.session_id = session;
        SELECT count(*) FILTER (WHERE verb = 'messaged'), count(*) FILTER (WHERE verb <> 'messaged')
        INTO messages, changes FROM (
            SELECT * FROM events
            WHERE org_id = org AND project_id = project AND seq > heard AND seq <= heard + 1000
            UNION ALL
            SELECT * FROM events
            WHERE org_id = org AND project_id = project AND seq > heard + 1000 AND verb = 'messaged'
        ) e
        WHERE e.session_id IS DISTINCT FROM session AND (e.audience IS NULL OR session = ANY (e.audience));
        IF messages + changes > 0 THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END
$$;

-- Works out the urgency of what is stored, as lists::rules::urgency does. Row-level security holds
-- the tables' owner too, so it goes project by project.
DO $$
DECLARE
    org bigint;
    project bigint;
BEGIN
    PERFORM set_config('crewlist.sweeping', 'on', true);
    CREATE TEMPORARY TABLE open_items (id integer PRIMARY KEY, prio smallint, has_prio boolean) ON COMMIT DROP;
    CREATE TEMPORARY TABLE links (source integer, target integer, is_need boolean) ON COMMIT DROP;
    CREATE INDEX ON links (source);
    FOR org, project IN SELECT org_id, project_id FROM heads LOOP
        PERFORM switch_org(org);
        UPDATE items SET urgency = prio WHERE org_id = org AND project_id = project AND prio <> 2;
        CONTINUE WHEN NOT FOUND;

        DELETE FROM open_items;
        DELETE FROM links;
        INSERT INTO open_items
        SELECT id, prio, coalesce(fields ? 'prio', false) FROM items
        WHERE org_id = org AND project_id = project AND state = 'open';
        INSERT INTO links
        SELECT parent, id, false FROM items
        WHERE org_id = org AND project_id = project AND state = 'open' AND parent IS NOT NULL
        UNION ALL
        -- A key ends in its item's id, as four digits in base 36.
        SELECT id, (
            SELECT sum((strpos('0123456789abcdefghijklmnopqrstuvwxyz', substr(need, 6 - n, 1)) - 1) * 36 ^ n)
            FROM generate_series(0, 3) n)::integer, true
        FROM items, unnest(waits_on) need WHERE org_id = org AND project_id = project AND state = 'open';
        ANALYZE open_items, links;

        WITH RECURSIVE reached (id, urgency) AS (
            SELECT id, prio FROM open_items WHERE prio <> 2
            UNION
            SELECT o.id, r.urgency FROM reached r, LATERAL (
                SELECT * FROM links WHERE source = r.id OFFSET 0) l, LATERAL (
                SELECT * FROM open_items WHERE id = l.target OFFSET 0) o
            WHERE r.urgency < 2 OR NOT (l.is_need OR o.has_prio)
        ), weighed AS (
            SELECT id, min(urgency) AS urgency FROM reached GROUP BY id
        ), facts AS (
            SELECT id, min(urgency) AS urgency, sum(urgent) AS urgent, sum(high) AS high FROM (
                SELECT id, urgency, 0 AS urgent, 0 AS high FROM weighed
                UNION ALL
                SELECT l.target, NULL, (w.urgency = 0)::integer, (w.urgency = 1)::integer
                FROM weighed w, LATERAL (SELECT * FROM links WHERE source = w.id AND is_need OFFSET 0) l
                WHERE w.urgency < 2) parts
            GROUP BY id
        ), located AS MATERIALIZED (
            SELECT f.*, (SELECT ctid FROM items WHERE org_id = org AND project_id = project AND id = f.id) AS at
            FROM facts f
        )
        UPDATE items i
        SET urgency = coalesce(f.urgency, i.urgency), urgent_waiters = f.urgent, high_waiters = f.high
        FROM located f WHERE i.ctid = f.at;
    END LOOP;
    PERFORM switch_org(NULL), set_config('crewlist.sweeping', '', true);
END
$$;
