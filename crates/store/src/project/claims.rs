//! Who holds what, and whose lease has ended.

use lists::{
    Agent, Crewmate, Item, ItemId, LapseCause, Person, PersonId, Seq, SessionId, Time,
    rules::Whereabouts,
};
use sqlx::FromRow;

use super::{ProjectTx, rows};
use crate::Fault;

/// Selects [`CrewRow`]s of the org `$1`, newest first. `z` is the session's sleeper, if it is connected.
macro_rules! crew_where {
    ($condition:literal) => {
        concat!(
            "SELECT seat.project_id, s.id, s.agent, s.checkout, s.branch, p.id AS person_id, p.name AS person_name,
                    s.lease_until > clock() OR z.session_id IS NOT NULL AS live, s.heard_at, seat.cursor,
                    z.session_id IS NOT NULL AS can_be_woken, z.is_capped IS TRUE AS is_capped,
                    ARRAY(SELECT reader FROM receipts r
                          WHERE r.org_id = $1 AND r.project_id = seat.project_id AND r.sender = s.id
                            AND reception(r) = 'unheard') AS unheard_by,
                    s.briefed OR s.briefings > 0 OR s.watch IS NOT NULL AS listens
             FROM seats seat LEFT JOIN LATERAL (
                      SELECT session_id, is_capped FROM sleepers
                      WHERE org_id = $1 AND project_id = seat.project_id AND session_id = seat.session_id
                        AND connected_until > (SELECT clock()) OFFSET 0) z ON true,
                  LATERAL (SELECT * FROM sessions WHERE id = seat.session_id OFFSET 0) s,
                  LATERAL (SELECT p.id, p.name FROM credentials c JOIN people p ON p.id = c.person_id
                           WHERE c.id = s.credential_id AND c.revoked_at IS NULL
                             AND (c.expires_at <= clock()) IS NOT TRUE
                             AND EXISTS (
                                 SELECT FROM reachable(c) r WHERE r.org_id = $1 AND r.id = seat.project_id OFFSET 0)
                           OFFSET 0) p
             WHERE seat.org_id = $1 AND ", $condition, " ORDER BY s.started_at DESC"
        )
    };
}
pub(super) use crew_where;

#[derive(FromRow)]
pub(super) struct CrewRow {
    id: i32,
    agent: String,
    checkout: Option<String>,
    branch: Option<String>,
    person_id: i64,
    person_name: String,
    live: bool,
    /// It has been told the rules, or the program reports for it.
    listens: bool,
    heard_at: Time,
    cursor: Seq,
    can_be_woken: bool,
    is_capped: bool,
    unheard_by: Vec<i32>,
}

impl From<CrewRow> for Crewmate {
    fn from(row: CrewRow) -> Self {
        Self {
            agent: Agent {
                session: SessionId(row.id),
                name: row.agent,
                person: Person { id: PersonId(row.person_id), name: row.person_name },
                checkout: row.checkout,
                branch: row.branch,
            },
            live: row.live,
            is_script: !row.listens,
            heard_at: row.heard_at,
            cursor: row.cursor,
            can_be_woken: row.can_be_woken,
            is_capped: row.is_capped,
            unheard_by: row.unheard_by.into_iter().map(SessionId).collect(),
        }
    }
}

impl ProjectTx {
    /// The claimed items in order: all, or one session's.
    pub async fn claimed(
        &mut self,
        by: Option<SessionId>,
        limit: Option<usize>,
    ) -> Result<Vec<Item>, Fault> {
        let sql = concat!(
            "SELECT ", item_columns!(), " FROM items i
             WHERE org_id = $1 AND project_id = $2 AND holder IS NOT NULL AND holder = coalesce($3, holder)
             ORDER BY list, place LIMIT $4"
        );
        self.fetch_items(self.query(sql).bind(by.map(|session| session.0)).bind(limit.map(rows)))
            .await
    }

    /// The live sessions with a seat here, and `also` even if it has ended; newest first. One whose
    /// credential no longer reaches the project is never among them.
    pub async fn crew(&mut self, also: Option<SessionId>) -> Result<Vec<Crewmate>, Fault> {
        let sql = crew_where!(
            "seat.project_id = $2
             AND (s.lease_until > (SELECT clock()) OR z.session_id IS NOT NULL OR s.id = $3)"
        );
        let query = self.query(sql).bind(also.map(|session| session.0));
        let crew: Vec<CrewRow> = query.fetch_all(self.conn()).await?;
        Ok(crew.into_iter().map(Crewmate::from).collect())
    }

