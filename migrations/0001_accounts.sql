-- People, organisations and credentials, and the functions that row-level security rests on.

-- Ids are random, so that they tell nothing about other tenants and need no shared counter.
CREATE FUNCTION new_id() RETURNS bigint LANGUAGE sql VOLATILE AS $$
    SELECT (('x' || left(md5(gen_random_uuid()::text), 16))::bit(64)::bigint & 9223372036854775807) | 1
$$;

-- Zero, except in tests, which replace this function to move time.
CREATE FUNCTION clock_offset() RETURNS interval LANGUAGE sql STABLE AS $$ SELECT interval '0' $$;

-- Judges every expiry. It is volatile: write (SELECT clock()) where an index should be used.
CREATE FUNCTION clock() RETURNS timestamptz LANGUAGE sql VOLATILE AS $$
    SELECT clock_timestamp() + clock_offset()
$$;

-- A transaction-local setting reads as '' once its transaction has ended.
CREATE FUNCTION current_org() RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT NULLIF(current_setting('crewlist.org', true), '')::bigint
$$;

CREATE FUNCTION current_credential() RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT NULLIF(current_setting('crewlist.credential', true), '')::bigint
$$;

CREATE FUNCTION current_person() RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT NULLIF(current_setting('crewlist.person', true), '')::bigint
$$;

CREATE FUNCTION sweeping() RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT coalesce(current_setting('crewlist.sweeping', true) = 'on', false)
$$;

-- Every table with an org_id goes through this.
CREATE PROCEDURE protect(tenant_table regclass) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('ALTER TABLE %s ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY', tenant_table);
    EXECUTE format('CREATE POLICY tenant ON %s USING (org_id = (SELECT current_org()))', tenant_table);
END
$$;

CREATE TABLE installation (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- Raised by a migration that older releases can't work with.
    oldest_release integer[] NOT NULL,
    -- Recognises the secret key without revealing it.
    key_check bytea
);
INSERT INTO installation (oldest_release) VALUES ('{0,1,0}');

CREATE TABLE orgs (
    id bigint PRIMARY KEY DEFAULT new_id(),
    slug text NOT NULL UNIQUE,
    name text NOT NULL,
    max_projects integer NOT NULL DEFAULT 1000,
    max_members integer NOT NULL DEFAULT 1000,
    calls_per_minute integer NOT NULL DEFAULT 60000,
    -- The number of the newest audit entry. Counting on this row keeps the log in commit order.
    audit_seq bigint NOT NULL DEFAULT 0,
    suspended_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT clock()
);

CREATE TABLE people (
    id bigint PRIMARY KEY DEFAULT new_id(),
    name text NOT NULL,
    -- In lower case.
    email text UNIQUE,
    email_verified_at timestamptz,
    -- The address was typed in by someone who did not prove it, and not by the operator.
    self_declared boolean NOT NULL DEFAULT false,
    password_hash text,
    is_operator boolean NOT NULL DEFAULT false,
    -- Set for a service account, which belongs to one org and can't sign in.
    service_org bigint REFERENCES orgs ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT clock(),
    CHECK ((email IS NULL) = (service_org IS NOT NULL))
);
CREATE INDEX ON people (service_org) WHERE service_org IS NOT NULL;

-- Accounts at outside providers.
CREATE TABLE identities (
    provider text NOT NULL,
    subject text NOT NULL,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    created_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (provider, subject)
);
CREATE INDEX ON identities (person_id);

CREATE TABLE credentials (
    id bigint PRIMARY KEY DEFAULT new_id(),
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    kind text NOT NULL CHECK (kind IN ('login', 'token', 'grant')),
    name text NOT NULL,
    -- SHA-256 of the secret. A grant has none: its access tokens are signed.
    digest bytea UNIQUE,
    scope text NOT NULL CHECK (scope IN ('read', 'write', 'admin')),
    -- NULL is no limit. With reach_projects, reach_orgs holds each project's org, pair by pair.
    reach_orgs bigint[],
    reach_projects bigint[],
    -- Orgs whose admins have shut this credential out.
    barred_orgs bigint[] NOT NULL DEFAULT '{}',
    created_at timestamptz NOT NULL DEFAULT clock(),
    expires_at timestamptz,
    last_used_at timestamptz,
    revoked_at timestamptz,
    CHECK ((digest IS NULL) = (kind = 'grant'))
);
CREATE INDEX ON credentials (person_id);
CREATE INDEX ON credentials (least(expires_at, revoked_at));

