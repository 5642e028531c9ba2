-- Second factors, an org's own sign-in, and its rules on who and what gets in.

CREATE TABLE passkeys (
    id bigint PRIMARY KEY DEFAULT new_id(),
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    -- What the authenticator calls it.
    handle bytea NOT NULL UNIQUE,
    name text NOT NULL,
    -- A webauthn_rs::Passkey: the public key and its counter.
    body jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock(),
    last_used_at timestamptz
);
CREATE INDEX ON passkeys (person_id);

CREATE TABLE totp_keys (
    person_id bigint PRIMARY KEY REFERENCES people ON DELETE CASCADE,
    sealed_key bytea NOT NULL,
    -- The login that is setting it up, and alone may see it. It is no factor until this is NULL.
    offered_to bigint REFERENCES credentials ON DELETE CASCADE,
    -- The time step of the last code that was taken. No code up to it is taken again.
    last_step bigint NOT NULL DEFAULT 0
);
CREATE INDEX ON totp_keys (offered_to);

CREATE TABLE recovery_codes (
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    digest bytea NOT NULL,
    PRIMARY KEY (person_id, digest)
);

CREATE FUNCTION has_second_factor(person bigint) RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM passkeys WHERE person_id = person)
        OR EXISTS (SELECT FROM totp_keys WHERE person_id = person AND offered_to IS NULL)
$$;

ALTER TABLE links
    DROP CONSTRAINT links_purpose_check,
    ADD CONSTRAINT links_purpose_check CHECK (purpose IN
        ('verify', 'reset', 'sign_in', 'sign_up', 'first_account', 'second_step', 'new_address'));

-- A login that an org's provider made has that org as its reach.
ALTER TABLE credentials
    ADD second_factor boolean NOT NULL DEFAULT false,
    -- The orgs whose providers have vouched for this login.
    ADD sso_orgs bigint[] NOT NULL DEFAULT '{}',
    -- Where a login was made.
    ADD address text,
    -- A token that a token made is as old as its maker, and a provider's login as the sign-in there.
    -- NULL for created_at.
    ADD aged_from timestamptz;

-- The host that stands behind an app, or 'local' for a program on someone's computer.
ALTER TABLE grants ADD origin text NOT NULL DEFAULT 'local';
UPDATE grants SET origin = coalesce(
    substring(lower(client_id) FROM '^https://([a-z0-9.-]+)(?::[0-9]+)?(?:/|$)'),
    substring(lower(redirect_uri) FROM '^https://([a-z0-9.-]+)(?::[0-9]+)?(?:/|$)'),
    'unknown')
WHERE client_id ILIKE 'https:%' OR redirect_uri ILIKE 'https:%';

ALTER TABLE orgs
    ADD requires_second_factor boolean NOT NULL DEFAULT false,
    ADD requires_sso boolean NOT NULL DEFAULT false,
    ADD token_days integer,
    -- Apps' origins. NULL allows any.
    ADD allowed_apps text[],
    ADD has_rules boolean NOT NULL GENERATED ALWAYS AS (
        requires_second_factor OR requires_sso OR token_days IS NOT NULL OR allowed_apps IS NOT NULL) STORED;

CREATE TABLE org_providers (
    org_id bigint PRIMARY KEY REFERENCES orgs ON DELETE CASCADE,
    issuer text NOT NULL,
    client_id text NOT NULL,
    sealed_secret bytea NOT NULL,
    -- Whether a first sign-in makes a member, without an invitation.
    joins boolean NOT NULL
);
CALL protect('org_providers');

CREATE TABLE org_domains (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    name text NOT NULL,
    proved_at timestamptz,
    PRIMARY KEY (org_id, name)
);
CREATE UNIQUE INDEX ON org_domains (name) WHERE proved_at IS NOT NULL;
CALL protect('org_domains');
CREATE POLICY sweep ON org_domains FOR SELECT USING ((SELECT sweeping()));

CREATE TABLE org_identities (
    org_id bigint NOT NULL REFERENCES org_providers ON DELETE CASCADE,
    subject text NOT NULL,
    -- What the provider last named, which need not be the account's.
    email text NOT NULL,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    PRIMARY KEY (org_id, subject),
    UNIQUE (org_id, person_id)
);
CREATE INDEX ON org_identities (person_id);
CALL protect('org_identities');
CREATE POLICY own ON org_identities FOR SELECT USING (person_id = (SELECT current_person()));

-- A provider's word does not make a member of someone who has been one.
CREATE TABLE former_members (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    email text NOT NULL,
    person_id bigint REFERENCES people ON DELETE SET NULL,
    PRIMARY KEY (org_id, email)
);
CREATE INDEX ON former_members (person_id);
CALL protect('former_members');

-- Whoever has their mail or their password could have made their second factor, so it does not count.
-- This is when the latest thing happened that an admin would be confirming.
ALTER TABLE members ADD doubted_at timestamptz;

-- Who takes over from someone who was removed. Each project reads it when it hands their items on.
CREATE TABLE successors (
    org_id bigint NOT NULL,
    person_id bigint NOT NULL,
    successor_id bigint NOT NULL,
    PRIMARY KEY (org_id, person_id),
    FOREIGN KEY (org_id, successor_id) REFERENCES members ON DELETE CASCADE
);
CALL protect('successors');

