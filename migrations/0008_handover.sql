-- What one session passes on to the next: earlier tries at a task, what people said and who has
-- heard it, and a project's gate and standing instructions.

-- These follow lists::Item.
ALTER TABLE items
    ADD interruptions jsonb,
    ADD reopened jsonb,
    ADD reopened_needs text[],
    ADD had_persons_note boolean NOT NULL DEFAULT false,
    ADD held_needs jsonb;

ALTER TABLE heads
    -- A lists::Gate.
    ADD gate text NOT NULL DEFAULT 'off',
    -- When the standing instructions were written. NULL if there are none to load.
    ADD instructions_at timestamptz;

-- How often it has been told the rules, which is once more after each compaction.
ALTER TABLE sessions ADD briefings integer NOT NULL DEFAULT 0;

ALTER TABLE seats
    -- The session's briefings when it was last given this project's instructions.
    ADD instructed integer NOT NULL DEFAULT -1,
    -- A lists::news::Told: what the program has fetched, and may not have shown the agent yet.
    ADD inbox jsonb;

-- Apart from heads, whose row every write copies.
CREATE TABLE instructions (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    -- A lists::Instructions.
    body jsonb NOT NULL,
    PRIMARY KEY (org_id, project_id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CALL protect('instructions');

-- The notes by people that each session has been shown.
CREATE TABLE heard_notes (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    session_id integer NOT NULL,
    item integer NOT NULL,
    number integer NOT NULL,
    PRIMARY KEY (org_id, project_id, session_id, item, number),
    FOREIGN KEY (org_id, project_id, session_id) REFERENCES seats ON DELETE CASCADE
);
CALL protect('heard_notes');

-- A person's latest answer to each question, and their tick of each request.
CREATE TABLE decisions (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    item integer NOT NULL,
    seq bigint NOT NULL,
    -- The name of the first agent that heard it.
    heard_by text,
    PRIMARY KEY (org_id, project_id, item),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX decisions_unheard ON decisions (org_id, project_id, seq) WHERE heard_by IS NULL;
CALL protect('decisions');

-- Takes a call's locks in their order (retry key, project, seat, session) and reads what every
-- call needs, in one round trip. Each statement here sees what committed before it began, so
-- what is read after a lock is current.
--
-- It runs for every call, and PL/pgSQL sets up each expression again in each transaction, so the
-- usual path has as few as it can.
DROP FUNCTION enter_project;
CREATE FUNCTION enter_project(
    org bigint, project bigint, writes boolean, session integer, session_changes boolean, retry bytea,
    OUT now timestamptz, OUT last_event bigint, OUT key_seed bigint, OUT keys_used integer,
    OUT next_lapse timestamptz, OUT lists jsonb, OUT gate text, OUT instructions_at timestamptz,
    OUT cursor bigint, OUT listed boolean, OUT instructed integer, OUT inbox jsonb,
    OUT stored_reply text, OUT stored_request bytea, OUT stored_org bigint, OUT stored_project bigint
) LANGUAGE plpgsql AS $$
DECLARE
    -- Plans are cached, and one made while a table was small must still be right when it is large.
    ignored text := set_config('enable_seqscan', 'off', true) || set_config('enable_bitmapscan', 'off', true);
BEGIN
    IF retry IS NOT NULL THEN
        ignored := pg_advisory_xact_lock(hashtextextended(encode(retry, 'hex'), current_credential()));
        SELECT r.reply, r.request, r.org_id, r.project_id
        INTO stored_reply, stored_request, stored_org, stored_project FROM replies r
        WHERE r.credential_id = current_credential() AND r.key = retry
          AND r.at + interval '24 hours' > clock();
    END IF;

    IF writes THEN
        SELECT h.last_event, h.key_seed, h.keys_used, h.next_lapse, h.lists, h.gate, h.instructions_at
        INTO last_event, key_seed, keys_used, next_lapse, lists, gate, instructions_at
        FROM heads h WHERE h.org_id = org AND h.project_id = project FOR NO KEY UPDATE;
    ELSE
        -- A read with no news to hear locks nothing, and so has nothing to flush to the disk.
        SELECT h.last_event, h.key_seed, h.keys_used, h.next_lapse, h.lists, h.gate, h.instructions_at,
               s.cursor, s.listed, s.instructed, s.inbox, set_config('statement_timeout', '20s', true)
        INTO last_event, key_seed, keys_used, next_lapse, lists, gate, instructions_at,
             cursor, listed, instructed, inbox, ignored
        FROM heads h LEFT JOIN seats s
            ON s.org_id = org AND s.project_id = project AND s.session_id = session
           AND s.cursor = h.last_event AND NOT session_changes
        WHERE h.org_id = org AND h.project_id = project;
    END IF;

    IF FOUND AND session IS NOT NULL AND cursor IS NULL THEN
        LOOP
            SELECT s.cursor, s.listed, s.instructed, s.inbox INTO cursor, listed, instructed, inbox FROM seats s
            WHERE s.org_id = org AND s.project_id = project AND s.session_id = session FOR NO KEY UPDATE;
            EXIT WHEN FOUND;
            -- A session that was handed out with a picture had the instructions in that reply.
            INSERT INTO seats (org_id, project_id, session_id, cursor, instructed)
            VALUES (org, project, session, last_event, coalesce((
                SELECT 0 FROM sessions s
                WHERE s.id = session AND s.kind = 'handed' AND s.briefed AND s.briefings = 0
                  AND s.last_project = project AND s.started_at > instructions_at), -1))
            ON CONFLICT DO NOTHING;
        END LOOP;
        IF session_changes THEN
            UPDATE sessions SET
                last_project = CASE WHEN kind <> 'shared' THEN project END,
                seat_orgs = CASE WHEN project = ANY (seat_projects) THEN seat_orgs ELSE seat_orgs || org END,
                seat_projects = CASE WHEN project = ANY (seat_projects) THEN seat_projects ELSE seat_projects || project END
            WHERE id = session;
        END IF;
        IF cursor > last_event THEN
            SELECT h.last_event, h.key_seed, h.keys_used, h.next_lapse, h.lists, h.gate, h.instructions_at
            INTO last_event, key_seed, keys_used, next_lapse, lists, gate, instructions_at
            FROM heads h WHERE h.org_id = org AND h.project_id = project;
        END IF;
    END IF;
    now := clock();
END
$$;

-- Row-level security holds the tables' owner too, so what is stored is filled in org by org.
DO $$
DECLARE
    org bigint;
BEGIN
    PERFORM set_config('crewlist.sweeping', 'on', true);
    FOR org IN SELECT DISTINCT org_id FROM heads LOOP
        PERFORM switch_org(org);

        UPDATE items i SET had_persons_note = true
        WHERE i.org_id = org AND (i.project_id, i.id) IN (
            SELECT project_id, item FROM notes WHERE org_id = org AND author ->> 'is' = 'person');

        UPDATE items i SET done = i.done || '{"verdict": "check_failed"}'
        FROM ticks t
        WHERE i.org_id = org AND t.org_id = org AND (t.project_id, t.item) = (i.project_id, i.id)
          AND t.verdict = 0 AND i.done IS NOT NULL;

        -- The decisions that their asker has yet to hear.
        INSERT INTO decisions (org_id, project_id, item, seq)
        SELECT org, i.project_id, i.id, (i.done ->> 'seq')::bigint FROM items i
        WHERE i.org_id = org AND i.state = 'done' AND i.list IN ('Q', 'R')
          AND i.done #>> '{by,is}' = 'person' AND EXISTS (
              SELECT FROM events e JOIN seats s USING (org_id, project_id, session_id)
              WHERE e.org_id = org AND e.project_id = i.project_id AND e.item = i.id
                AND e.verb = 'added' AND s.cursor < (i.done ->> 'seq')::bigint);
    END LOOP;
    PERFORM switch_org(NULL), set_config('crewlist.sweeping', '', true);
END
$$;
