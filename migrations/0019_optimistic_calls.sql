-- A call that rests on what its node remembers, and has that checked by the statement that saves it.

ALTER TABLE heads
    -- Names this state of the project. Every write gives it a random new one, so a state that a
    -- restore or a failover has undone is never taken for a later one with the same event number.
    ADD stamp bigint NOT NULL DEFAULT new_id(),
    -- The last few stamps, each followed by the ids of the items that the next write changed.
    ADD trail bigint[] NOT NULL DEFAULT '{}';

-- Calls that share a commit have different credentials.
CREATE POLICY shared_commit ON replies FOR INSERT WITH CHECK (org_id = (SELECT current_org()));

-- Changes with anything that a call reads of its session.
CREATE FUNCTION session_mark(s sessions) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT hash_record_extended(
        ROW(s.term, s.transport, s.watch, s.briefed, s.briefings, s.last_project, s.seat_projects), 0)
$$;

-- What a node believes of one caller. It follows store::project::optimistic::check::Belief.
CREATE TYPE belief AS (
    credential bigint, standing text[], expires_at timestamptz, session integer, mark bigint,
    cursor bigint, listed boolean, instructed integer, inbox jsonb, last_tick timestamptz,
    moves_seat boolean, retry bytea, at timestamptz
);

-- The project as it is now, for a node that knows the state `known` or, with NULL, nothing. Being
-- one statement, it sees one state.
CREATE FUNCTION project_since(org bigint, project bigint, known bigint, known_event bigint, heard bigint)
RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT json_build_object(
            'stamp', h.stamp, 'last_event', h.last_event, 'key_seed', h.key_seed,
            'keys_used', h.keys_used, 'lists', h.lists, 'gate', h.gate,
            'has_instructions', h.instructions_at IS NOT NULL,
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
                ORDER BY counts_for, at LIMIT 1) IS NOT NULL,
            'follows', place IS NOT NULL,
            'items', (
                SELECT json_agg(i)
                FROM (SELECT DISTINCT id FROM unnest(h.trail[place:]) id WHERE id < 2147483648) changed,
                     LATERAL (SELECT * FROM items
                              WHERE org_id = org AND project_id = project AND id = changed.id OFFSET 0) i),
            'events', ARRAY(
                SELECT body FROM events
                WHERE org_id = org AND project_id = project AND seq > greatest(
                    h.last_event - 128, CASE WHEN place IS NULL THEN heard ELSE known_event END)
                ORDER BY seq))
        FROM heads h, array_position(h.trail, known) place
        WHERE h.org_id = org AND h.project_id = project);
END
$$;

-- Binds the statement to the org, and says whether a node's beliefs hold. The rest of the statement
-- reads or writes only if they do. Where one is wrong, it gives what is right.
--
-- `pinned` makes the project's state `known` one of the beliefs. `changes` takes the project's lock,
-- under which the callers' rights are then read. The locks come in a call's order, but for the retry
-- key, which is never waited for. `beliefs` are in the order of their sessions.
CREATE FUNCTION check_beliefs(
    org bigint, project bigint, known bigint, known_event bigint, pinned boolean, changes boolean,
    writes boolean, lease interval, beliefs json,
    OUT holds boolean, OUT checked_at timestamptz, OUT needs_lock boolean,
    OUT project_now json, OUT callers_now json[]
) LANGUAGE plpgsql AS $$
DECLARE
    ignored text := set_config('crewlist.org', org::text, true);
    b belief;
    is_current boolean;
    is_repeat boolean;
    is_same boolean;
    renews boolean;
    heard bigint := 9223372036854775807;
BEGIN
    IF changes THEN
        SELECT stamp = known, next_lapse <= clock() INTO is_current, needs_lock
        FROM heads WHERE org_id = org AND project_id = project FOR NO KEY UPDATE;
    ELSE
        SELECT stamp = known, next_lapse <= clock() INTO is_current, needs_lock
        FROM heads WHERE org_id = org AND project_id = project;
    END IF;
    -- Behind a pooler that loses a connection's role, only a transaction is confined.
    needs_lock := NOT FOUND OR needs_lock IS TRUE OR NOT row_security_active('heads'::regclass);
    holds := NOT needs_lock AND (is_current IS TRUE OR NOT pinned);

    FOR b IN SELECT * FROM json_populate_recordset(NULL::belief, beliefs) LOOP
        is_repeat := set_config('crewlist.credential', b.credential::text, true) = ''
            OR (b.retry IS NOT NULL
                AND NOT pg_try_advisory_xact_lock(hashtextextended(encode(b.retry, 'hex'), b.credential)));
        IF b.moves_seat AND holds THEN
            PERFORM FROM seats
            WHERE org_id = org AND project_id = project AND session_id = b.session FOR NO KEY UPDATE;
        END IF;

        -- A credential whose time of use is due to be written is left to `authorise`.
        SELECT (session_mark(s), seat.cursor, seat.listed, seat.instructed, seat.inbox, seat.last_tick)
                   IS NOT DISTINCT FROM (b.mark, b.cursor, b.listed, b.instructed, b.inbox, b.last_tick),
               is_repeat OR EXISTS (SELECT FROM replies WHERE credential_id = b.credential AND key = b.retry),
               s.lease_until < clock() + lease, least(heard, seat.cursor)
        INTO is_same, is_repeat, renews, heard
        FROM credentials c, people p, reachable(c) r, sessions s, seats seat
        WHERE c.id = b.credential AND c.revoked_at IS NULL AND p.id = c.person_id
          AND r.org_id = org AND r.id = project
          AND s.id = b.session AND s.credential_id = b.credential
          AND seat.org_id = org AND seat.project_id = project AND seat.session_id = b.session
          AND least(c.expires_at, b.expires_at, s.lease_until, c.last_used_at + interval '5 minutes') > clock()
          AND b.standing = ARRAY[
              p.name, p.time_zone, c.scope, r.org_slug, r.slug, r.name, r.org_role,
              r.archived::text, r.viewer::text, r.calls_per_minute::text];

        -- As in hear_session.
        IF renews THEN
            UPDATE sessions SET lease_until = clock() + lease * 1.005, heard_at = clock(), heard_on = clock()
            WHERE id = b.session AND lease_until > clock() AND session_mark(sessions) = b.mark;
            is_same := is_same AND FOUND;
            IF NOT writes THEN
                ignored := set_config('synchronous_commit', 'off', true);
            END IF;
        END IF;

        -- A node tells the time from its last check, and so is a little behind.
        CONTINUE WHEN is_same AND NOT is_repeat
            AND (b.at IS NULL OR clock() - b.at BETWEEN interval '0' AND interval '250 ms');
        holds := false;
        callers_now := callers_now || json_build_object(
            'id', b.session, 'is_repeat', is_repeat IS TRUE, 'admitted', (
                SELECT json_build_object('session', s, 'mark', session_mark(s), 'seat', seat)
                FROM sessions s, seats seat
                WHERE is_same IS NOT NULL AND s.id = b.session
                  AND seat.org_id = org AND seat.project_id = project AND seat.session_id = b.session));
    END LOOP;

    -- After the seats, so that no cursor is ahead of it.
    IF is_current IS NOT TRUE AND NOT needs_lock THEN
        project_now := project_since(org, project, known, known_event, heard);
    END IF;
    IF writes AND NOT holds THEN
        ignored := set_config('synchronous_commit', 'off', true);
    END IF;
    checked_at := clock();
END
$$;