-- The rule of an org that keeps a member's credential out, if one does.
CREATE FUNCTION unmet_rule(c credentials, org bigint, role text) RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (
        SELECT CASE
            WHEN c.kind = 'login' AND org = ANY (c.sso_orgs) THEN NULL
            WHEN c.kind = 'login' AND o.requires_sso AND role <> 'owner' THEN 'sso'
            WHEN c.kind = 'login' AND o.requires_second_factor
                AND (SELECT doubted_at IS NOT NULL FROM members m WHERE (m.org_id, m.person_id) = (org, c.person_id))
                THEN 'doubt'
            WHEN c.kind = 'login' AND o.requires_second_factor AND NOT c.second_factor THEN CASE
                WHEN NOT has_second_factor(c.person_id)
                    AND EXISTS (SELECT FROM org_identities i WHERE (i.org_id, i.person_id) = (org, c.person_id))
                THEN 'provider' ELSE 'second_factor' END
            WHEN c.kind = 'token'
                AND coalesce(c.aged_from, c.created_at) + o.token_days * interval '24 hours' <= clock()
                THEN 'token_age'
            WHEN c.kind = 'grant'
                AND (SELECT origin FROM grants WHERE credential_id = c.id) <> ALL (o.allowed_apps)
                THEN 'app'
        END FROM orgs o WHERE o.id = org);
END
$$;

-- The orgs that a credential would reach, but for a rule of theirs.
CREATE FUNCTION holds(c credentials) RETURNS TABLE (org bigint, slug text, rule text) LANGUAGE sql STABLE AS $$
    SELECT * FROM (
        SELECT o.id, o.slug, unmet_rule(c, o.id, m.role) AS rule
        FROM members m JOIN orgs o ON o.id = m.org_id
        WHERE m.person_id = c.person_id AND o.has_rules AND o.id <> ALL (c.barred_orgs)
          AND (c.reach_orgs IS NULL OR o.id = ANY (c.reach_orgs))
        OFFSET 0) judged
    WHERE rule IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION reachable(c credentials) RETURNS TABLE (
    org_id bigint, id bigint, org_slug text, slug text, name text, folded_name text,
    archived boolean, viewer boolean, org_role text, calls_per_minute integer
) LANGUAGE sql STABLE AS $$
    SELECT p.org_id, p.id, o.slug, p.slug, p.name, p.folded_name, p.archived_at IS NOT NULL,
           m.role = 'member' AND pm.role = 'viewer', m.role, o.calls_per_minute
    FROM members m
    JOIN orgs o ON o.id = m.org_id
    JOIN projects p ON p.org_id = m.org_id
    LEFT JOIN project_members pm
        ON pm.org_id = p.org_id AND pm.project_id = p.id AND pm.person_id = m.person_id
    WHERE m.person_id = c.person_id
      AND (m.role <> 'member' OR pm.role IS NOT NULL)
      AND o.suspended_at IS NULL
      AND m.org_id <> ALL (c.barred_orgs)
      AND (c.reach_orgs IS NULL OR m.org_id = ANY (c.reach_orgs))
      AND (c.reach_projects IS NULL OR p.id = ANY (c.reach_projects))
      AND (NOT o.has_rules OR unmet_rule(c, o.id, m.role) IS NULL)
$$;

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

    ignored := set_config('crewlist.person', c.person_id::text, true);
    SELECT json_build_object(
        'id', c.id, 'kind', c.kind, 'name', c.name, 'scope', c.scope, 'expires_at', c.expires_at,
        'reach_orgs', c.reach_orgs, 'reach_projects', c.reach_projects, 'barred_orgs', c.barred_orgs,
        'person_id', p.id, 'person_name', p.name, 'email', p.email, 'is_operator', p.is_operator,
        'email_verified', p.email_verified_at IS NOT NULL, 'checked_at', clock(),
        'time_zone', p.time_zone, 'time_zone_chosen', p.time_zone_chosen,
        'created_at', c.created_at, 'aged_from', c.aged_from, 'holds', ARRAY(SELECT h FROM holds(c) h),
        'has_other_orgs', c.kind = 'login' AND c.reach_orgs IS NOT NULL
            AND EXISTS (SELECT FROM members m WHERE m.person_id = p.id AND m.org_id <> ALL (c.reach_orgs))
    ) INTO credential FROM people p WHERE p.id = c.person_id;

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

-- Mail gets a credential like any other channel, and with it a reach.
WITH mailed AS (SELECT id, person_id, created_at, new_id() AS credential FROM channels WHERE credential_id IS NULL),
made AS (
    INSERT INTO credentials (id, person_id, kind, name, scope, created_at)
    SELECT credential, person_id, 'channel', 'mail', 'read', created_at FROM mailed)
UPDATE channels h SET credential_id = mailed.credential FROM mailed WHERE h.id = mailed.id;
ALTER TABLE channels ALTER credential_id SET NOT NULL;
