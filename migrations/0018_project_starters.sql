-- Whoever started a project may rename it, also where they are no admin.
ALTER TABLE projects ADD COLUMN started_by bigint;

DO $$
DECLARE
    org record;
BEGIN
    FOR org IN SELECT id, slug FROM orgs LOOP
        PERFORM switch_org(org.id);
        -- A deleted project's address can be taken again, so the latest entry counts.
        UPDATE projects p SET started_by = started.person_id
        FROM (SELECT DISTINCT ON (target) target, person_id FROM audit_log
              WHERE org_id = org.id AND action = 'project.create' ORDER BY target, seq DESC) started
        WHERE p.org_id = org.id AND started.target = org.slug || '/' || p.slug;
    END LOOP;
    PERFORM switch_org(NULL);
END
$$;
