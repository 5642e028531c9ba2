-- A question or request always waits for a person. One whose `for` names no member goes back to its
-- asker, or to the first owner if the asker is gone. Row-level security holds the tables' owner too,
-- so this goes org by org.
DO $$
DECLARE
    org bigint;
BEGIN
    FOR org IN SELECT id FROM orgs LOOP
        PERFORM switch_org(org);
        UPDATE items i SET assignee = coalesce(
            (SELECT 'person:' || m.person_id FROM members m
             WHERE m.org_id = org AND m.person_id = i.added_by AND (m.role <> 'member' OR EXISTS (
                 SELECT FROM project_members
                 WHERE org_id = org AND project_id = i.project_id AND person_id = m.person_id))),
            (SELECT 'person:' || person_id FROM members
             WHERE org_id = org AND role = 'owner' ORDER BY created_at, person_id LIMIT 1),
            i.assignee)
        WHERE i.org_id = org AND i.list IN ('Q', 'R') AND i.assignee LIKE 'name:%';

        -- Such an item is found both by its person and by the name in its field.
        UPDATE heads h SET terms_outdated = true
        WHERE h.org_id = org AND EXISTS (
            SELECT FROM items
            WHERE org_id = org AND project_id = h.project_id AND list IN ('Q', 'R') AND fields ? 'for');
    END LOOP;
    PERFORM switch_org(NULL);
END
$$;
