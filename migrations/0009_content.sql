-- Evidence follows the task and the code that was checked.

-- Nodes of 0.1.0 can't read the verdicts and events that are written from here on.
UPDATE installation SET oldest_release = '{0,2,0}';

-- A task may be taken up long after its first session was swept, so reports are swept by their own age.
ALTER TABLE reports DROP CONSTRAINT reports_session_id_fkey;
DROP INDEX reports_session_id_idx;
CREATE INDEX ON reports (at);
CREATE POLICY sweep ON reports USING ((SELECT sweeping()));

-- The digest of the checkout's code: for a report, what its checks ran on; for a tick, what was ticked.
ALTER TABLE reports ADD COLUMN content text COLLATE "C";
CREATE INDEX ON reports (org_id, project_id, content, at) WHERE content IS NOT NULL;
ALTER TABLE ticks
    ADD COLUMN content text COLLATE "C",
    -- The lost work of redone had been merged.
    ADD COLUMN redone_reverted boolean NOT NULL DEFAULT false;
CREATE INDEX ON ticks (org_id, project_id, content) WHERE content IS NOT NULL;

-- Merged work can be reverted.
CREATE INDEX ON ticks (org_id, project_id, seq) WHERE followed IS NOT NULL;
