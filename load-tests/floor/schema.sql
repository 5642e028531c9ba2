-- The floor: the least database work that a call can do, with no HTTP, no rules and no text.
-- A yardstick, not a schema to copy. Each project has its items, as many events, and 8 sessions.
-- Ten projects share a tenant.
CREATE ROLE floor LOGIN;

CREATE TABLE projects (id int PRIMARY KEY, tenant_id int NOT NULL, seq bigint NOT NULL)
    WITH (fillfactor = 50);
CREATE TABLE items (
    project_id int REFERENCES projects,
    id int,
    tenant_id int NOT NULL,
    title text NOT NULL,
    status text NOT NULL,
    rank int NOT NULL,
    claimed_by int,
    version int NOT NULL DEFAULT 0,
    updated_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, id)
) WITH (fillfactor = 85);
CREATE TABLE events (
    project_id int REFERENCES projects,
    seq bigint,
    tenant_id int NOT NULL,
    session_id int,
    item_id int,
    kind text NOT NULL,
    data jsonb,
    at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (project_id, seq)
);
CREATE TABLE sessions (
    id int PRIMARY KEY,
    project_id int NOT NULL REFERENCES projects,
    tenant_id int NOT NULL,
    cur bigint NOT NULL,
    seen_at timestamptz NOT NULL DEFAULT now()
) WITH (fillfactor = 50);
CREATE TABLE tokens (hash bytea PRIMARY KEY, tenant_id int NOT NULL);

INSERT INTO projects SELECT p, p / 10, :items FROM generate_series(0, :projects - 1) p;
INSERT INTO items
    SELECT p, i, p / 10, 'Task ' || i || ' ' || md5(i::text),
           CASE WHEN i % 10 < 3 THEN 'open' ELSE 'done' END, i
    FROM generate_series(0, :projects - 1) p, generate_series(1, :items) i;
INSERT INTO events
    SELECT p, i, p / 10, p * 8, i, 'added', '{"title":"an item was added"}'
    FROM generate_series(0, :projects - 1) p, generate_series(1, :items) i;
INSERT INTO sessions SELECT s, s / 8, s / 80, :items FROM generate_series(0, :projects * 8 - 1) s;
INSERT INTO tokens SELECT sha256(int4send(s)), s / 80 FROM generate_series(0, :projects * 8 - 1) s;
CREATE INDEX ON items (project_id, rank) WHERE status = 'open';

DO $$
DECLARE name text;
BEGIN
    FOREACH name IN ARRAY ARRAY['projects', 'items', 'events', 'sessions'] LOOP
        EXECUTE format('ALTER TABLE %I ENABLE ROW LEVEL SECURITY', name);
        EXECUTE format(
            $p$CREATE POLICY tenant ON %I USING (tenant_id = current_setting('app.tenant')::int)$p$, name);
    END LOOP;
END $$;

-- What write.sql does, in one round trip.
CREATE FUNCTION write_call(p int, s int, i int) RETURNS TABLE (seq bigint, kind text, item_id int, data jsonb)
LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE t int; n bigint; c bigint;
BEGIN
    SELECT tenant_id INTO t FROM tokens WHERE hash = sha256(int4send(s));
    PERFORM set_config('app.tenant', t::text, true);
    SELECT cur INTO c FROM sessions WHERE id = s;
    UPDATE projects SET seq = seq + 1 WHERE id = p RETURNING seq INTO n;
    UPDATE items SET claimed_by = s, rank = rank + 1 - 2 * (version % 2), version = version + 1, updated_at = now()
    WHERE project_id = p AND id = i;
    INSERT INTO events VALUES (p, n, t, s, i, 'claimed', '{"title":"an item was claimed"}');
    UPDATE sessions SET cur = n, seen_at = now() WHERE id = s;
    RETURN QUERY SELECT seq, kind, item_id, data FROM events WHERE project_id = p AND seq > c ORDER BY seq LIMIT 50;
END $$;

GRANT ALL ON ALL TABLES IN SCHEMA public TO floor;
VACUUM ANALYZE;
