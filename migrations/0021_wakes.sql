-- Waking idle agents, MCP Events, and the receipts of messages between agents.

-- The events that are news for one session in particular. It follows lists::wake::Wake.
CREATE TABLE wakes (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    session_id integer NOT NULL REFERENCES sessions ON DELETE CASCADE,
    seq bigint NOT NULL,
    credential_id bigint NOT NULL,
    at timestamptz NOT NULL,
    cause jsonb NOT NULL,
    by_person boolean NOT NULL,
    -- Who has to be trusted for it to count: a person's id, or NULL if it always does.
    stranger bigint,
    found_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (org_id, project_id, session_id, seq),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON wakes (org_id, project_id, credential_id, seq) WHERE by_person;
CREATE INDEX ON wakes (found_at);
CREATE INDEX ON wakes (session_id);
CALL protect('wakes');
CREATE POLICY sweep ON wakes USING ((SELECT sweeping()));

-- The sessions whose program has asked to hear of their wakes.
CREATE TABLE sleepers (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    session_id integer NOT NULL REFERENCES sessions ON DELETE CASCADE,
    -- Its program asks again before this, unless its computer has gone.
    connected_until timestamptz NOT NULL,
    -- The rest follows lists::wake::Streak.
    nudged bigint NOT NULL DEFAULT 0,
    unattended integer NOT NULL DEFAULT 0,
    is_capped boolean NOT NULL DEFAULT false,
    PRIMARY KEY (org_id, project_id, session_id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CREATE INDEX ON sleepers (session_id);
CALL protect('sleepers');
CREATE POLICY sweep ON sleepers FOR SELECT USING ((SELECT sweeping()));

-- MCP Events, by webhook.
CREATE TABLE subscriptions (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    id text COLLATE "C" NOT NULL,
    credential_id bigint NOT NULL REFERENCES credentials ON DELETE CASCADE,
    url text NOT NULL,
    sealed_secret bytea NOT NULL,
    filter jsonb NOT NULL,
    -- Every event up to this one was acknowledged, or given up.
    cursor bigint NOT NULL,
    failures integer NOT NULL DEFAULT 0,
    -- Names the one job that sends, which keeps the order. NULL while there is nothing to send.
    sender bigint,
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (org_id, project_id, id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON subscriptions (credential_id);
CALL protect('subscriptions');
CREATE POLICY sweep ON subscriptions USING ((SELECT sweeping()));

-- Messages between agents whose senders are yet to be told what became of them.
CREATE TABLE receipts (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    sender integer NOT NULL,
    reader integer NOT NULL,
    seq bigint NOT NULL,
    -- The reader, as a lists::Agent.
    agent jsonb NOT NULL,
    PRIMARY KEY (org_id, project_id, sender, reader, seq),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CALL protect('receipts');
CREATE POLICY sweep ON receipts FOR SELECT USING ((SELECT sweeping()));

CREATE FUNCTION has_reader_ended(r receipts) RETURNS boolean LANGUAGE sql VOLATILE AS $$
    SELECT NOT EXISTS (SELECT FROM sessions WHERE id = r.reader AND lease_until > clock())
       AND NOT EXISTS (
           SELECT FROM sleepers
           WHERE org_id = r.org_id AND project_id = r.project_id AND session_id = r.reader
             AND connected_until > clock())
$$;

-- A lists::Reception, as things stand. What the program has only fetched may never be shown.
CREATE FUNCTION reception(r receipts) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce((
        SELECT CASE WHEN inbox -> 'messages' @> to_jsonb(r.seq) THEN 'unknown' WHEN cursor >= r.seq THEN 'heard' END
        FROM seats WHERE org_id = r.org_id AND project_id = r.project_id AND session_id = r.reader), 'unheard')
$$;

-- What was logged before this release wakes nobody.
DO $$
DECLARE
    org bigint;
BEGIN
    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        INSERT INTO log_cursors (org_id, project_id, reader, subscriber, seq)
        SELECT org, project_id, 'wakes', 0, last_event FROM heads WHERE org_id = org;
    END LOOP;
    PERFORM switch_org(NULL);
END
$$;
