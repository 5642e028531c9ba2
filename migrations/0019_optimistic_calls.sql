-- A call that rests on what its node remembers, and has that checked by the statement that saves it.

ALTER TABLE heads
    -- Names this state of the project. Every write gives it a random new one, so a state that a
    -- restore or a failover has undone is never taken for a later one with the same event number.
    ADD stamp bigint NOT NULL DEFAULT new_id(),
    -- The last few stamps, each followed by the ids of the items that the next write changed,
    -- and by -1 if it was a transaction, which may have changed more.
    ADD trail bigint[] NOT NULL DEFAULT '{}';

-- Calls that share a statement have different credentials.
CREATE FUNCTION current_callers() RETURNS bigint[] LANGUAGE sql STABLE AS $$
    SELECT NULLIF(current_setting('crewlist.callers', true), '')::bigint[]
$$;
ALTER POLICY own ON replies USING (
    credential_id = ANY ((SELECT current_callers() || current_credential())::bigint[]) OR (SELECT sweeping()));

-- Changes with anything that a call reads of its session.
CREATE FUNCTION session_mark(s sessions) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT hash_record_extended(
        ROW(s.term, s.transport, s.watch, s.briefed, s.briefings, s.last_project, s.seat_projects), 0)
$$;

-- What a node believes of one caller. It follows store::project::optimistic::check::Belief.
CREATE TYPE belief AS (
    credential bigint, standing text[], expires_at timestamptz, session integer, mark bigint,
    cursor bigint, listed boolean, instructed integer, inbox jsonb, last_tick timestamptz,
    retry bytea, at timestamptz, arrives_by timestamptz
);

-- What was found of a caller. All but `session` are NULL for one that is not admitted as believed.
CREATE TYPE finding AS (session integer, is_same boolean, is_repeat boolean, is_due boolean);

