-- Notices to people, and the channels that deliver them.

-- A channel whose buttons act has a credential of its own, with no secret.
ALTER TABLE credentials
    DROP CONSTRAINT credentials_kind_check, DROP CONSTRAINT credentials_check,
    ADD CONSTRAINT credentials_kind_check CHECK (kind IN ('login', 'token', 'grant', 'channel')),
    ADD CONSTRAINT credentials_check CHECK ((digest IS NULL) = (kind IN ('grant', 'channel')));

ALTER TABLE orgs ADD titles_in_notices boolean NOT NULL DEFAULT true;
-- Signs Web Push. A new one would void every browser's subscription.
ALTER TABLE installation ADD sealed_push_key bytea;

CREATE TABLE channels (
    id bigint PRIMARY KEY DEFAULT new_id(),
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    -- It delivers only while this works: a browser's login, or its own. Mail has none.
    credential_id bigint REFERENCES credentials ON DELETE CASCADE,
    medium text NOT NULL,
    -- A digest of what tells it from the person's others of that medium.
    key bytea NOT NULL,
    sealed_address bytea,
    kinds text[] NOT NULL,
    -- Why the last delivery failed. NULL if it did not.
    failure text,
    created_at timestamptz NOT NULL DEFAULT clock(),
    UNIQUE (person_id, medium, key)
);
CREATE INDEX ON channels (credential_id);

-- What a signed-in person types in Slack, to show that both accounts are theirs.
CREATE TABLE slack_codes (
    credential_id bigint PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
    digest bytea NOT NULL UNIQUE,
    expires_at timestamptz NOT NULL
);

CREATE TABLE notice_settings (
    person_id bigint PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    muted_projects bigint[] NOT NULL DEFAULT '{}',
    -- In the person's time zone.
    quiet_from time,
    quiet_until time,
    -- When they last tapped, typed or scrolled on the board.
    touched_at timestamptz
);

-- A notice is deleted once its cause is dealt with.
CREATE TABLE notices (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    id bigint NOT NULL DEFAULT new_id(),
    kind text NOT NULL,
    -- NULL for a message.
    item integer,
    seq bigint NOT NULL,
    at timestamptz NOT NULL,
    PRIMARY KEY (org_id, project_id, person_id, id),
    UNIQUE (org_id, project_id, item, person_id, kind),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON notices (person_id);
CREATE INDEX ON notices (at);
CALL protect('notices');
CREATE POLICY sweep ON notices USING ((SELECT sweeping()));

-- What a channel shows of one project.
CREATE TABLE outboxes (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    channel_id bigint NOT NULL REFERENCES channels ON DELETE CASCADE,
    -- A notices::outbox::Outbox.
    state jsonb NOT NULL DEFAULT '{}',
    -- A job is at work on it until then.
    busy_until timestamptz,
    PRIMARY KEY (org_id, project_id, channel_id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON outboxes (channel_id);
CALL protect('outboxes');

-- Reminders by mail become a channel, and those that wait become its notices.
INSERT INTO channels (person_id, medium, key, kinds, created_at)
SELECT id, 'mail', '', '{ask}', created_at FROM people WHERE wants_reminders;
ALTER TABLE people DROP wants_reminders;

DO $$
DECLARE
    org bigint;
BEGIN
    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        WITH reminders AS (
            DELETE FROM jobs WHERE org_id = org AND kind = 'reminder'
            RETURNING (payload -> 'project')::bigint AS project, (payload -> 'person')::bigint AS person,
                      (payload ->> 'since')::timestamptz AS since
        ), mailed AS (
            SELECT r.*, c.id AS channel FROM reminders r JOIN channels c ON c.person_id = r.person
        ), noticed AS (
            INSERT INTO notices (org_id, project_id, person_id, kind, item, seq, at)
            SELECT org, project, person, 'ask', i.id, 0, i.changed_at FROM mailed, items i
            WHERE i.org_id = org AND i.project_id = project AND i.state = 'open' AND i.list IN ('Q', 'R')
              AND i.assignee = 'person:' || person AND i.changed_at >= since
            ON CONFLICT DO NOTHING
        )
        INSERT INTO jobs (org_id, kind, lane, payload)
        SELECT org, 'notices', channel, jsonb_build_object('project', project, 'channel', channel) FROM mailed;
    END LOOP;
    PERFORM switch_org(NULL);
END
$$;
