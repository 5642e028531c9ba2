-- Webhooks, and the trigger that queues their deliveries in the transaction of the events.

CREATE TABLE webhooks (
    org_id bigint NOT NULL REFERENCES orgs ON DELETE CASCADE,
    id bigint NOT NULL DEFAULT new_id(),
    -- NULL for all of the org's projects.
    project_id bigint,
    url text NOT NULL,
    -- The signing key, encrypted with the server's secret key.
    sealed_secret bytea NOT NULL,
    failing_since timestamptz,
    -- NULL while it is switched on.
    disabled_reason text,
    created_at timestamptz NOT NULL DEFAULT clock(),
    PRIMARY KEY (org_id, id),
    FOREIGN KEY (org_id, project_id) REFERENCES projects (org_id, id) ON DELETE CASCADE
);
CALL protect('webhooks');

CREATE TABLE deliveries (
    org_id bigint NOT NULL,
    id bigint NOT NULL DEFAULT new_id(),
    webhook_id bigint NOT NULL,
    project_id bigint NOT NULL,
    seq bigint NOT NULL,
    state text NOT NULL DEFAULT 'pending' CHECK (state IN ('pending', 'delivered', 'failed')),
    attempts integer NOT NULL DEFAULT 0,
    status integer,
    error text,
    created_at timestamptz NOT NULL DEFAULT clock(),
    attempted_at timestamptz,
    PRIMARY KEY (org_id, id),
    FOREIGN KEY (org_id, webhook_id) REFERENCES webhooks ON DELETE CASCADE,
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON deliveries (org_id, webhook_id, created_at, id);
CALL protect('deliveries');

-- Every write has this row in hand already, so a project without webhooks pays only for a look at
-- the flag.
ALTER TABLE heads ADD COLUMN has_webhooks boolean NOT NULL DEFAULT false;

CREATE FUNCTION flag_webhooks() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE heads h SET has_webhooks = NOT has_webhooks
    WHERE h.org_id = coalesce(NEW.org_id, OLD.org_id) AND has_webhooks <> EXISTS (
        SELECT FROM webhooks w
        WHERE w.org_id = h.org_id AND w.disabled_reason IS NULL
          AND coalesce(w.project_id, h.project_id) = h.project_id);
    RETURN NULL;
END
$$;
CREATE TRIGGER flag_webhooks AFTER INSERT OR DELETE OR UPDATE OF disabled_reason ON webhooks
FOR EACH ROW EXECUTE FUNCTION flag_webhooks();
CREATE TRIGGER flag_webhooks AFTER INSERT ON heads FOR EACH ROW EXECUTE FUNCTION flag_webhooks();

CREATE FUNCTION queue_deliveries() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    -- A webhook that is being deleted is skipped, since its deleter may be waiting for this project.
    WITH listening AS (
        SELECT id FROM webhooks
        WHERE org_id = NEW.org_id AND disabled_reason IS NULL
          AND coalesce(project_id, NEW.project_id) = NEW.project_id
        FOR KEY SHARE SKIP LOCKED
    ), queued AS (
        INSERT INTO deliveries (org_id, webhook_id, project_id, seq)
        SELECT NEW.org_id, listening.id, NEW.project_id, e.seq
        FROM listening, events e
        WHERE e.org_id = NEW.org_id AND e.project_id = NEW.project_id
          AND e.seq > OLD.last_event AND e.seq <= NEW.last_event
          -- An imported history did not happen here.
          AND e.body -> 'actor' ->> 'is' <> 'imported'
        ORDER BY e.seq
        RETURNING id
    )
    INSERT INTO jobs (org_id, kind, payload) SELECT NEW.org_id, 'webhook', to_jsonb(id) FROM queued;
    RETURN NULL;
END
$$;
CREATE TRIGGER queue_deliveries AFTER UPDATE OF last_event ON heads
FOR EACH ROW WHEN (NEW.has_webhooks) EXECUTE FUNCTION queue_deliveries();
