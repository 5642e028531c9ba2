-- Sessions, and what a project holds: items, their order and terms, and the event log.

-- One agent's conversation. It is global, since it may work in projects of several orgs.
CREATE TABLE sessions (
    -- The public id. It is random, and grants nothing.
    id integer PRIMARY KEY,
    credential_id bigint NOT NULL REFERENCES credentials ON DELETE CASCADE,
    -- A digest of whatever the client names the conversation by.
    key bytea NOT NULL,
    kind text NOT NULL CHECK (kind IN ('own', 'shared', 'handed')),
    agent text NOT NULL,
    -- For a handed session, the shared one whose call began it.
    origin integer,
    transport text,
    checkout text,
    branch text,
    -- The lease covers all of the session's claims. A claim stands only in the term that made it.
    term integer NOT NULL DEFAULT 1,
    lease_until timestamptz NOT NULL,
    heard_at timestamptz NOT NULL DEFAULT clock(),
    -- For the sweep. It changes once a day, so renewing a lease touches no index.
    heard_on date NOT NULL DEFAULT clock(),
    briefed boolean NOT NULL,
    last_project bigint,
    -- Where it has seats, pair by pair.
    seat_orgs bigint[] NOT NULL DEFAULT '{}',
    seat_projects bigint[] NOT NULL DEFAULT '{}',
    started_at timestamptz NOT NULL DEFAULT clock(),
    UNIQUE (credential_id, key)
) WITH (fillfactor = 70);
CREATE INDEX ON sessions (heard_on);

-- The Mcp-Session-Id values that are in use.
CREATE TABLE transports (
    credential_id bigint NOT NULL REFERENCES credentials ON DELETE CASCADE,
    id text NOT NULL,
    client text NOT NULL,
    used_on date NOT NULL DEFAULT clock(),
    PRIMARY KEY (credential_id, id)
);
CREATE INDEX ON transports (used_on);

-- First replies, kept for a day for retries. A key is unique for its credential across orgs, so
-- this one table is fenced by credential.
CREATE TABLE replies (
    credential_id bigint NOT NULL,
    key bytea NOT NULL,
    request bytea NOT NULL,
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    reply text NOT NULL,
    at timestamptz NOT NULL,
    PRIMARY KEY (credential_id, key)
);
CREATE INDEX ON replies (at);
ALTER TABLE replies ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
CREATE POLICY own ON replies USING (credential_id = (SELECT current_credential()) OR (SELECT sweeping()));

-- A project's counters and lists. Locking this row is taking the project's lock.
CREATE TABLE heads (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    last_event bigint NOT NULL DEFAULT 0,
    key_seed bigint NOT NULL DEFAULT new_id(),
    keys_used integer NOT NULL DEFAULT 0,
    -- No claim lapses before this. Until then, nobody has to look at a lease.
    next_lapse timestamptz,
    -- Each is a lists::List. Every call needs them all, and there are at most 26.
    lists jsonb NOT NULL DEFAULT '[
        {"letter": "B", "name": "backlog", "open": 0, "done": 0},
        {"letter": "R", "name": "requests", "open": 0, "done": 0},
        {"letter": "Q", "name": "questions", "open": 0, "done": 0}]',
    PRIMARY KEY (org_id, project_id),
    FOREIGN KEY (org_id, project_id) REFERENCES projects (org_id, id) ON DELETE CASCADE
) WITH (fillfactor = 50);
CREATE INDEX ON heads (next_lapse) WHERE next_lapse IS NOT NULL;
CALL protect('heads');
CREATE POLICY sweep ON heads FOR SELECT USING ((SELECT sweeping()));

