-- What the program reports: runs and edits, and the evidence and git state of each tick.

-- A lists::Watch.
ALTER TABLE sessions ADD COLUMN watch jsonb;
-- A tick without a claim has the evidence since then.
ALTER TABLE seats ADD COLUMN last_tick timestamptz;

-- These three go when their session is swept. By then the ticks have their evidence.
CREATE TABLE reports (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    session_id integer NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id text COLLATE "C" NOT NULL,
    -- The session itself, or its parent if it is a subagent that held no claim.
    counts_for integer NOT NULL,
    at timestamptz NOT NULL,
    seen jsonb NOT NULL,
    PRIMARY KEY (org_id, project_id, session_id, id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON reports (org_id, project_id, counts_for, at);
CREATE INDEX ON reports (session_id);
CALL protect('reports');

-- Each session's latest edit of each file.
CREATE TABLE edits (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    path text COLLATE "C" NOT NULL,
    session_id integer NOT NULL REFERENCES sessions ON DELETE CASCADE,
    checkout text NOT NULL,
    -- Made by the agent's own tool, and not just seen by git in a checkout that may be shared.
    certain boolean NOT NULL,
    at timestamptz NOT NULL,
    PRIMARY KEY (org_id, project_id, path, session_id),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON edits (session_id);
CALL protect('edits');

-- The pairs of sessions that have been told of a file.
CREATE TABLE warnings (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    path text COLLATE "C" NOT NULL,
    lesser integer NOT NULL REFERENCES sessions ON DELETE CASCADE,
    greater integer NOT NULL,
    PRIMARY KEY (org_id, project_id, path, lesser, greater),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON warnings (lesser);
CALL protect('warnings');

-- The latest tick of a task by a session with the program. Opening the task again empties the
-- row but for redone.
CREATE TABLE ticks (
    org_id bigint NOT NULL,
    project_id bigint NOT NULL,
    item integer NOT NULL,
    seq bigint NOT NULL,
    at timestamptz NOT NULL,
    -- A lists::Stint and the evidence::Evidence in it. NULL if no hooks ran.
    stint jsonb,
    evidence jsonb,
    -- A wire::Followed. NULL for work that is on no branch of its own.
    followed jsonb,
    -- The branch on which the work was lost before it was opened again.
    redone text,
    -- The rest repeat the above for queries. verdict counts from 0, the worst.
    verdict smallint,
    following boolean NOT NULL,
    lost boolean NOT NULL,
    PRIMARY KEY (org_id, project_id, item),
    FOREIGN KEY (org_id, project_id) REFERENCES heads ON DELETE CASCADE
);
CREATE INDEX ON ticks (org_id, project_id, at) WHERE stint IS NOT NULL;
CREATE INDEX ON ticks (org_id, project_id, seq) WHERE following;
CREATE INDEX ON ticks (org_id, project_id, at) WHERE lost;
CALL protect('ticks');