-- Links that work once.
CREATE TABLE links (
    digest bytea PRIMARY KEY,
    purpose text NOT NULL CHECK (purpose IN ('verify', 'reset', 'sign_in', 'sign_up', 'first_account')),
    person_id bigint REFERENCES people ON DELETE CASCADE,
    email text,
    -- Only a link that went by mail proves the address.
    mailed boolean NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX ON links (person_id);

-- Attempts counted in a window. The key is a digest, since people mistype passwords as addresses.
CREATE TABLE throttles (
    key bytea PRIMARY KEY,
    attempts integer NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE members (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    person_id bigint NOT NULL REFERENCES people ON DELETE CASCADE,
    role text NOT NULL CHECK (role IN ('owner', 'admin', 'member')),
    created_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (org_id, person_id)
);
CREATE INDEX ON members (person_id);
CALL protect('members');
CREATE POLICY own ON members FOR SELECT USING (person_id = (SELECT current_person()));

CREATE TABLE projects (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    id bigint NOT NULL UNIQUE DEFAULT new_id(),
    slug text NOT NULL,
    name text NOT NULL,
    -- The name without case or accents.
    folded_name text NOT NULL,
    archived_at timestamptz,
    created_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, slug),
    UNIQUE (org_id, folded_name)
);
CALL protect('projects');
CREATE POLICY own ON projects FOR SELECT
    USING (org_id IN (SELECT m.org_id FROM members m WHERE m.person_id = (SELECT current_person())));

CREATE TABLE project_members (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    person_id bigint NOT NULL,
    role text NOT NULL CHECK (role IN ('editor', 'viewer')),
    PRIMARY KEY (org_id, project_id, person_id),
    FOREIGN KEY (org_id, project_id) REFERENCES projects (org_id, id) ON DELETE CASCADE,
    FOREIGN KEY (org_id, person_id) REFERENCES members ON DELETE CASCADE
);
CREATE INDEX ON project_members (org_id, person_id);
CALL protect('project_members');
CREATE POLICY own ON project_members FOR SELECT USING (person_id = (SELECT current_person()));

-- An invitation is deleted when it is accepted or withdrawn.
CREATE TABLE invitations (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    id bigint NOT NULL DEFAULT new_id(),
    email text NOT NULL,
    role text NOT NULL CHECK (role IN ('owner', 'admin', 'member')),
    invited_by bigint REFERENCES people ON DELETE SET NULL,
    -- It has two links, since the one that the admin can copy must not verify the address.
    copied_digest bytea NOT NULL UNIQUE,
    mailed_digest bytea UNIQUE,
    created_at timestamptz NOT NULL DEFAULT clock(),
    expires_at timestamptz NOT NULL,
    PRIMARY KEY (org_id, id),
    UNIQUE (org_id, email)
);
CALL protect('invitations');
CREATE POLICY sweep ON invitations USING ((SELECT sweeping()));

CREATE TABLE invitation_projects (
    org_id bigint NOT NULL,
    invitation_id bigint NOT NULL,
    project_id bigint NOT NULL,
    role text NOT NULL CHECK (role IN ('editor', 'viewer')),
    PRIMARY KEY (org_id, invitation_id, project_id),
    FOREIGN KEY (org_id, invitation_id) REFERENCES invitations ON DELETE CASCADE,
    FOREIGN KEY (org_id, project_id) REFERENCES projects (org_id, id) ON DELETE CASCADE
);
CALL protect('invitation_projects');

-- Names are copied in, so that an entry still reads well after what it names is gone.
CREATE TABLE audit_log (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    seq bigint NOT NULL,
    at timestamptz NOT NULL DEFAULT clock(),
    -- Such as 'project.create'.
    action text NOT NULL,
    target text NOT NULL,
    details jsonb NOT NULL,
    -- NULL for the operator's commands.
    person_id bigint,
    person_name text NOT NULL,
    credential_id bigint,
    credential_kind text,
    credential_name text,
    address text,
    PRIMARY KEY (org_id, seq)
);
CALL protect('audit_log');
CREATE POLICY never_edited ON audit_log AS RESTRICTIVE FOR UPDATE USING (false);
CREATE POLICY never_deleted ON audit_log AS RESTRICTIVE FOR DELETE USING (false);

-- Calls, counted in each node's memory and added here every few seconds.
CREATE TABLE usage (
    org_id bigint NOT NULL,
    day date NOT NULL,
    project_id bigint NOT NULL,
    agent text NOT NULL,
    calls bigint NOT NULL,
    PRIMARY KEY (org_id, day, project_id, agent),
    FOREIGN KEY (org_id, project_id) REFERENCES projects (org_id, id) ON DELETE CASCADE
);
CALL protect('usage');

-- A job is deleted when it is done. While it runs, run_at is the end of its lease.
CREATE TABLE jobs (
    id bigint PRIMARY KEY DEFAULT new_id(),
    org_id bigint REFERENCES orgs ON DELETE CASCADE,
    kind text NOT NULL,
    payload jsonb NOT NULL,
    attempts integer NOT NULL DEFAULT 0,
    run_at timestamptz NOT NULL DEFAULT clock(),
    created_at timestamptz NOT NULL DEFAULT clock()
);
CREATE INDEX ON jobs (kind, run_at);
CREATE INDEX ON jobs (org_id);
CALL protect('jobs');
CREATE POLICY sweep ON jobs USING ((SELECT sweeping()));
CREATE POLICY of_no_org ON jobs FOR INSERT WITH CHECK (org_id IS NULL);

-- The projects that a credential reaches now, with its person's role in each.
CREATE FUNCTION reachable(c credentials) RETURNS TABLE (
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
$$;

-- Checks a credential, given by digest or by id, and finds its projects, all in one round trip.
-- No row comes back for a credential that does not work.
CREATE FUNCTION authorise(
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

    SELECT json_build_object(
        'id', c.id, 'kind', c.kind, 'name', c.name, 'scope', c.scope, 'expires_at', c.expires_at,
        'reach_orgs', c.reach_orgs, 'reach_projects', c.reach_projects, 'barred_orgs', c.barred_orgs,
        'person_id', p.id, 'person_name', p.name, 'email', p.email, 'is_operator', p.is_operator,
        'email_verified', p.email_verified_at IS NOT NULL, 'checked_at', clock()
    ), set_config('crewlist.person', c.person_id::text, true)
    INTO credential, ignored FROM people p WHERE p.id = c.person_id;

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
