-- The OAuth authorisation server. Of codes, secrets and refresh tokens only digests are stored.

CREATE TABLE signing_keys (
    id text PRIMARY KEY,
    -- An uncompressed P-256 point.
    public_key bytea NOT NULL,
    -- PKCS#8, sealed with the server's secret key.
    sealed_key bytea NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock(),
    retired_at timestamptz
);
CREATE UNIQUE INDEX one_key_signs ON signing_keys ((true)) WHERE retired_at IS NULL;

CREATE TABLE oauth_clients (
    -- Ours for a registered client; the document's URL for one that publishes its own metadata.
    id text PRIMARY KEY,
    name text NOT NULL,
    redirect_uris text[] NOT NULL,
    secret_digest bytea,
    uses_device_grant boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT clock(),
    -- The age of our copy of the document is counted from here.
    fetched_at timestamptz,
    -- When a person last approved it.
    approved_at timestamptz
);

-- A grant is made at consent, and starts when its code is exchanged. Its row in credentials holds
-- its scope, reach and expiry, which until it starts is the code's.
CREATE TABLE grants (
    credential_id bigint PRIMARY KEY REFERENCES credentials ON DELETE CASCADE,
    client_id text NOT NULL REFERENCES oauth_clients,
    -- The path of its access tokens' audience.
    resource text NOT NULL,
    -- These three are NULL for the device grant.
    code_digest bytea UNIQUE,
    redirect_uri text,
    code_challenge text,
    started_at timestamptz
);
CREATE INDEX ON grants (client_id);

-- A used token is kept for a while, to tell a retry or a replay from a stranger's guess.
CREATE TABLE refresh_tokens (
    digest bytea PRIMARY KEY,
    credential_id bigint NOT NULL REFERENCES grants ON DELETE CASCADE,
    used_at timestamptz
);
CREATE INDEX ON refresh_tokens (credential_id);
CREATE INDEX ON refresh_tokens (used_at);

CREATE TABLE device_codes (
    digest bytea PRIMARY KEY,
    -- Keyed with the server's secret key, since a user code is short enough to search for.
    user_code_digest bytea NOT NULL UNIQUE,
    client_id text NOT NULL REFERENCES oauth_clients ON DELETE CASCADE,
    scope text NOT NULL CHECK (scope IN ('read', 'write')),
    resource text NOT NULL,
    expires_at timestamptz NOT NULL,
    polled_at timestamptz,
    -- Decided without a grant means denied.
    decided boolean NOT NULL DEFAULT false,
    credential_id bigint REFERENCES grants ON DELETE CASCADE
);
CREATE INDEX ON device_codes (client_id);
CREATE INDEX ON device_codes (credential_id);