    /// Where the program last saw these sessions. One that has moved on to another project is in
    /// that project's checkout, and is left out.
    pub(super) async fn whereabouts(
        &mut self,
        sessions: &[i32],
    ) -> Result<Vec<(SessionId, Whereabouts)>, Fault> {
        let query = self.query(
            "SELECT id, checkout, branch FROM sessions
             WHERE id = ANY ($3) AND $1 = ANY (seat_orgs) AND last_project = $2 AND checkout IS NOT NULL",
        );
        let found = query.bind(sessions).fetch_all(self.conn()).await?.into_iter();
        Ok(found
            .map(|(id, checkout, branch)| (SessionId(id), Whereabouts { checkout, branch }))
            .collect())
    }

    /// The item's holder, if that session was begun by a call of the shared one.
    pub async fn holder_begun_by(
        &mut self,
        item: ItemId,
        shared: SessionId,
    ) -> Result<Option<SessionId>, Fault> {
        let sql = concat!(
            "SELECT s.id FROM ",
            item_with_id!("$3"),
            " JOIN sessions s ON s.id = i.holder WHERE s.origin = $4"
        );
        let holder =
            self.query(sql).bind(item.0).bind(shared.0).fetch_optional(self.conn()).await?;
        Ok(holder.map(|(id,)| SessionId(id)))
    }

    /// The claims that no longer stand. Also moves the project's next lapse to the earliest end of
    /// the other leases, so the caller must hold the project's lock and free these.
    pub async fn find_lapses(&mut self) -> Result<Vec<(ItemId, LapseCause)>, Fault> {
        let lapsed: Vec<(i32, i32)> = self
            .query(
                "WITH claims AS (
                     SELECT id, serial, (claim -> 'term')::integer AS term,
                            (SELECT lease_until FROM sessions s
                             WHERE s.id = holder AND s.term = (claim -> 'term')::integer
                               AND s.lease_until > clock()) AS until
                     FROM items WHERE org_id = $1 AND project_id = $2 AND holder IS NOT NULL
                 ), moved AS (
                     UPDATE heads SET next_lapse = (SELECT min(until) FROM claims)
                     WHERE org_id = $1 AND project_id = $2
                 )
                 SELECT id, term FROM claims WHERE until IS NULL ORDER BY serial",
            )
            .fetch_all(self.conn())
            .await?;
        // The terms that no lease has are given by `void_claims`.
        let cause = |term| match term {
            -1 => LapseCause::Freed,
            0 => LapseCause::Closed,
            _ => LapseCause::Quiet,
        };
        Ok(lapsed.into_iter().map(|(id, term)| (ItemId(id), cause(term))).collect())
    }

    /// Up to `limit` items whose alarm has come. Call it after [`Self::find_lapses`], since it brings
    /// the project's next lapse forward to the earliest of the other alarms.
    pub async fn find_alarms(&mut self, now: Time, limit: usize) -> Result<Vec<ItemId>, Fault> {
        let query = self.query(
            "WITH first AS (
                 SELECT id, alarm, alarm <= $3 AND row_number() OVER (ORDER BY alarm) <= $4 AS rings FROM (
                     SELECT id, alarm FROM items WHERE org_id = $1 AND project_id = $2 AND alarm IS NOT NULL
                     ORDER BY alarm LIMIT $4 + 1) first
             ), moved AS (
                 UPDATE heads SET next_lapse = least(next_lapse, (SELECT min(alarm) FROM first WHERE NOT rings))
                 WHERE org_id = $1 AND project_id = $2
             )
             SELECT id FROM first WHERE rings ORDER BY alarm, id",
        );
        let found = query.bind(now).bind(rows(limit)).fetch_all(self.conn()).await?;
        Ok(found.into_iter().map(|(id,)| ItemId(id)).collect())
    }

    /// Marks a session's claims, or an item's, to be freed. True if there were any.
    pub async fn void_claims(
        &mut self,
        session: Option<SessionId>,
        item: Option<ItemId>,
    ) -> Result<bool, Fault> {
        let (any,) = self
            .query("SELECT void_claims($1, $2, $3, NULL, $4)")
            .bind(session.map(|session| vec![session.0]))
            .bind(item.map(|id| id.0))
            .fetch_one(self.conn())
            .await?;
        Ok(any)
    }
}
