-- What the board's lanes, rankings and plan read. The conditions of these indexes are worded so that
-- the queries in the order of a list imply none of them.

-- Times are RFC 3339 in UTC, with as many decimals as they need. Without the Z they sort as text.
CREATE INDEX items_newest_done ON items (org_id, project_id, list, (rtrim(done ->> 'at', 'Z') COLLATE "C"), serial)
WHERE done IS NOT NULL AND deleted_with IS NULL;

-- Open items that wait for their subtasks alone.
CREATE INDEX items_waiting_parents ON items (org_id, project_id, list, place)
WHERE open_subtasks > 0 AND waits_on IS NULL AND done IS NULL AND deleted_with IS NULL;

CREATE INDEX items_most_urgent ON items (org_id, project_id, assignee, urgency, list, place)
WHERE assigned AND done IS NULL;

-- A key ends in its item's id, as four digits in base 36.
CREATE FUNCTION id_of_key(key text) RETURNS integer LANGUAGE sql IMMUTABLE AS $$
    SELECT (strpos('123456789abcdefghijklmnopqrstuvwxyz', substr(key, 3, 1)) * 46656)
         + (strpos('123456789abcdefghijklmnopqrstuvwxyz', substr(key, 4, 1)) * 1296)
         + (strpos('123456789abcdefghijklmnopqrstuvwxyz', substr(key, 5, 1)) * 36)
         + strpos('123456789abcdefghijklmnopqrstuvwxyz', substr(key, 6, 1))
$$;