-- The project as it is now, for a node that knows the state `known` or, with NULL, nothing. It adds
-- the seat of the session `reader`, and the item `subject`. Being stable, it sees one state throughout.
CREATE FUNCTION project_since(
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
        'follows', known_at IS NOT NULL, 'seat', seat,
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

-- Binds the statement to the org, and says whether a node's beliefs hold. The rest of the statement
-- reads or writes only if they do. Where one is wrong, it gives what is right.
--
-- `pinned` makes the project's state `known` one of the beliefs. `changes` takes the project's lock,
-- under which the callers' rights are then read. `movers` is NULL if nothing is to be written, and
-- else has the sessions whose seats are. The locks come in a call's order, but for the retry keys,
-- which are never waited for. `beliefs` are in the order of their sessions. `reader` and `subject`
-- are for `project_since`.
--
-- Setting a statement up costs more than running it, so the usual path has as few as it can, however
-- many callers there are.
CREATE FUNCTION check_beliefs(
    org bigint, project bigint, known bigint, known_event bigint, pinned boolean, changes boolean,
    movers integer[], callers bigint[], lease interval, reader integer, subject integer, beliefs json,
    OUT holds boolean, OUT checked_at timestamptz, OUT is_current boolean, OUT needs_lock boolean,
    OUT project_now json, OUT callers_now json[]
) LANGUAGE plpgsql AS $$
DECLARE
    ignored text := set_config('crewlist.org', org::text, true) || set_config('crewlist.callers', callers::text, true);
    keys_are_busy boolean;
    findings finding[];
    f finding;
BEGIN
    IF changes THEN
        PERFORM FROM heads WHERE org_id = org AND project_id = project AND stamp = known FOR NO KEY UPDATE;
    END IF;
    IF movers IS NOT NULL AND (FOUND OR NOT changes) THEN
        SELECT ARRAY(
                   SELECT session_id FROM seats
                   WHERE org_id = org AND project_id = project AND session_id = ANY (movers) FOR NO KEY UPDATE),
               EXISTS (
                   SELECT FROM json_populate_recordset(NULL::belief, beliefs) b
                   WHERE NOT pg_try_advisory_xact_lock(hashtextextended(encode(b.retry, 'hex'), b.credential)))
        INTO movers, keys_are_busy;
    END IF;

    -- Behind a pooler that loses a connection's role, only a transaction is confined. A credential whose
    -- time of use is due to be written is left to `authorise`. A node tells the time from its last
    -- check, and so is a little behind.
    IF callers = '{}' THEN
        SELECT (h.stamp = known) IS TRUE, (h.next_lapse <= clock() OR NOT row_security_active('heads'::regclass)) IS TRUE,
               '{}', clock()
        INTO is_current, needs_lock, findings, checked_at
        FROM (SELECT) one LEFT JOIN heads h ON h.org_id = org AND h.project_id = project;
    ELSE
        SELECT (h.stamp = known) IS TRUE,
               (h.next_lapse <= clock() OR keys_are_busy OR NOT row_security_active('heads'::regclass)) IS TRUE,
               ARRAY(
            SELECT ROW(b.session, it.is_same, it.is_repeat, it.is_due)::finding
            FROM json_populate_recordset(NULL::belief, beliefs) b LEFT JOIN LATERAL (
                SELECT (session_mark(s), seat.cursor, seat.listed, seat.instructed, seat.inbox, seat.last_tick)
                           IS NOT DISTINCT FROM (b.mark, b.cursor, b.listed, b.instructed, b.inbox, b.last_tick)
                           AND (b.at IS NULL OR clock() BETWEEN b.at AND b.arrives_by) AS is_same,
                       EXISTS (SELECT FROM replies WHERE credential_id = b.credential AND key = b.retry OFFSET 0) AS is_repeat,
                       s.lease_until < clock() + lease AS is_due
                FROM credentials c, people p, reachable(c) r, sessions s, seats seat
                WHERE c.id = b.credential AND c.revoked_at IS NULL AND p.id = c.person_id
                  AND r.org_id = org AND r.id = project
                  AND s.id = b.session AND s.credential_id = b.credential
                  AND seat.org_id = org AND seat.project_id = project AND seat.session_id = b.session
                  AND least(c.expires_at, b.expires_at, s.lease_until, c.last_used_at + interval '5 minutes') > clock()
                  AND b.standing = ARRAY[
                      p.name, p.time_zone, c.scope, r.org_slug, r.slug, r.name, r.org_role,
                      r.archived::text, r.viewer::text, r.calls_per_minute::text]
                OFFSET 0) it ON true
            WHERE (it.is_same AND NOT it.is_repeat AND NOT it.is_due) IS NOT TRUE), clock()
        INTO is_current, needs_lock, findings, checked_at
        FROM (SELECT) one LEFT JOIN heads h ON h.org_id = org AND h.project_id = project;
    END IF;

    -- Nothing is written without its locks, which have been taken once the keys have been tried.
    holds := NOT needs_lock AND (is_current OR NOT pinned) AND (movers IS NULL OR keys_are_busy IS NOT NULL);
    IF holds AND findings = '{}' THEN
        RETURN;
    END IF;

    FOREACH f IN ARRAY findings LOOP
        -- As in hear_session, which is left to wait for a busy row, since it holds no project.
        IF f.is_due THEN
            UPDATE sessions SET lease_until = clock() + lease * 1.005, heard_at = clock(), heard_on = clock()
            WHERE id = (SELECT id FROM sessions WHERE id = f.session FOR NO KEY UPDATE SKIP LOCKED)
              AND lease_until > clock();
            f.is_same := CASE WHEN FOUND THEN f.is_same END;
        END IF;
        CONTINUE WHEN f.is_same AND NOT f.is_repeat;
        holds := false;
        callers_now := callers_now || json_build_object(
            'id', f.session, 'is_repeat', f.is_repeat IS TRUE, 'admitted', (
                SELECT json_build_object('session', s, 'mark', session_mark(s), 'seat', seat)
                FROM sessions s, seats seat
                WHERE f.is_same IS NOT NULL AND s.id = f.session
                  AND seat.org_id = org AND seat.project_id = project AND seat.session_id = f.session));
    END LOOP;

    -- After the seats, so that no cursor is ahead of it.
    IF pinned AND NOT is_current AND NOT needs_lock THEN
        project_now := project_since(org, project, known, known_event, reader, subject);
        needs_lock := project_now IS NULL;
    END IF;
    IF movers IS NULL OR NOT holds THEN
        ignored := set_config('synchronous_commit', 'off', true);
    END IF;
    checked_at := clock();
END
$$;