CREATE TABLE seats (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    session_id integer NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- The last event that the session was told of.
    cursor bigint NOT NULL,
    -- Whether it has had the whole list picture.
    listed boolean NOT NULL DEFAULT false,
    PRIMARY KEY (org_id, project_id, session_id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CREATE INDEX ON seats (session_id);
CALL protect('seats');

CREATE TABLE sections (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    list text COLLATE "C" NOT NULL,
    name_key text COLLATE "C" NOT NULL,
    name text NOT NULL,
    rank bytea NOT NULL,
    PRIMARY KEY (org_id, project_id, list, name_key),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CALL protect('sections');

CREATE TABLE views (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    name_key text COLLATE "C" NOT NULL,
    view jsonb NOT NULL,
    PRIMARY KEY (org_id, project_id, name_key),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CALL protect('views');

-- The columns follow lists::Item, which says what each means. An empty array or object is stored
-- as NULL, which costs nothing to send or to read.
CREATE TABLE items (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    id integer NOT NULL,
    serial integer NOT NULL,
    list text COLLATE "C" NOT NULL,
    section text,
    place bytea NOT NULL,
    parent integer,
    title text NOT NULL,
    fields jsonb,
    -- Empty for nobody.
    assignee text COLLATE "C" NOT NULL,
    needs text[],
    question jsonb,
    version integer NOT NULL,
    version_author integer,
    version_base integer NOT NULL,
    claim jsonb,
    done jsonb,
    review text,
    deleted_with integer,
    notes integer NOT NULL,
    last_note integer NOT NULL,
    summary text,
    added_by bigint,
    added_at timestamptz NOT NULL,
    changed_at timestamptz NOT NULL,
    waits_on text[],
    reserved_for integer,
    open_subtasks integer NOT NULL,
    done_subtasks integer NOT NULL,
    had_subtasks boolean NOT NULL,
    was_needed boolean NOT NULL,
    -- The rest repeat the above for queries.
    need_ids integer[],
    -- open, done or deleted. A CHECK would be parsed and planned again for every write.
    state text COLLATE "C" NOT NULL,
    holder integer,
    prio smallint NOT NULL,
    ready boolean NOT NULL,
    waiting boolean NOT NULL,
    offered boolean NOT NULL,
    -- Open, and for someone.
    assigned boolean NOT NULL,
    -- Whose agent ticked it, while it waits for review.
    ticked_for bigint,
    PRIMARY KEY (org_id, project_id, id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 85);
-- Each query's condition implies exactly one of these, so that no statistics, however stale or
-- skewed by other tenants, can lead the planner to scan a project.
CREATE INDEX items_open ON items (org_id, project_id, list, place) WHERE state = 'open';
CREATE INDEX items_done ON items (org_id, project_id, list, place) WHERE state = 'done';
CREATE INDEX items_deleted ON items (org_id, project_id, list, place) WHERE state = 'deleted';
CREATE INDEX items_ready ON items (org_id, project_id, list, place) WHERE ready;
CREATE INDEX items_waiting ON items (org_id, project_id, list, place) WHERE waiting;
CREATE INDEX items_claimed ON items (org_id, project_id, list, place) WHERE holder IS NOT NULL;
CREATE INDEX items_to_review ON items (org_id, project_id, list, place) WHERE review = 'pending';
CREATE INDEX items_ticked_for ON items (org_id, project_id, ticked_for, list, place) WHERE ticked_for IS NOT NULL;
CREATE INDEX items_assigned ON items (org_id, project_id, assignee, list, place) WHERE assigned;
CREATE INDEX items_offered ON items (org_id, project_id, assignee, prio, place) WHERE offered;
CREATE INDEX items_subtasks ON items (org_id, project_id, parent, place) WHERE parent IS NOT NULL;
CREATE STATISTICS items_tenant (dependencies) ON org_id, project_id FROM items;
CALL protect('items');

-- The tables from here on get many rows in one call, and a foreign key would be checked for each.
-- purge_project does what their cascades would.

-- The other direction of items.needs.
CREATE TABLE dependents (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    need integer NOT NULL,
    item integer NOT NULL,
    PRIMARY KEY (org_id, project_id, need, item)
);
CALL protect('dependents');

CREATE TABLE notes (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    item integer NOT NULL,
    number integer NOT NULL,
    summary text NOT NULL,
    body text NOT NULL,
    author jsonb NOT NULL,
    at timestamptz NOT NULL,
    PRIMARY KEY (org_id, project_id, item, number)
);
CALL protect('notes');

-- Searches go through this b-tree, since GIN indexes are not used under row-level security.
CREATE TABLE terms (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    serial integer NOT NULL,
    item integer NOT NULL,
    term text COLLATE "C" NOT NULL,
    PRIMARY KEY (org_id, project_id, term, serial) INCLUDE (item)
);
CALL protect('terms');

-- Where imported items came from.
CREATE TABLE origins (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    origin bytea NOT NULL,
    item integer NOT NULL,
    PRIMARY KEY (org_id, project_id, origin)
);
CALL protect('origins');

CREATE TABLE events (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    seq bigint NOT NULL,
    at timestamptz NOT NULL,
    item integer,
    session_id integer,
    audience integer[],
    verb text COLLATE "C" NOT NULL,
    -- The version of the form that body is in.
    form smallint NOT NULL,
    body jsonb NOT NULL,
    PRIMARY KEY (org_id, project_id, seq)
);
CREATE INDEX events_of_item ON events (org_id, project_id, item, seq) WHERE item IS NOT NULL;
CREATE STATISTICS events_tenant (dependencies) ON org_id, project_id FROM events;
CALL protect('events');

-- Binds the transaction to an org, and gives the one that it was bound to.
CREATE FUNCTION switch_org(org bigint) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    before bigint := current_org();
BEGIN
    PERFORM set_config('crewlist.org', coalesce(org::text, ''), true);
    RETURN before;
END
$$;

CREATE FUNCTION seed_project() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO heads (org_id, project_id) VALUES (NEW.org_id, NEW.id);
    RETURN NULL;
END
$$;
CREATE TRIGGER seed AFTER INSERT ON projects FOR EACH ROW EXECUTE FUNCTION seed_project();

CREATE FUNCTION purge_project() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    before bigint := switch_org(OLD.org_id);
    part text;
BEGIN
    FOREACH part IN ARRAY ARRAY['dependents', 'notes', 'terms', 'origins', 'events'] LOOP
        EXECUTE format('DELETE FROM %I WHERE org_id = $1 AND project_id = $2', part)
        USING OLD.org_id, OLD.project_id;
    END LOOP;
    PERFORM switch_org(before);
    RETURN NULL;
END
$$;
CREATE TRIGGER purge AFTER DELETE ON heads FOR EACH ROW EXECUTE FUNCTION purge_project();

-- Takes a call's locks in their order (retry key, project, seat, session) and reads what every
-- call needs, in one round trip. Each statement here sees what committed before it began, so
-- what is read after a lock is current.
--
-- It runs for every call, and PL/pgSQL sets up each expression again in each transaction, so the
-- usual path has as few as it can.
CREATE FUNCTION enter_project(
    org bigint, project bigint, writes boolean, session integer, session_changes boolean, retry bytea,
    OUT now timestamptz, OUT last_event bigint, OUT key_seed bigint, OUT keys_used integer,
    OUT next_lapse timestamptz, OUT lists jsonb, OUT cursor bigint, OUT listed boolean,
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
        SELECT h.last_event, h.key_seed, h.keys_used, h.next_lapse, h.lists
        INTO last_event, key_seed, keys_used, next_lapse, lists
        FROM heads h WHERE h.org_id = org AND h.project_id = project FOR NO KEY UPDATE;
    ELSE
        -- A read with no news to hear locks nothing, and so has nothing to flush to the disk.
        SELECT h.last_event, h.key_seed, h.keys_used, h.next_lapse, h.lists, s.cursor, s.listed,
               set_config('statement_timeout', '20s', true)
        INTO last_event, key_seed, keys_used, next_lapse, lists, cursor, listed, ignored
        FROM heads h LEFT JOIN seats s
            ON s.org_id = org AND s.project_id = project AND s.session_id = session
           AND s.cursor = h.last_event AND NOT session_changes
        WHERE h.org_id = org AND h.project_id = project;
    END IF;

    IF FOUND AND session IS NOT NULL AND cursor IS NULL THEN
        LOOP
            SELECT s.cursor, s.listed INTO cursor, listed FROM seats s
            WHERE s.org_id = org AND s.project_id = project AND s.session_id = session FOR NO KEY UPDATE;
            EXIT WHEN FOUND;
            INSERT INTO seats (org_id, project_id, session_id, cursor)
            VALUES (org, project, session, last_event) ON CONFLICT DO NOTHING;
        END LOOP;
        IF session_changes THEN
            UPDATE sessions SET
                last_project = CASE WHEN kind <> 'shared' THEN project END,
                seat_orgs = CASE WHEN project = ANY (seat_projects) THEN seat_orgs ELSE seat_orgs || org END,
                seat_projects = CASE WHEN project = ANY (seat_projects) THEN seat_projects ELSE seat_projects || project END
            WHERE id = session;
        END IF;
        IF cursor > last_event THEN
            SELECT h.last_event, h.key_seed, h.keys_used, h.next_lapse, h.lists
            INTO last_event, key_seed, keys_used, next_lapse, lists
            FROM heads h WHERE h.org_id = org AND h.project_id = project;
        END IF;
    END IF;
    now := clock();
END
$$;

-- Finds a session by its key or its id, and renews its lease. A lease that has lapsed is not
-- revived: the session goes on in a new term, in which its old claims no longer stand.
CREATE FUNCTION hear_session(
    credential bigint, by_key bytea, by_id integer, lease interval, through text
) RETURNS SETOF sessions LANGUAGE plpgsql AS $$
DECLARE
    s sessions;
BEGIN
    IF by_key IS NOT NULL THEN
        SELECT * INTO s FROM sessions WHERE credential_id = credential AND key = by_key;
    ELSE
        SELECT * INTO s FROM sessions WHERE id = by_id;
    END IF;
    IF s.credential_id IS DISTINCT FROM credential THEN
        RETURN;
    END IF;
    -- A lease is written half a percent long, so that calls in quick succession need not write it,
    -- and without waiting for the disk: whatever commits later flushes it too.
    IF s.lease_until < clock() + lease OR coalesce(through, s.transport) IS DISTINCT FROM s.transport THEN
        PERFORM set_config('synchronous_commit', 'off', true);
        UPDATE sessions SET
            term = term + (lease_until <= clock())::integer, lease_until = clock() + lease * 1.005,
            heard_at = clock(), heard_on = clock(), transport = coalesce(through, transport)
        WHERE id = s.id RETURNING * INTO s;
    END IF;
    RETURN NEXT s;
END
$$;

-- Marks claims as over, by giving them a term that no lease has: -1 for one item's, else 0. Whoever
-- enters the project next logs and frees them before anything else. A NULL narrows nothing. True
-- if there were any.
CREATE FUNCTION void_claims(
    org bigint, project bigint, holders integer[], person bigint, item integer
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    before bigint := switch_org(org);
    voided boolean;
BEGIN
    PERFORM FROM heads WHERE org_id = org AND project_id = project FOR NO KEY UPDATE;
    UPDATE items SET claim = jsonb_set(claim, '{term}', to_jsonb(CASE WHEN item IS NULL THEN 0 ELSE -1 END))
    WHERE org_id = org AND project_id = project AND holder IS NOT NULL
      AND (holders IS NULL OR holder = ANY (holders))
      AND (person IS NULL OR (claim #>> '{holder,person,id}')::bigint = person)
      AND (item IS NULL OR id = item);
    voided := FOUND;
    UPDATE heads SET next_lapse = clock() WHERE org_id = org AND project_id = project AND voided;
    PERFORM switch_org(before);
    RETURN voided;
END
$$;

-- Ends these sessions' claims, in the given orgs or else everywhere along with their leases.
-- Gives the projects that had any.
CREATE FUNCTION close_sessions(ids integer[], only_orgs bigint[], OUT org bigint, OUT project bigint)
RETURNS SETOF record LANGUAGE plpgsql AS $$
BEGIN
    FOR org, project IN
        SELECT DISTINCT seat.* FROM sessions s, unnest(s.seat_orgs, s.seat_projects) seat (o, p)
        WHERE s.id = ANY (ids) AND (only_orgs IS NULL OR seat.o = ANY (only_orgs)) ORDER BY 1, 2
    LOOP
        IF void_claims(org, project, ids, NULL, NULL) THEN
            RETURN NEXT;
        END IF;
    END LOOP;
    UPDATE sessions SET lease_until = least(lease_until, clock()) WHERE id = ANY (ids) AND only_orgs IS NULL;
END
$$;

CREATE FUNCTION end_credential_claims() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM close_sessions(
        ARRAY(SELECT id FROM sessions WHERE credential_id = NEW.id AND lease_until > clock()),
        CASE WHEN NEW.revoked_at IS NULL THEN NEW.barred_orgs END);
    RETURN NULL;
END
$$;
CREATE TRIGGER end_claims AFTER UPDATE OF revoked_at, barred_orgs ON credentials
FOR EACH ROW EXECUTE FUNCTION end_credential_claims();

-- Ends a person's claims in the org's projects that they may no longer change. It runs at commit,
-- so a membership that is taken away and given again in one transaction costs no claim.
CREATE FUNCTION end_member_claims() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    before bigint := switch_org(OLD.org_id);
    project bigint;
BEGIN
    FOR project IN
        SELECT h.project_id FROM heads h
        WHERE h.org_id = OLD.org_id AND h.next_lapse IS NOT NULL
          AND NOT EXISTS (
              SELECT FROM members m
              WHERE m.org_id = h.org_id AND m.person_id = OLD.person_id AND m.role <> 'member')
          AND NOT EXISTS (
              SELECT FROM project_members m
              WHERE m.org_id = h.org_id AND m.project_id = h.project_id
                AND m.person_id = OLD.person_id AND m.role = 'editor')
        ORDER BY 1
    LOOP
        PERFORM void_claims(OLD.org_id, project, NULL, OLD.person_id, NULL);
    END LOOP;
    PERFORM switch_org(before);
    RETURN NULL;
END
$$;
CREATE CONSTRAINT TRIGGER end_claims AFTER UPDATE OR DELETE ON members
INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION end_member_claims();
CREATE CONSTRAINT TRIGGER end_claims AFTER UPDATE OR DELETE ON project_members
INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION end_member_claims();

-- Counts what a session has not heard in these projects, looking at 1,000 events in each at most.
CREATE FUNCTION unread(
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
        INTO messages, changes FROM events e
        WHERE e.org_id = org AND e.project_id = project AND e.seq > heard AND e.seq <= heard + 1000
          AND e.session_id IS DISTINCT FROM session AND (e.audience IS NULL OR session = ANY (e.audience));
        IF messages + changes > 0 THEN
            RETURN NEXT;
        END IF;
    END LOOP;
END
$$;
