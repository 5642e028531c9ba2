-- Webhooks and reminders read the log, in place of the triggers that queued them.

-- How far a reader has read a project's log. Without a row, it has read nothing.
CREATE TABLE log_cursors (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    reader text COLLATE "C" NOT NULL,
    -- The webhook that it reads for, or 0.
    subscriber bigint NOT NULL,
    seq bigint NOT NULL,
    PRIMARY KEY (org_id, project_id, reader, subscriber),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CALL protect('log_cursors');
CREATE POLICY sweep ON log_cursors FOR SELECT USING ((SELECT sweeping()));
CREATE POLICY sweep ON webhooks FOR SELECT USING ((SELECT sweeping()));

-- Dropping a trigger locks its table until this commits, so each cursor starts exactly where its
-- trigger stopped.
DROP FUNCTION flag_webhooks, queue_deliveries CASCADE;
DROP FUNCTION queue_reminder CASCADE;
ALTER TABLE heads DROP has_webhooks;

-- Row-level security holds the tables' owner too, so this goes org by org.
DO $$
DECLARE
    org bigint;
BEGIN
    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        INSERT INTO log_cursors (org_id, project_id, reader, subscriber, seq)
        SELECT org, project_id, 'notices', 0, last_event FROM heads WHERE org_id = org
        UNION ALL
        SELECT org, h.project_id, 'webhooks', w.id, h.last_event FROM heads h, webhooks w
        WHERE h.org_id = org AND w.org_id = org AND coalesce(w.project_id, h.project_id) = h.project_id;
    END LOOP;
    PERFORM switch_org(NULL);
END
$$;
