-- What only the board reads: work per day, and reminders.

-- Kept as events are logged, so that the chart never reads the log. Days are in UTC.
CREATE TABLE days (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    day date NOT NULL,
    added bigint NOT NULL,
    done bigint NOT NULL,
    PRIMARY KEY (org_id, project_id, day),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
) WITH (fillfactor = 50);
CALL protect('days');

ALTER TABLE people ADD wants_reminders boolean NOT NULL DEFAULT false;

-- One job stands for all that a person is asked in a project until it runs, so they get one mail.
CREATE FUNCTION queue_reminder() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    about jsonb;
BEGIN
    IF NEW.list NOT IN ('Q', 'R') OR NEW.assignee NOT LIKE 'person:%'
       OR (NEW.assignee, NEW.list) IS NOT DISTINCT FROM (OLD.assignee, OLD.list) THEN
        RETURN NULL;
    END IF;
    about := jsonb_build_object('project', NEW.project_id, 'person', substr(NEW.assignee, 8)::bigint);
    INSERT INTO jobs (org_id, kind, payload, run_at)
    SELECT NEW.org_id, 'reminder', about || jsonb_build_object('since', NEW.changed_at), clock() + interval '5 minutes'
    FROM people p
    WHERE p.id = (about -> 'person')::bigint AND p.wants_reminders AND NOT EXISTS (
        SELECT FROM jobs j
        WHERE j.org_id = NEW.org_id AND j.kind = 'reminder' AND j.attempts = 0 AND j.payload @> about);
    RETURN NULL;
END
$$;
-- The condition is short, since Postgres parses it again for every statement.
CREATE TRIGGER remind AFTER INSERT OR UPDATE ON items FOR EACH ROW
WHEN (NEW.assigned) EXECUTE FUNCTION queue_reminder();
